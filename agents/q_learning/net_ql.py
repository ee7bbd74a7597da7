"""Net-based Q-learning (Song and Sun, 2019)."""

from typing import Any, ClassVar

import numpy as np

from ...core import checks
from ..net import BoxNet, Net, new_net
from .box_agent import BoxQLearningAgent, Cells
from .optimistic_q import Bonus
from .table import BYTES_PER_CELL, CellTable, new_table


class NetQL(BoxQLearningAgent):
    """Opt-QL on a uniform ε-net. It plays the centres of the action cells.

    Args:
        epsilon: The width of a cell as a share of the box's side. By default (KH)^(-1/(d + 2)),
            for K `episodes` in d continuous dimensions.
        fineness: Divides ε.
    """

    scale: float = 0.1
    epsilon: float | None = None
    fineness: float = 1.0

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.01, 0.1), "fineness": (1.0, 2.0, 4.0)}

    def net(self) -> Net:
        """The cells of one step."""
        memory = BYTES_PER_CELL * self.problem.horizon
        return new_net(self.problem, memory, self.episodes, self.epsilon, self.fineness)

    def partition(self) -> CellTable:
        return new_table(self.net(), self.problem.horizon)

    def bonus(self) -> Bonus:
        if not self.theory:
            return super().bonus()
        return super().bonus()._replace(bias=self.variation() / self.net().states.side)

    def _cells(self, step: int) -> Cells:
        table: CellTable = self.learner.partition
        states, actions = table.net.states, table.net.actions
        if not isinstance(actions, BoxNet):
            actions = BoxNet(np.array([-0.5]), np.ones(1), np.ones(1), table.net.n_actions)
        sides = [states.side] * len(states.low) + [actions.side] * len(actions.low)
        count = table.net.n_states * table.net.n_actions
        checks.memory(f"The corners of {count:,} cells", 24 * count * len(sides))
        slots = np.indices(sides, np.float64).reshape(len(sides), -1).T
        width = np.append(states.width, actions.width)
        low = np.append(states.low, actions.low) + slots * width
        rows = slice(step * count, (step + 1) * count)
        return Cells(low, low + width, table.values[rows].copy(), table.visits[rows].copy())
