"""The oracle's own policy: the baseline with no regret."""

from typing import Any, NamedTuple

from ..core.arrays import Ints, Point
from ..core.compiled import compiled
from ..core.protocols import Solution
from .base import Agent


@compiled
class OptimalPlay(NamedTuple):
    """Asks the solution."""

    solution: Solution

    def plan(self) -> None:
        pass

    def act(self, step: int, state: Point, action: Point) -> None:
        self.solution.choose(step, state, action)

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        return False


class Optimal(Agent):
    """Plays the optimal policy. It is no learner: it reads the environment's oracle."""

    def build(self, stream: Ints) -> Any:
        return OptimalPlay(self.true_model().oracle.solution)

    def exploiter(self) -> Any:
        return self.learner
