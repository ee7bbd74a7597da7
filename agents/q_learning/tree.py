"""AdOpt-QL's partition: for each step, a tree of balls that split where play is frequent.

Balls are dyadic boxes, which are the balls of the max norm once the space is scaled to a unit box.
The leaves over one and the same box of states form a *column*, kept as a heap by Q. The relevant
balls of a state lie in one column for each depth, so finding the best takes time in the depth, not
in the number of balls. A column goes by the number of the first ball that was made in it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core import checks
from ...core.arrays import Floats, Ints, Point, widened
from ...core.binding import call
from ...core.compiled import compiled, kernel, large_kernel
from ...core.problem import Problem
from ...core.random import next_key, uniform
from ..net import BoxNet, box_net, capped_power, dimension
from .heaps import NOTHING, Heaps
from .optimistic_q import UNTRIED

# Coordinates are whole numbers of this many bits. No run is long enough to split a ball that deep.
BITS = 30
_GROWTH = 1.5
_PER_BALL = ("visits", "depths", "corners", "children", "columns", "finer_columns")


@kernel
def _half(box: BoxNet, point: Point, depth: int) -> int:
    """Which part of its box at this depth holds the point: one bit for each coordinate."""
    bits = 0
    for axis in range(len(box.low)):
        bits |= (box.slot(point, axis) >> (BITS - 1 - depth) & 1) << axis
    return bits


@compiled
class BallTree(NamedTuple):
    """The trees of all steps, in arrays indexed by ball. Discrete actions have a root each."""

    values: Floats
    visits: Ints
    depths: Ints
    corners: NDArray[np.int32]  # the low corner: state, then action or the Discrete action itself
    children: Ints  # the first of a ball's children, which are consecutive; NOTHING for a leaf
    columns: Ints
    finer_columns: Ints  # the first of the columns into which a column's states are halved
    leaves: Heaps
    used: Ints  # (1,)
    states: BoxNet
    actions: BoxNet  # without coordinates if actions are Discrete
    roots: int  # for each step
    initial_depth: int
    spread: float  # 1 plays a uniform action of the ball, 0 its centre

    def best_relevant(self, step: int, state: Point) -> int:
        column, depth = 1 + step * self.roots, 0
        best: int = self.leaves.top[column]
        while self.finer_columns[column] != NOTHING:
            column = self.finer_columns[column] + _half(self.states, state, depth)
            depth += 1
            ball = int(self.leaves.top[column])
            best = ball if self.leaves.beats(ball, best) else best
        return best

    def largest(self, step: int, state: Point) -> float:
        return self.values[self.best_relevant(step, state)]

    def play(self, step: int, state: Point, action: Point, stream: Ints) -> None:
        ball = self.best_relevant(step, state)
        if len(self.actions.low) == 0:
            action[0] = self.corners[ball, len(state)]
        key, side = next_key(stream), 1 << (BITS - self.depths[ball])
        for axis in range(len(self.actions.low)):
            inside = side * (0.5 + self.spread * (uniform(key, axis) - 0.5))
            corner = self.corners[ball, len(state) + axis]
            action[axis] = self.actions.coordinate(axis, corner + inside)

    def locate(self, step: int, state: Point, action: Point) -> int:
        ball, depth = 1 + step * self.roots + (int(action[0]) if self.roots > 1 else 0), 0
        while self.children[ball] != NOTHING:
            ball = self.children[ball] + _half(self.states, state, depth)
            ball += _half(self.actions, action, depth) << len(state)
            depth += 1
        return ball

    def refine(self, cell: int) -> bool:
        self.leaves.remove(self.columns[cell], cell)
        # (d_max / radius)² = 4^depth
        if self.visits[cell] < 1 << 2 * (self.depths[cell] - self.initial_depth):
            self.leaves.insert(self.columns[cell], cell)
            return False
        self.split(cell)
        return self.used[0] + self.brood() > len(self.values)

    def brood(self) -> int:
        """The number of children of a ball."""
        return 1 << (len(self.states.low) + len(self.actions.low))

    @large_kernel
    def split(self, ball: int) -> None:
        """Halve the ball along every coordinate. The children inherit its Q and its N."""
        first, column, depth = self.used[0], self.columns[ball], self.depths[ball] + 1
        self.used[0] += self.brood()
        self.children[ball] = first
        if self.finer_columns[column] == NOTHING:
            self.finer_columns[column] = first
        for half in range(self.brood()):
            child = first + half
            self.values[child], self.visits[child] = self.values[ball], self.visits[ball]
            self.depths[child] = depth
            for axis in range(self.corners.shape[1]):
                offset = (half >> axis & 1) << (BITS - depth)
                self.corners[child, axis] = self.corners[ball, axis] + offset
            self.columns[child] = self.finer_columns[column] + half % (1 << len(self.states.low))
            self.leaves.insert(int(self.columns[child]), child)

    @large_kernel
    def plant(self) -> None:
        """Split the roots down to the initial depth. The heaps must then be filled afresh."""
        ball = 1
        while ball < self.used[0] and self.depths[ball] < self.initial_depth:
            self.split(ball)
            ball += 1

    @large_kernel
    def sort_leaves(self) -> None:
        """Fill empty heaps."""
        for ball in range(1, self.used[0]):
            if self.children[ball] == NOTHING:
                self.leaves.insert(self.columns[ball], ball)


def new_tree(problem: Problem, episodes: int, initial_depth: int) -> BallTree:
    """Trees in which nothing has been tried. Refuses if the episodes could outgrow the memory."""
    states, actions = problem.state_space, problem.action_space
    state_dim, action_dim = dimension(states), dimension(actions)
    dimensions, coordinates = state_dim + action_dim, state_dim + max(action_dim, 1)
    roots, brood = 1 if action_dim else problem.n_actions, capped_power(2, dimensions)
    levels = [roots * capped_power(2, dimensions * depth) for depth in range(initial_depth + 1)]
    most_balls = sum(levels) + _most_descendants(levels[-1], brood, episodes)
    checks.memory(
        f"A split in {dimensions:,} dimensions makes 2^{dimensions} balls, so the trees that "
        f"episodes={episodes:,} can grow from initial_depth={initial_depth}",
        _GROWTH * problem.horizon * most_balls * _ball_bytes(coordinates),
    )
    used = 1 + problem.horizon * roots
    room = 1 + int(problem.horizon * sum(levels) + brood)
    values = np.full(room, UNTRIED)
    values[NOTHING] = -np.inf
    ends = (actions.low, actions.high) if action_dim else ((), ())
    tree = BallTree(
        values=values,
        visits=np.zeros(room, np.int64),
        depths=np.zeros(room, np.int64),
        corners=np.zeros((room, coordinates), np.int32),
        children=np.zeros(room, np.int64),
        columns=np.zeros(room, np.int64),
        finer_columns=np.zeros(room, np.int64),
        leaves=_empty_heaps(values),
        used=np.array([used]),
        states=box_net(states.low, states.high, 2**BITS),
        actions=box_net(*ends, 2**BITS),
        roots=roots,
        initial_depth=initial_depth,
        spread=1.0,
    )
    choices = np.arange(used - 1) % roots
    tree.corners[1:used, state_dim] = choices
    tree.columns[1:used] = np.arange(1, used) - choices
    call(BallTree.plant, tree)
    return reordered(tree, values)


def reordered(tree: BallTree, values: Floats) -> BallTree:
    """The same balls, with these values in place of Q."""
    tree = tree._replace(values=values, leaves=_empty_heaps(values))
    call(BallTree.sort_leaves, tree)
    return tree


def with_more_room(tree: BallTree) -> BallTree:
    """A copy with more room: at least enough for one more split."""
    room = int(_GROWTH * tree.used[0]) + tree.brood()
    checks.memory(f"A tree of {room:,} balls", room * _ball_bytes(tree.corners.shape[1]))
    leaves = Heaps(*(widened(array, room) for array in tree.leaves))
    arrays: dict[str, Any] = {name: widened(getattr(tree, name), room) for name in _PER_BALL}
    return tree._replace(values=leaves.keys, leaves=leaves, **arrays)


def leaves_of(tree: BallTree, step: int) -> Ints:
    """The balls in use at one step."""
    found, level = [], 1 + step * tree.roots + np.arange(tree.roots)
    while len(level):
        children = tree.children[level]
        found.append(level[children == NOTHING])
        level = (children[children != NOTHING, None] + np.arange(tree.brood())).ravel()
    return np.concatenate(found)


def _most_descendants(balls: float, brood: float, visits: int) -> float:
    """The most balls that so many visits can add: the shallowest are the cheapest to split."""
    added, depth = 0.0, 0
    while visits > 0 and balls > 0:
        cost = 4**depth - 4**depth // 4  # a child inherits a quarter of the visits that it needs
        splits = int(min(balls, visits // cost))
        balls = splits and splits * brood
        added, visits, depth = added + balls, visits - splits * cost, depth + 1
    return added


def _empty_heaps(keys: Floats) -> Heaps:
    return Heaps(keys, *(np.zeros(len(keys), np.int64) for _ in range(4)))


def _ball_bytes(coordinates: int) -> int:
    return 80 + 4 * coordinates
