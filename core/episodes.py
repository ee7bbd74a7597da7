"""Episodes in progress, and the two kernels that every interface moves them with."""

from typing import NamedTuple

import numpy as np

from . import checks, points
from .arrays import Bools, Floats, Ints, Point
from .compiled import kernel
from .problem import Problem
from .protocols import Dynamics
from .random import next_key, subkey

# How a step turned out. From BAD_ACTION on, nothing has changed.
GOES_ON, AT_HORIZON, TERMINAL, BAD_ACTION, DIVERGED = range(5)
# Far below the largest float, so that sums and squares of rewards stay finite.
LARGEST_REWARD = 1e150


class Episodes(NamedTuple):
    """One row for each environment: its trajectory so far, and where its noise comes from.

    Each episode draws one key, so its noise does not depend on what happened in earlier ones.
    """

    states: Point  # (N, H + 1, width)
    actions: Point  # (N, H, width)
    rewards: Floats  # (N, H)
    steps: Ints
    over: Bools
    noise: Ints
    streams: Ints  # (N, 1)


def episode_bytes(problem: Problem) -> int:
    """The memory of one row."""
    numbers = points.width(problem.state_space) + points.width(problem.action_space) + 1
    return 8 * numbers * (problem.horizon + 1)


def new_episodes(problem: Problem, count: int) -> Episodes:
    """Room for `count` episodes, none of them begun."""
    horizon = problem.horizon
    checks.memory(f"{count:,} episodes with horizon={horizon:,}", count * episode_bytes(problem))
    return Episodes(
        states=points.blank(problem.state_space, count, horizon + 1),
        actions=points.blank(problem.action_space, count, horizon),
        rewards=np.zeros((count, horizon)),
        steps=np.zeros(count, np.int64),
        over=np.ones(count, np.bool_),
        noise=np.zeros(count, np.int64),
        streams=np.zeros((count, 1), np.int64),
    )


@kernel
def begin(dynamics: Dynamics, episodes: Episodes, row: int) -> None:
    """Start a new episode in this row."""
    episodes.noise[row] = next_key(episodes.streams[row])
    episodes.steps[row] = 0
    episodes.over[row] = False
    dynamics.start(subkey(episodes.noise[row], 0), episodes.states[row, 0])


@kernel
def advance(dynamics: Dynamics, episodes: Episodes, row: int) -> tuple[float, int]:
    """Take the action already written at the row's current step; return reward and outcome."""
    step = max(episodes.steps[row], 0)  # tells the compiler that no index counts from the end
    action = episodes.actions[row, step]
    for i in range(len(action)):
        if action[i] - action[i] != 0:  # NaN or infinite
            return 0.0, BAD_ACTION
    reward, terminal = dynamics.transition(
        step,
        episodes.states[row, step],
        action,
        subkey(episodes.noise[row], step + 1),
        episodes.states[row, step + 1],
    )
    if not abs(reward) < LARGEST_REWARD:
        return 0.0, DIVERGED
    episodes.rewards[row, step] = reward
    episodes.steps[row] = step + 1
    at_horizon = step + 1 == episodes.rewards.shape[1]
    episodes.over[row] = at_horizon or terminal
    return reward, AT_HORIZON if at_horizon else TERMINAL if terminal else GOES_ON


def failure(outcome: int, episodes: Episodes, row: int) -> Exception:
    """The error for a step that could not be taken."""
    step = episodes.steps[row]
    if outcome == BAD_ACTION:
        return ValueError(f"action must be finite, not {episodes.actions[row, step]}")
    return OverflowError(
        f"The episode diverged at step {step}: the reward is NaN or beyond ±{LARGEST_REWARD:g}."
    )
