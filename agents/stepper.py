"""Calls a learner step by step, in terms of observations and actions."""

import math
import operator
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ..core import checks, points
from ..core.arrays import Point
from ..core.binding import Rebindable, bind
from ..core.compiled import is_compiled, kernel
from ..core.problem import Problem
from ..core.protocols import Learner


class Stepper(Rebindable):
    """Checks and converts what users pass, since compiled code checks nothing."""

    def __init__(self, problem: Problem, learner: Learner) -> None:
        self.learner = learner
        self._read = problem.encoding.read
        self._horizon = problem.horizon
        self._terminates_at_horizon = problem.terminates_at_horizon
        self._state = points.blank(problem.state_space)
        self._next_state = points.blank(problem.state_space)
        self._action = points.blank(problem.action_space)
        self._space = space = problem.action_space
        self._n_actions = int(space.n) if isinstance(space, Discrete) else 0
        self._first_action = int(space.start) if isinstance(space, Discrete) else 0

    def act(self, observation: Any, counted_step: int, may_plan: bool = True) -> Any:
        """The learner's action. `counted_step` serves where the observation has no step."""
        step = self._step(observation, counted_step)
        self._act(step, may_plan and step == 0)
        if self._n_actions:
            return self._action.item(0) + self._first_action
        return self._action.astype(self._space.dtype).reshape(self._space.shape)

    def observe(
        self,
        observation: Any,
        action: Any,
        reward: float,
        next_observation: Any,
        terminated: bool,
        counted_step: int,
    ) -> tuple[int, bool]:
        """Pass on a transition; return its step, and whether the learner wants more memory."""
        step = self._step(observation, counted_step)
        self._read(next_observation, self._next_state)
        self._write_action(action)
        if not math.isfinite(reward):
            raise ValueError(f"reward must be a finite number, not {reward}")
        ended = bool(terminated) and not (self._terminates_at_horizon and step + 1 == self._horizon)
        return step, self._observe(step, reward, ended)

    def _step(self, observation: Any, counted_step: int) -> int:
        step = self._read(observation, self._state)
        if step == self._horizon:
            raise ValueError("This observation is an episode's last: no action follows it.")
        return counted_step if step < 0 else step

    def _write_action(self, action: Any) -> None:
        if self._n_actions:
            try:
                index = operator.index(action) - self._first_action
            except TypeError:
                index = np.subtract(action, self._first_action)
            is_clean = type(index) is int and 0 <= index < self._n_actions
            self._action[0] = (
                index if is_clean else checks.indices("action", index, self._n_actions).item()
            )
            return
        numbers = points.finite_vector(action, len(self._action))
        if numbers is None:
            raise ValueError(f"action must be one finite point of {self._space}, not {action!r}")
        self._action[:] = numbers

    def _bound(self, function: Callable[..., Any], *later: Any) -> Callable[..., Any]:
        fixed = (self.learner, self._state, self._action, self._next_state)
        if is_compiled(self.learner):
            return bind(function, *fixed, later=later)
        return partial(function, *fixed)

    @cached_property
    def _act(self) -> Callable[[int, bool], None]:
        return self._bound(_act, 0, False)

    @cached_property
    def _observe(self) -> Callable[[int, float, bool], bool]:
        return self._bound(_observe, 0, 0.0, False)


@kernel
def _act(learner: Learner, state: Point, action: Point, _: Point, step: int, plan: bool) -> None:
    if plan:
        learner.plan()
    learner.act(step, state, action)


@kernel
def _observe(
    learner: Learner,
    state: Point,
    action: Point,
    next_state: Point,
    step: int,
    reward: float,
    ended: bool,
) -> bool:
    return learner.observe(step, state, action, reward, next_state, ended)
