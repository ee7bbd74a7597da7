"""How steps and states are shown to a regressor or a network."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ...core import checks, points
from ...core.arrays import Floats, Ints, Point
from ...core.binding import bind_if_compiled
from ...core.feature_maps import FeatureMap, OneHot, fill_rows
from ...core.problem import Problem
from ...core.traits import Trait


class Inputs:
    """Turns n states into the rows from which a function gives their n × A values.

    Attributes:
        width: The length of a row.
        heads: The outputs for a row: A if it shows a state, and 1 if it shows an action as well.
        shows_step: Whether rows tell the steps apart.
    """

    width: int

    def __init__(self, problem: Problem, shows_step: bool) -> None:
        self.horizon, self.n_actions = problem.horizon, problem.n_actions
        self.heads = problem.n_actions
        self.shows_step = shows_step

    def __call__(self, steps: Ints, states: Point) -> Any:
        """Shape (n, A / heads, width)."""
        raise NotImplementedError

    def taken(self, steps: Ints, states: Point, actions: Ints) -> tuple[Any, Ints]:
        """The row and the head that give each action's value."""
        row, head = np.divmod(actions, self.heads)
        return self(steps, states)[np.arange(len(steps)), row], head

    def _with_step(self, steps: Ints, rows: Floats) -> Floats:
        if not self.shows_step:
            return rows
        clock = np.broadcast_to(2 * steps[:, None, None] / self.horizon - 1, (*rows.shape[:2], 1))
        return np.concatenate([rows, clock], axis=2)


class OneHotInputs(Inputs):
    """A unit vector for each state, or for each step and state. Rows hold only its index."""

    def __init__(self, problem: Problem, shows_step: bool) -> None:
        super().__init__(problem, shows_step)
        self._n_states = problem.n_states
        self.width = problem.n_states * (problem.horizon if shows_step else 1)

    def __call__(self, steps: Ints, states: Point) -> Any:
        return states + self._n_states * steps[:, None] if self.shows_step else states


class ScaledInputs(Inputs):
    """The state, with each bounded coordinate mapped to [-1, 1]."""

    def __init__(self, problem: Problem, shows_step: bool) -> None:
        super().__init__(problem, shows_step)
        space: Box = problem.state_space
        ends = points.corners(space)
        is_bounded = points.bounded_axes(space) & (ends[0] < ends[1])
        low, high = np.where(is_bounded, ends, [[-1.0], [1.0]])
        self._middle, self._radius = (low + high) / 2, (high - low) / 2
        self.width = points.width(space) + shows_step

    def __call__(self, steps: Ints, states: Point) -> Any:
        return self._with_step(steps, ((states - self._middle) / self._radius)[:, None])


class FeatureInputs(Inputs):
    """φ(step, state, action)."""

    def __init__(self, problem: Problem, shows_step: bool, features: FeatureMap) -> None:
        super().__init__(problem, shows_step)
        self._features = features
        self.heads = 1
        self.width = features.dimension + shows_step

    def __call__(self, steps: Ints, states: Point) -> Any:
        shape = (len(steps), self.n_actions, self._features.dimension)
        checks.memory("The features of the history", 16 * np.prod(shape, dtype=np.float64))
        phi, actions = np.zeros(shape), np.arange(self.n_actions)[:, None]
        rows = points.broadcast(steps[:, None, None], states[:, None], actions)[1]
        bind_if_compiled(fill_rows, self._features, *rows, phi.reshape(-1, shape[2]))()
        return self._with_step(steps, phi)


def new_inputs(problem: Problem, shows_step: bool, features: FeatureMap | None) -> Inputs:
    """The features if there are any, and otherwise the state itself."""
    if features is not None and not isinstance(features, OneHot):
        return FeatureInputs(problem, shows_step, features)
    if Trait.FINITE_STATES in problem.traits:
        return OneHotInputs(problem, shows_step)
    if Trait.BOX_STATES in problem.traits:
        return ScaledInputs(problem, shows_step)
    raise ValueError(
        f"Observations must be discrete or a Box, not {problem.observation_space}. "
        "gymnasium.wrappers.FlattenObservation turns them into a Box."
    )
