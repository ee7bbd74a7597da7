"""From an id as users type it, such as `riverswim`, to the environment."""

import inspect
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from .. import registry
from ..core import checks
from .user_code import search_here


def env_spec(env_id: str | EnvSpec) -> EnvSpec:
    """The registration for a short or full id, in any letter case, or for `module:id`."""
    if isinstance(env_id, EnvSpec):
        return env_id
    if not isinstance(env_id, str):
        raise TypeError(
            f"The environment must be an id such as 'RiverSwim-v0', not a {type(env_id).__name__}: "
            "every run makes its own. Give an environment of yours an id with gym.register."
        )
    module, _, name = env_id.strip().rpartition(":")
    if module:
        search_here()
        import_module(module)
    # Later entries win: a short id is ours, and gymnasium/MountainCar-v0 is Gymnasium's.
    specs = {f"gymnasium/{spec.id}": spec for spec in gym.registry.values() if not spec.namespace}
    specs |= gym.registry
    specs |= {short: specs[f"{registry.NAMESPACE}/{short}"] for short in registry.ENVIRONMENTS}
    unversioned = {short.removesuffix("-v0"): specs[short] for short in registry.ENVIRONMENTS}
    if spec := {key.lower(): each for key, each in (specs | unversioned).items()}.get(name.lower()):
        return spec
    nearest = checks.suggestion(name, specs).partition("Choose from")[0]
    raise ValueError(
        f"Unknown environment {name!r}. {nearest}"
        f"Choose from: {', '.join(registry.ENVIRONMENTS)}, or any Gymnasium id."
    )


def make_env(env_id: str | EnvSpec, **kwargs: Any) -> gym.Env[Any, Any]:
    """`gym.make` for any id that `env_spec` takes."""
    return gym.make(env_spec(env_id), **kwargs)


def model_settings(spec: EnvSpec) -> dict[str, Any]:
    """The arguments of an environment's model, with their defaults; none if it has no model."""
    if spec.entry_point != registry.ENTRY_POINT:
        return {}
    model = spec.kwargs["model"]
    taken = inspect.signature(resolve_name(model) if isinstance(model, str) else model)
    return {name: each.default for name, each in taken.parameters.items()}
