"""AdOpt-QL (Sinclair, Banerjee and Yu, 2019)."""

from typing import Any, ClassVar

import numpy as np

from ...core.arrays import Floats
from .box_agent import BoxQLearningAgent, Cells
from .heaps import NOTHING
from .optimistic_q import Bonus
from .tree import BITS, BallTree, leaves_of, new_tree, reordered, with_more_room


class AdOptQL(BoxQLearningAgent):
    """Optimistic Q-learning on a partition that refines itself where play is frequent.

    Each step starts with one ball that covers everything. The agent plays a uniform action of the
    relevant ball with the largest Q. A ball splits on its visit number 4^depth, and its children
    inherit its Q and its visits.

    Args:
        scale: The bonus is `scale` × max(range of rewards, d_max · L / (4 `fineness`)) / √t, where
            L is the Lipschitz constant, if one is known.
    """

    scale: float = 0.5

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.3, 0.6), "fineness": (1.0, 2.0, 4.0)}

    def partition(self) -> BallTree:
        return new_tree(self.problem, self.episodes, self.fineness)

    def bonus(self) -> Bonus:
        # After t visits a ball's diameter is about d_max / √t. A bonus far below what Q* varies
        # over that would write off a good child for its parent's poor average.
        bonus, variation = super().bonus(), self.variation()
        if self.theory:
            return bonus._replace(width=bonus.width + variation / min(self.fineness, 1.0))
        excess = variation / (4 * self.fineness) - self.bounds.reward_span()
        return bonus._replace(width=self.scale * np.maximum(excess, 0.0))

    def grown(self) -> Any:
        return self.learner._replace(partition=with_more_room(self.learner.partition))

    def ranked(self, ranks: Floats) -> BallTree:
        ranks[NOTHING] = -np.inf
        return reordered(self.learner.partition, ranks)._replace(spread=0.0)

    @property
    def n_cells(self) -> int:
        tree: BallTree = self.learner.partition
        return int(np.count_nonzero(tree.children[1 : tree.used[0]] == NOTHING))

    def _cells(self, step: int) -> Cells:
        tree: BallTree = self.learner.partition
        balls = leaves_of(tree, step)
        origin = np.append(tree.states.low, tree.actions.low)
        unit = np.append(tree.states.width, tree.actions.width)
        widths = unit * 2.0 ** (BITS - tree.depths[balls, None])
        if len(tree.actions.low) == 0:
            origin, unit = np.append(origin, -0.5), np.append(unit, 1.0)
            widths = np.column_stack([widths, np.ones(len(balls))])
        low = origin + unit * tree.corners[balls]
        return Cells(low, low + widths, tree.values[balls], tree.visits[balls])
