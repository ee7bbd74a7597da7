"""Find the model behind an environment, through any wrappers."""

from typing import Any

import gymnasium as gym
from gymnasium.vector import SyncVectorEnv, VectorEnv

from .base import ModelHost
from .oracle import Oracle


def oracle(env: gym.Env[Any, Any] | VectorEnv) -> Oracle:
    """The optimal values of an environment, single or vector. They are solved once, on demand."""
    return host(env).model.oracle


def host(env: Any) -> ModelHost:
    """The environment at the bottom of the wrappers, which holds the model and the true states."""
    base = getattr(env, "unwrapped", env)
    if isinstance(base, SyncVectorEnv):
        return host(base.envs[0])
    if isinstance(base, ModelHost):
        return base
    raise ValueError(
        f"The optimal values of {base} are unknown. regretgym's own environments have them, and "
        'gym.make("regretgym/Tabular-v0", transitions=env) gives them to a toy-text environment.'
    )
