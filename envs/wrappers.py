"""Wrappers that give another package's environment a sparse reward, or the step to observe."""

from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.utils import RecordConstructorArgs

from ..core import encodings
from ..core.describe import problem
from ..core.problem import Problem
from .model import Model
from .mountain_car.mountain_car import SparseMountainCar


class SparseReward(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Pays 1 for the step that terminates an episode, and 0 for every other.

    It suits tasks that terminate only at their goal, such as `MountainCar-v0` and `Acrobot-v1`.
    `oracle` and `RecordRegret` on the wrapped environment give the values of the sparse reward.
    """

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        if isinstance(getattr(env.unwrapped, "problem", None), Problem):
            raise ValueError(
                "regretgym's environments also terminate at their horizon, which is no goal. "
                'For the car, use gym.make("regretgym/SparseMountainCar-v0").'
            )

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take a step, and replace its reward."""
        observation, _, terminated, truncated, info = self.env.step(action)
        return observation, float(terminated), terminated, truncated, info

    def restate(self, inner: Problem) -> Problem:
        """What learners are told."""
        return replace(inner, reward_range=(0.0, 1.0), return_range=(0.0, 1.0), reward_noise=None)

    def remodel(self, inner: Model) -> Model:
        """What the oracle solves."""
        return SparseMountainCar(inner.horizon)


class StepInObservation(gym.ObservationWrapper[Any, Any, Any], RecordConstructorArgs):
    """Shows the step as our environments do: `(*state, step / H)`, or `(step, state)` if discrete.

    H is the environment's time limit.
    """

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        gym.ObservationWrapper.__init__(self, env)
        inner = problem(env)
        if inner.encoding.has_step:
            raise ValueError("These observations already include the step.")
        if not isinstance(inner.state_space, Box | Discrete):
            raise ValueError(f"Observations must be discrete or a Box, not {env.observation_space}")
        self._read, self._horizon = inner.encoding.read, inner.horizon
        self._is_finite = isinstance(inner.state_space, Discrete)
        self.observation_space = self.restate(inner).observation_space
        self._step, self._over = 0, False

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """Start an episode at step 0."""
        self._step, self._over = 0, False
        return super().reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        """Take a step, and count it."""
        observation, *outcome = self.env.step(action)
        # A step that follows an episode's end is the reset of an `Autoreset` below.
        self._step = 0 if self._over else self._step + 1
        self._over = outcome[1] or outcome[2]
        return self.observation(observation), *outcome  # pyright: ignore[reportReturnType]

    def observation(self, observation: Any) -> Any:
        """The observation with the step."""
        if not self._is_finite:
            return np.append(np.asarray(observation, np.float64), self._step / self._horizon)
        shown = np.array([self._step, 0])
        self._read(observation, shown[1:])
        return shown

    def restate(self, inner: Problem) -> Problem:
        """What learners are told."""
        return replace(inner, encoding=encodings.with_step(inner.state_space, inner.horizon))
