"""AdOpt-QL (Sinclair, Banerjee and Yu, 2019)."""

from typing import Any, ClassVar

import numpy as np

from ...core import checks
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
        scale: The bonus is `scale` × (max(range of rewards, D/4) + D/t) / √t. D is d_max times the
            Lipschitz constant of Q*, or 0 if none is known.
        initial_depth: Start from the balls of this depth, each as if it were the whole space:
            depths count from them, and d_max is their diameter.
    """

    scale: float = 0.5
    initial_depth: int = 0

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.2, 0.5), "initial_depth": (0, 2, 3)}

    def partition(self) -> BallTree:
        self.initial_depth = checks.integer("initial_depth", self.initial_depth, 0, 10)
        return new_tree(self.problem, self.episodes, self.initial_depth)

    def bonus(self) -> Bonus:
        # After t visits a ball's diameter is about d_max / √t. A bonus far below what Q* varies
        # over that would write off a good child for its parent's poor average. The first
        # splits rest on a handful of visits, and need the most cover.
        bonus, variation = super().bonus(), self.variation() / 2**self.initial_depth
        if self.theory:
            return bonus._replace(width=bonus.width + variation)
        excess = np.maximum(variation / 4 - self.bounds.reward_span(), 0.0)
        return bonus._replace(width=self.scale * excess, early=self.scale * variation)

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
        low = origin + unit * tree.corners[balls].astype(np.float64)
        return Cells(low, low + widths, tree.values[balls], tree.visits[balls])
