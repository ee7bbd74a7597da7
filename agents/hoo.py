"""Hierarchical optimistic optimisation (Bubeck, Munos, Stoltz and Szepesvári, 2011)."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..core import checks, points
from ..core.arrays import Floats, Ints, Point, copy, widened
from ..core.compiled import compiled
from ..core.random import below, next_key, uniform
from .base import Agent
from .bounds import Bounds

# Node 0 stands for every node that is not in the tree yet.
UNSEEN, ROOT = 0, 1
# Further halvings of one coordinate would be lost to rounding.
_MOST_HALVINGS = 40


@compiled
class ArmTree(NamedTuple):
    """A binary tree over the box of arms, in which depth h halves coordinate h mod d."""

    children: Ints  # (nodes, 2)
    visits: Ints
    totals: Floats
    b_values: Floats
    used: Ints  # (1,)
    confidence: float  # √(2 log K), times the setting `scale`
    variations: Floats  # for each depth, νρ^h
    bounds: Bounds
    box: Floats  # (2, d): the low and the high corner
    cell: Floats  # scratch: the same for the current node
    path: Ints  # scratch: the nodes from the root down
    spread: float  # 1 plays a uniform arm of the node, 0 its centre
    stream: Ints

    def plan(self) -> None:
        pass

    def act(self, step: int, state: Point, action: Point) -> None:
        """Follow the larger B down to a new node, and play in it."""
        key, node, depth = next_key(self.stream), self.enter_root(), 0
        while self.visits[node] > 0 and depth + 1 < len(self.path):
            low, high = self.b_values[self.children[node, 0]], self.b_values[self.children[node, 1]]
            side = below(key, len(action) + depth, 2) if low == high else int(high > low)
            self.halve(depth, side)
            node, depth = self.children[node, side], depth + 1
        for axis in range(len(action)):
            share = 0.5 + self.spread * (uniform(key, axis) - 0.5)
            action[axis] = self.cell[0, axis] + share * (self.cell[1, axis] - self.cell[0, axis])

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        """Add the arm's first new node to the tree, and update the path to it."""
        node, depth = self.enter_root(), 0
        while self.visits[node] > 0 and depth + 1 < len(self.path):
            side = int(action[depth % len(action)] >= self.middle(depth))
            self.halve(depth, side)
            if self.children[node, side] == UNSEEN:
                self.children[node, side] = self.used[0]
                self.used[0] += 1
            node, depth = self.children[node, side], depth + 1
            self.path[depth] = node
        for level in range(depth, -1, -1):
            self.update(self.path[level], level, reward)
        return self.used[0] == len(self.visits)

    def update(self, node: int, depth: int, reward: float) -> None:
        self.visits[node] += 1
        self.totals[node] += reward
        # Hoeffding's bound treats noise of deviation σ like a range of 2σ.
        span = max(self.bounds.reward_span(), 2 * self.bounds.reward_noise[0])
        bonus = self.confidence * span / math.sqrt(self.visits[node])
        u_value = self.totals[node] / self.visits[node] + bonus + self.variations[depth]
        low, high = self.b_values[self.children[node, 0]], self.b_values[self.children[node, 1]]
        self.b_values[node] = min(u_value, max(low, high))

    def enter_root(self) -> int:
        copy(self.box[0], self.cell[0])
        copy(self.box[1], self.cell[1])
        return ROOT

    def middle(self, depth: int) -> float:
        axis = depth % self.cell.shape[1]
        return (self.cell[0, axis] + self.cell[1, axis]) / 2

    def halve(self, depth: int, side: int) -> None:
        self.cell[1 - side, depth % self.cell.shape[1]] = self.middle(depth)


class HOO(Agent):
    """Truncated HOO, for problems of one step. It ignores the state.

    A node at depth h with T pulls has U = mean + `scale` · √(2 log K / T) + νρ^h and
    B = min(U, the larger B of its children). Each pull follows the larger B to a new node.

    Args:
        scale: Multiplies the confidence term, which is in units of the range of rewards.
        nu: ν, the most that the mean reward varies over the box. By default, the range of rewards,
            or 1 if that is unknown.
        rho: ρ in (0, 1), the factor by which that shrinks with each halving. By default
            2^(-1/d), which is right for a Lipschitz function of d coordinates.
        theory: Use the proof's constants: `scale` is 1, and ν comes from the problem's Lipschitz
            constant unless `nu` is given.
        episodes: K, the budget. The tree stops at the depth where νρ^h falls under the range of
            rewards / √K. Learning may go on beyond the budget.
    """

    scale: float = 0.3
    nu: float | None = None
    rho: float | None = None
    theory: bool = False
    episodes: int = 10_000

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.05, 0.1, 0.2, 0.3, 0.5, 1.0)}

    def build(self, stream: Ints) -> Any:
        box = points.corners(self.problem.action_space)
        episodes = max(2, checks.integer("episodes", self.episodes, 1, 2**62))
        scale = checks.number("scale", self.scale, 0)
        self.theory = checks.flag("theory", self.theory)
        variations = self._variations(box.shape[1], episodes)
        room = 64
        return ArmTree(
            children=np.zeros((room, 2), np.int64),
            visits=np.zeros(room, np.int64),
            totals=np.zeros(room),
            b_values=np.full(room, np.inf),
            used=np.array([ROOT + 1]),
            confidence=(1.0 if self.theory else scale) * math.sqrt(2 * math.log(episodes)),
            variations=variations,
            bounds=self.bounds,
            box=box,
            cell=box.copy(),
            path=np.full(len(variations), ROOT),
            spread=1.0,
            stream=stream,
        )

    def grown(self) -> Any:
        tree: ArmTree = self.learner
        room = 2 * len(tree.visits)
        checks.memory(f"A tree of {room:,} nodes", 40 * room)
        per_node = ("children", "visits", "totals", "b_values")
        arrays: dict[str, Any] = {name: widened(getattr(tree, name), room) for name in per_node}
        return tree._replace(**arrays)

    def exploiter(self) -> Any:
        """Follows the more often pulled child, and plays the centre of the node that it reaches."""
        tree: ArmTree = self.learner
        return tree._replace(b_values=1.0 * tree.visits, spread=0.0, stream=tree.stream.copy())

    @property
    def n_cells(self) -> int:
        """The number of nodes in the tree."""
        return int(self.learner.used[0]) - ROOT

    def _variations(self, dimensions: int, episodes: int) -> Floats:
        """νρ^h, down to the deepest level of the tree."""
        span = float(self.bounds.reward_span()) or 1.0
        rho = 2 ** (-1 / dimensions) if self.rho is None else checks.positive("rho", self.rho)
        if rho >= 1:
            raise ValueError(f"rho must be below 1, not {rho}")
        if self.nu is not None:
            nu = checks.positive("nu", self.nu)
        elif not self.theory:
            nu = span
        elif self.problem.lipschitz is None:
            raise ValueError("theory=True needs nu, as this problem states no Lipschitz constant.")
        else:  # the diameter halves only once in every d levels
            nu = self.problem.lipschitz[0] * self.problem.diameter * 2 ** (1 - 1 / dimensions)
        deepest = math.ceil(math.log(nu * math.sqrt(episodes) / span) / -math.log(rho))
        depths = np.arange(1 + min(max(deepest, 1), _MOST_HALVINGS * dimensions))
        return nu * np.float_power(rho, depths)
