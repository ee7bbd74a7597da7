"""Opt-QL (Jin, Allen-Zhu, Bubeck and Jordan, 2018), also known as UCB-H."""

from ..net import new_net
from .agent import QLearningAgent
from .table import BYTES_PER_CELL, CellTable, new_table


class OptQL(QLearningAgent):
    """Optimistic Q-learning with a cell for each step, state and action."""

    def partition(self) -> CellTable:
        horizon = self.problem.horizon
        return new_table(new_net(self.problem, BYTES_PER_CELL * horizon), horizon)
