"""Work out the `Problem` that an agent faces, through any wrappers, on any environment."""

from dataclasses import replace
from typing import Any

import gymnasium as gym
from gymnasium.wrappers import NormalizeReward, TimeLimit

from . import checks, encodings
from .problem import Problem

_UNKNOWN_HORIZON = 0


def problem(env: gym.Env[Any, Any] | gym.vector.VectorEnv, horizon: int | None = None) -> Problem:
    """What a learner may know about the environment, as its wrappers show it.

    Args:
        env: Any Gymnasium environment, or one of our vector environments.
        horizon: The horizon of an environment that is not ours. By default, its time limit.
    """
    if isinstance(env, gym.vector.VectorEnv):
        base: Any = env.unwrapped
        own = getattr(base, "problem", None)
        return own or problem(base.env_fns[0](), horizon)
    if not isinstance(env, gym.Env):
        raise TypeError(f"env must be a Gymnasium environment, not {type(env).__name__}")
    found = _through_wrappers(env)
    if horizon is not None and horizon != found.horizon:
        if found.terminates_at_horizon or found.encoding.has_step:
            raise ValueError(f"This environment fixes its own horizon, {found.horizon}.")
        found = replace(found, horizon=checks.horizon(horizon), time_limit=found.horizon or None)
    if found.horizon == _UNKNOWN_HORIZON:
        raise ValueError(
            "This environment has no time limit, so its horizon is unknown: "
            "make it with max_episode_steps=..., or pass horizon=..."
        )
    return found


def _through_wrappers(env: Any) -> Problem:
    if not isinstance(env, gym.Wrapper):
        own = getattr(env, "problem", None)
        return own if isinstance(own, Problem) else _from_spaces(env)
    inner = _through_wrappers(env.env)
    # A wrapper that knows what it changes says so with a method `restate(problem) -> problem`.
    if restate := getattr(env, "restate", None):
        return restate(inner)
    if isinstance(env, TimeLimit):
        return _limited(inner, env._max_episode_steps)
    if isinstance(env, gym.RewardWrapper | NormalizeReward):
        inner = replace(inner, reward_range=None, return_range=None, lipschitz=None)
    if (
        env.observation_space == env.env.observation_space
        and env.action_space == inner.action_space
    ):
        return inner
    outer = _from_spaces(env)
    return Problem(
        encoding=inner.encoding
        if env.observation_space == inner.observation_space
        else outer.encoding,
        action_space=env.action_space,
        horizon=inner.horizon,
        reward_range=inner.reward_range,
        return_range=inner.return_range,
        reward_noise=inner.reward_noise,
        stationary=inner.stationary,
        terminates_at_horizon=inner.terminates_at_horizon,
        time_limit=inner.time_limit,
    )


def _from_spaces(env: gym.Env[Any, Any]) -> Problem:
    return Problem(
        encoding=encodings.bare(env.observation_space),
        action_space=env.action_space,
        horizon=_UNKNOWN_HORIZON,
        terminates_at_horizon=False,
    )


def _limited(inner: Problem, limit: int) -> Problem:
    if inner.horizon == _UNKNOWN_HORIZON:
        return replace(inner, horizon=limit)
    return replace(inner, time_limit=min(limit, inner.time_limit or inner.horizon))
