"""AdOpt-QL's partition: for each step, a tree of balls that split where play is frequent.

Balls are dyadic boxes, which are the balls of the max norm once the space is scaled to a unit box.
The leaves over one and the same box of states form a *column*, kept as a heap by Q. The relevant
balls of a state lie in one column for each depth, so finding the best takes time in the depth, not
in the number of balls. A column goes by the number of the first ball that was made in it.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core import checks
from ...core.arrays import Floats, Ints, Point, widened
from ...core.compiled import call, compiled, kernel, large_kernel
from ...core.problem import Problem
from ...core.random import next_key, uniform
from ..net import BoxNet, box_net, capped_power, dimension
from .heaps import NOTHING, Heaps
from .optimistic_q import UNTRIED

# Coordinates are whole numbers of this many bits, so a ball this deep never splits.
BITS = 30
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
    split_at: Ints  # for each depth, the visit on which a ball splits
    states: BoxNet
    actions: BoxNet  # without coordinates if actions are Discrete
    roots: int  # for each step
    spread: float  # 1 plays a uniform action of the ball, 0 its centre

    def best_relevant(self, step: int, state: Point) -> int:
        column, depth = 1 + step * self.roots, 0
        best = self.leaves.top[column]
        while self.finer_columns[column] != NOTHING:
            column = self.finer_columns[column] + _half(self.states, state, depth)
            depth += 1
            ball = self.leaves.top[column]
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
        if self.visits[cell] < self.split_at[self.depths[cell]]:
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
            self.leaves.insert(self.columns[child], child)

    @large_kernel
    def sort_leaves(self) -> None:
        """Fill empty heaps."""
        for ball in range(1, self.used[0]):
            if self.children[ball] == NOTHING:
                self.leaves.insert(self.columns[ball], ball)


def new_tree(problem: Problem, episodes: int, fineness: float) -> BallTree:
    """Trees that are only roots. Refuses if this many episodes could outgrow the memory."""
    states, actions = problem.state_space, problem.action_space
    state_dim, action_dim = dimension(states), dimension(actions)
    roots = 1 if action_dim else problem.n_actions
    brood, coordinates = capped_power(2, state_dim + action_dim), state_dim + max(action_dim, 1)
    split_at = _split_visits(fineness)
    most_balls = _most_balls(roots, brood, split_at, episodes)
    checks.memory(
        f"Each split of a ball in {state_dim + action_dim:,} dimensions makes "
        f"2^{state_dim + action_dim} balls, and the splits that episodes={episodes:,} can bring",
        problem.horizon * most_balls * _ball_bytes(coordinates),
    )
    used = 1 + problem.horizon * roots
    room = used + int(brood)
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
        split_at=split_at,
        states=box_net(states.low, states.high, 2**BITS),
        actions=box_net(*ends, 2**BITS),
        roots=roots,
        spread=1.0,
    )
    choices = np.arange(used - 1) % roots
    tree.corners[1:used, state_dim] = choices
    tree.columns[1:used] = np.arange(1, used) - choices
    return reordered(tree, values)


def reordered(tree: BallTree, values: Floats) -> BallTree:
    """The same balls, with these values in place of Q."""
    tree = tree._replace(values=values, leaves=_empty_heaps(values))
    call(BallTree.sort_leaves, tree)
    return tree


def with_more_room(tree: BallTree) -> BallTree:
    """A copy with half as much room again, and at least enough for one more split."""
    room = int(tree.used[0]) * 3 // 2 + tree.brood()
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


def _split_visits(fineness: float) -> Ints:
    """(d_max / radius)² = 4^depth, and at least one visit after the parent's split."""
    visits = [0]
    for depth in range(BITS):
        visits.append(max(visits[-1] + 1, math.ceil(min(4**depth / fineness**2, 2**61))))
    return np.array([*visits[1:], 2**62])


def _most_balls(roots: int, brood: float, split_at: Ints, visits: int) -> float:
    """The most balls that so many visits can make in one step: shallow balls split soonest."""
    balls = level = float(roots)
    for cost in np.diff(split_at, prepend=0).tolist():
        splits = min(level, visits // cost)
        level = splits and splits * brood
        balls, visits = balls + level, visits - int(splits) * cost
    return max(balls, brood)


def _empty_heaps(keys: Floats) -> Heaps:
    return Heaps(keys, *(np.zeros(len(keys), np.int64) for _ in range(4)))


def _ball_bytes(coordinates: int) -> int:
    return 80 + 4 * coordinates
