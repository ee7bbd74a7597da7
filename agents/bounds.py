"""How large values can be: what optimism starts from, and what bonuses are scaled by."""

from typing import Any, NamedTuple

import numpy as np

from ..core import checks
from ..core.arrays import Floats
from ..core.compiled import compiled
from ..core.problem import Problem

_REWARD_LOW, _REWARD_HIGH, _RETURN_LOW, _RETURN_HIGH = range(4)


@compiled
class Bounds(NamedTuple):
    """Bounds on rewards and returns. Read them afresh in each episode: unknown ones widen."""

    limits: Floats
    reward_noise: Floats  # (H,), a bound on its standard deviation

    def ceiling(self, step: int) -> float:
        """The most that can be earned from this step: the papers' H - h + 1."""
        reward, steps_left = self.limits[_REWARD_HIGH], len(self.reward_noise) - step
        return min(self.limits[_RETURN_HIGH], max(reward * steps_left, reward))

    def floor(self, step: int) -> float:
        """The least that can be earned from this step."""
        reward, steps_left = self.limits[_REWARD_LOW], len(self.reward_noise) - step
        return max(self.limits[_RETURN_LOW], min(reward * steps_left, reward))

    def span(self) -> float:
        """The width of the range of returns: the papers' H."""
        return self.limits[_RETURN_HIGH] - self.limits[_RETURN_LOW]

    def reward_span(self) -> float:
        """The width of the range of rewards: the papers' 1."""
        return max(self.limits[_REWARD_HIGH], 0.0) - min(self.limits[_REWARD_LOW], 0.0)

    def widen(self, step: int, reward: float, sums: Floats) -> None:
        """Cover a reward, and the return from every earlier step of its episode up to it.

        `sums` keeps the least and the largest of those returns. The ceiling stays at twice the
        largest, to invite more.
        """
        sums[0] = reward + (min(sums[0], 0.0) if step else 0.0)
        sums[1] = reward + (max(sums[1], 0.0) if step else 0.0)
        limits = self.limits
        limits[_REWARD_LOW] = min(limits[_REWARD_LOW], reward)
        limits[_REWARD_HIGH] = max(limits[_REWARD_HIGH], reward)
        limits[_RETURN_LOW] = min(limits[_RETURN_LOW], sums[0])
        limits[_RETURN_HIGH] = max(limits[_RETURN_HIGH], 2 * sums[1])


def new_bounds(problem: Problem) -> Bounds:
    """The problem's bounds. Where it states none they start at [0, 1], and `widen` takes over."""
    rewards, returns = problem.reward_range, problem.return_range
    if rewards is None:
        rewards = returns = returns or (0.0, 1.0)
    elif returns is None:
        returns = (min(rewards[0], 0) * problem.horizon, max(rewards[1], 0) * problem.horizon)
    noise = np.zeros(problem.horizon) if problem.reward_noise is None else problem.reward_noise
    return Bounds(np.array([*rewards, *returns], np.float64), np.array(noise, np.float64))


def checked_range(name: str, value: Any) -> tuple[float, float]:
    """A user's (low, high)."""
    pair = checks.finite_array(name, value)
    if pair.shape != (2,) or pair[0] > pair[1]:
        raise ValueError(f"{name} must be (low, high) with low <= high, not {value!r}")
    return float(pair[0]), float(pair[1])
