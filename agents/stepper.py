"""Calls a learner step by step, in terms of observations and actions.

Compiled code checks nothing, so these functions check and convert what users pass. They are
closures because, at every step, reading attributes would cost more than the learner does.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete

from ..core import checks, points
from ..core.arrays import Floats, Ints, Point
from ..core.binding import bind_if_compiled
from ..core.compiled import compiled, kernel
from ..core.encodings import NO_STEP
from ..core.problem import Problem
from ..core.protocols import Learner
from .bounds import Bounds

_NO_ACTION_FOLLOWS = "This observation is an episode's last: no action follows it."


@compiled
class Tally(NamedTuple):
    """Where an agent stands, and what its rewards have shown of unknown bounds."""

    step: Ints  # (1,), in the episode
    total: Ints  # (1,), over all episodes
    last_step: int
    bounds: Bounds
    widens: bool
    sums: Floats  # what `Bounds.widen` carries through an episode

    def resolve(self, shown_step: int) -> int:
        """The step that an observation shows, or else the one that was counted."""
        return int(self.step[0]) if shown_step == NO_STEP else shown_step

    def add(self, step: int, reward: float, terminated: bool) -> None:
        self.total[0] += 1
        self.step[0] = 0 if terminated or step >= self.last_step else step + 1
        if self.widens:
            self.bounds.widen(step, reward, self.sums)


def new_tally(problem: Problem, bounds: Bounds) -> Tally:
    """The tally before the first step."""
    last_step = min(problem.time_limit or problem.horizon, problem.horizon) - 1
    widens = not (problem.reward_range or problem.return_range)
    return Tally(
        np.zeros(1, np.int64), np.zeros(1, np.int64), last_step, bounds, widens, np.zeros(2)
    )


def actor(problem: Problem, learner: Learner, tally: Tally, plans: bool) -> Callable[[Any], Any]:
    """From an observation to the learner's action. With `plans`, step 0 plans first."""
    space, read, horizon = problem.action_space, problem.encoding.read, problem.horizon
    state, action = points.blank(problem.state_space), points.blank(space)
    choose = bind_if_compiled(_act, learner, tally, state, action, plans, later=[0])
    n_actions, first = _choices(space)
    state, action = _quick(state), _quick(action)

    def act(observation: Any) -> Any:
        step = read(observation, state)
        if step == horizon:
            raise ValueError(_NO_ACTION_FOLLOWS)
        choose(step)
        return action[0] + first if n_actions else action.astype(space.dtype).reshape(space.shape)

    return act


def observer(problem: Problem, learner: Learner, tally: Tally) -> Callable[..., bool]:
    """Passes on a transition, and returns whether the learner wants more memory."""
    space, read, horizon = problem.action_space, problem.encoding.read, problem.horizon
    state, reached = points.blank(problem.state_space), points.blank(problem.state_space)
    taken = points.blank(space)
    # A step that reports `terminated` because of the horizon did not reach a terminal state.
    silent_step = horizon - 1 if problem.terminates_at_horizon else horizon
    fixed = (learner, tally, state, taken, reached, silent_step)
    learn = bind_if_compiled(_observe, *fixed, later=[0, 0.0, False])
    n_actions, first = _choices(space)
    state, taken, reached = _quick(state), _quick(taken), _quick(reached)

    def observe(
        observation: Any, action: Any, reward: Any, following: Any, terminated: Any
    ) -> bool:
        step = read(observation, state)
        if step == horizon:
            raise ValueError(_NO_ACTION_FOLLOWS)
        read(following, reached)
        if not n_actions:
            taken[:] = _box_action(action, space, len(taken))
        else:
            try:
                index = operator.index(action) - first
            except TypeError:
                index = -1
            if not 0 <= index < n_actions:
                index = checks.indices("action", np.subtract(action, first), n_actions).item()
            taken[0] = index
        if not math.isfinite(reward := float(reward)):
            raise ValueError(f"reward must be a finite number, not {reward}")
        return learn(step, reward, terminated)

    return observe


def _choices(space: Any) -> tuple[int, int]:
    """The number of discrete actions and the first of them; zeros for any other space."""
    return (int(space.n), int(space.start)) if isinstance(space, Discrete) else (0, 0)


def _box_action(action: Any, space: Any, width: int) -> Point:
    if (numbers := points.finite_vector(action, width)) is None:
        raise ValueError(f"action must be one finite point of {space}, not {action!r}")
    return numbers


def _quick(point: Point) -> Any:
    """A discrete point as a `memoryview`, whose items take half the time to read and write."""
    return point.data if point.dtype == np.int64 else point


@kernel
def _act(
    learner: Learner, tally: Tally, state: Point, action: Point, plans: bool, shown_step: int
) -> None:
    step = tally.resolve(shown_step)
    if plans and step == 0:
        learner.plan()
    learner.act(step, state, action)


@kernel
def _observe(
    learner: Learner,
    tally: Tally,
    state: Point,
    action: Point,
    next_state: Point,
    silent_step: int,
    shown_step: int,
    reward: float,
    terminated: bool,
) -> bool:
    step = tally.resolve(shown_step)
    ended = bool(terminated) and step != silent_step
    wants_memory = learner.observe(step, state, action, reward, next_state, ended)
    tally.add(step, reward, terminated)
    return wants_memory
