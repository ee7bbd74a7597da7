"""Stable-Baselines3's algorithms, and sb3-contrib's, as agents. Importing this loads no torch."""

import copy
import inspect
from importlib import import_module
from typing import Any

import gymnasium as gym

MODULE = "stable_baselines3"
_STEP_SIZES = (3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2)
GRID: dict[str, tuple[Any, ...]] = {"learning_rate": _STEP_SIZES}


def is_algorithm(maker: Any) -> bool:
    """Whether this is a subclass of SB3's `BaseAlgorithm`."""
    bases = maker.__mro__ if isinstance(maker, type) else ()
    return any(each.__module__ == f"{MODULE}.common.base_class" for each in bases)


def build(
    algorithm: Any, env: gym.Env[Any, Any], seed: int | None, settings: dict[str, Any]
) -> Any:
    """The algorithm with SB3's defaults, except that returns are undiscounted."""
    prefix = "MultiInput" if isinstance(env.observation_space, gym.spaces.Dict) else "Mlp"
    policies = (name for name in algorithm.policy_aliases if name.startswith(prefix))
    defaults: dict[str, Any] = {"policy": next(policies, None)}
    taken = inspect.signature(algorithm).parameters
    if "gamma" in taken or any(each.kind is each.VAR_KEYWORD for each in taken.values()):
        defaults["gamma"] = 1.0
    # SB3 writes into policy_kwargs, which the next seed would then inherit.
    built = algorithm(env=env, seed=seed, **defaults | copy.deepcopy(settings))
    if not (built.verbose or built.tensorboard_log):
        # SB3's own logger would leave an empty temporary folder behind for every run.
        built.set_logger(import_module(f"{MODULE}.common.logger").Logger(None, []))
    return built
