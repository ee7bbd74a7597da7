"""Every transition that a learner has seen."""

from typing import Any, NamedTuple

import numpy as np

from ...core import checks, points
from ...core.arrays import Bools, Floats, Ints, Point, widened
from ...core.problem import Problem


class Transitions(NamedTuple):
    """One row for each step taken, in order."""

    steps: Ints
    states: Point
    actions: Ints
    rewards: Floats
    next_states: Point
    ended: Bools


class History:
    """Transitions in arrays that double when they are full."""

    def __init__(self, problem: Problem) -> None:
        self.size = 0
        steps, actions = np.zeros((2, 0), np.int64)
        states = points.blank(problem.state_space, 0)
        self._room = Transitions(steps, states, actions, np.zeros(0), states, np.zeros(0, np.bool_))

    @property
    def seen(self) -> Transitions:
        """Views of the rows that are in use."""
        return Transitions._make(column[: self.size] for column in self._room)

    def add(self, *transition: Any) -> None:
        """Append one row of `Transitions`."""
        if self.size == len(self._room.steps):
            checks.memory("The history", 2 * sum(column.nbytes for column in self._room))
            length = max(2 * self.size, 16)
            self._room = Transitions._make(widened(column, length) for column in self._room)
        for column, value in zip(self._room, transition, strict=True):
            column[self.size] = value
        self.size += 1

    def look_ahead(self, rows: Ints, most: int, discount: float) -> tuple[Floats, Ints]:
        """The discounted rewards of up to `most` steps from each row, and the last row summed."""
        steps, rewards = self._room.steps, self._room.rewards
        earned, last = rewards[rows], rows
        for ahead in range(1, most):
            following = np.minimum(last + 1, self.size - 1)
            goes_on = steps[following] == steps[last] + 1
            earned = earned + goes_on * discount**ahead * rewards[following]
            last = last + goes_on
        return earned, last

    def export(self) -> list[Any]:
        """The rows as data for `save`."""
        return list(self.seen)

    def restore(self, columns: list[Any]) -> None:
        """The inverse of `export`."""
        self._room = Transitions(*columns)
        self.size = len(self._room.steps)
