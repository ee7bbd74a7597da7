"""Find the model behind an environment, through any wrappers."""

from typing import Any

import gymnasium as gym
from gymnasium.vector import SyncVectorEnv, VectorEnv

from .base import ModelHost
from .oracle import Oracle
from .twins import Shadow, Twin, twin_model, twin_of


def oracle(env: gym.Env[Any, Any] | VectorEnv) -> Oracle:
    """The optimal values of an environment, single or vector. They are solved once, on demand.

    Besides our own environments, this knows Gymnasium's `MountainCar-v0`.
    """
    base = getattr(env, "unwrapped", env)
    if isinstance(base, SyncVectorEnv):
        return oracle(base.envs[0])
    if isinstance(base, ModelHost):
        return base.model.oracle
    return twin_model(env, _known_twin(base)).oracle  # pyright: ignore[reportArgumentType]


def has_oracle(env: gym.Env[Any, Any]) -> bool:
    """Whether the optimal values of a single environment are known."""
    if isinstance(env.unwrapped, ModelHost):
        return True
    try:
        twin_model(env, _known_twin(env.unwrapped))
    except ValueError:
        return False
    return True


def host(env: gym.Env[Any, Any]) -> ModelHost | Shadow:
    """What holds the model and the true states: one of ours, or a new shadow of another's."""
    base = env.unwrapped
    return base if isinstance(base, ModelHost) else Shadow(env, _known_twin(base))


def _known_twin(base: Any) -> Twin:
    if twin := twin_of(base):
        return twin
    raise ValueError(
        f"The optimal values of {base} are unknown. regretgym's own environments and Gymnasium's "
        'MountainCar-v0 have them, and gym.make("regretgym/Tabular-v0", transitions=env) gives '
        "them to a toy-text environment."
    )
