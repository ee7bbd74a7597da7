"""The partition that never changes: one cell for each step, state cell and action cell."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, Point
from ...core.compiled import compiled
from ...core.random import best_index
from ..net import Net
from .optimistic_q import UNTRIED

BYTES_PER_CELL = 16


@compiled
class CellTable(NamedTuple):
    """Q and N with shape (H, S, A), flattened. It plays centres, and breaks ties at random."""

    values: Floats
    visits: Ints
    net: Net

    def first_relevant(self, step: int, state: Point) -> int:
        return (step * self.net.n_states + self.net.states.cell(state)) * self.net.n_actions

    def largest(self, step: int, state: Point) -> float:
        first = self.first_relevant(step, state)
        largest = self.values[first]
        for cell in range(first + 1, first + self.net.n_actions):
            largest = max(largest, self.values[cell])
        return largest

    def play(self, step: int, state: Point, action: Point, stream: Ints) -> None:
        first = self.first_relevant(step, state)
        relevant = self.values[first : first + self.net.n_actions]
        self.net.actions.center(best_index(relevant, stream), action)

    def locate(self, step: int, state: Point, action: Point) -> int:
        return self.first_relevant(step, state) + self.net.actions.cell(action)

    def refine(self, cell: int) -> bool:
        return False


def new_table(net: Net, horizon: int) -> CellTable:
    """A table in which nothing has been tried."""
    cells = horizon * net.n_states * net.n_actions
    return CellTable(np.full(cells, UNTRIED), np.zeros(cells, np.int64), net)
