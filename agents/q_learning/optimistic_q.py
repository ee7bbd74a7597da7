"""Optimistic Q-learning (Jin, Allen-Zhu, Bubeck and Jordan, 2018) on any partition."""

import math
from typing import NamedTuple, Protocol

from ...core.arrays import Floats, Ints, Point
from ...core.compiled import compiled
from ..bounds import Bounds

# The Q of a cell that was never played. It counts as the ceiling, even after that has widened.
UNTRIED = math.inf


class Partition(Protocol):
    """For each step, cells that cover the states and actions, each with its Q and its N."""

    @property
    def values(self) -> Floats: ...

    @property
    def visits(self) -> Ints: ...

    def largest(self, step: int, state: Point) -> float:
        """The largest Q among the relevant cells: those that meet this state."""
        ...

    def play(self, step: int, state: Point, action: Point, stream: Ints) -> None:
        """Write an action of the relevant cell with the largest Q."""

    def locate(self, step: int, state: Point, action: Point) -> int:
        """The cell that holds the pair."""
        ...

    def refine(self, cell: int) -> bool:
        """React to the cell's update; return True to be given more memory."""
        ...


@compiled
class Bonus(NamedTuple):
    """b(t) = (scale · range of rewards + width[step] + early[step] / t) / √t + bias[step]."""

    scale: float
    width: Floats
    early: Floats
    bias: Floats

    def at(self, step: int, visits: int, bounds: Bounds) -> float:
        width = self.scale * bounds.reward_span() + self.width[step] + self.early[step] / visits
        return width / math.sqrt(visits) + self.bias[step]


@compiled
class OptimisticQ(NamedTuple):
    """The learner behind `opt-ql`, `net-ql` and `adopt-ql`."""

    partition: Partition
    bonus: Bonus
    bounds: Bounds
    horizon: int
    stream: Ints

    def plan(self) -> None:
        pass

    def act(self, step: int, state: Point, action: Point) -> None:
        self.partition.play(step, state, action, self.stream)

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        values, visits = self.partition.values, self.partition.visits
        cell = self.partition.locate(step, state, action)
        visits[cell] += 1
        t = visits[cell]
        later = 0.0 if ended or step + 1 == self.horizon else self.v(step + 1, next_state)
        target = reward + later + self.bonus.at(step, t, self.bounds)
        rate = (self.horizon + 1) / (self.horizon + t)
        values[cell] = target if t == 1 else (1 - rate) * values[cell] + rate * target
        return self.partition.refine(cell)

    def v(self, step: int, state: Point) -> float:
        return min(self.bounds.ceiling(step), self.partition.largest(step, state))
