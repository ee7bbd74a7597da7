"""MountainCar's optimal values, and the regret of its episodes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, Point
from ...core.compiled import compiled, kernel
from ...core.episodes import Episodes
from ...core.protocols import Solution
from ..oracle import REALIZED_REGRET, REGRET, RETURN, Oracle
from .dynamics import CarDynamics, at_goal, drive
from .search import quickest_plan


@compiled
class CarSolution(NamedTuple):
    """Under both rewards the quickest plan is the best one."""

    dynamics: CarDynamics
    horizon: int

    def v(self, step: int, state: Point) -> float:
        if step == self.horizon or at_goal(state[0], state[1]):
            return 0.0
        return self.worth(step, quickest_plan(state[0], state[1])[0])

    def q(self, step: int, state: Point, action: Point) -> float:
        if at_goal(state[0], state[1]):
            return 0.0
        position, velocity = drive(state[0], state[1], action[0])
        return self.worth(step, 1 + quickest_plan(position, velocity)[0])

    def gap(self, step: int, state: Point, action: Point) -> float:
        return self.v(step, state) - self.q(step, state, action)

    def choose(self, step: int, state: Point, action: Point) -> None:
        action[0] = quickest_plan(state[0], state[1])[1]

    def worth(self, step: int, steps_to_goal: int) -> float:
        """The return of a plan of this length, as far as the horizon lets it run."""
        steps_left = self.horizon - step
        arrival = self.dynamics.goal_reward if steps_to_goal <= steps_left else 0.0
        return self.dynamics.step_reward * min(steps_to_goal, steps_left) + arrival


class CarOracle(Oracle):
    """Searches for a plan whenever it is asked. Every value is the return of a real plan."""

    def scoring_kernel(self) -> Callable[[Solution, Episodes, Ints, Floats], None]:
        """The dynamics are deterministic, so the gaps telescope: only the two ends need values."""
        return _telescope

    def score(self, episodes: Episodes, rows: Ints) -> Floats:
        scores = super().score(episodes, rows)
        if (beaten := scores[:, REGRET] < 0).any():
            row = rows[beaten][0]
            actions = "".join(map(str, episodes.actions[row, : episodes.steps[row], 0]))
            raise RuntimeError(
                f"This episode beat MountainCar's oracle by {-scores[beaten][0, REGRET]:g}, so "
                "the oracle is wrong here. Please report the start, "
                f"{episodes.states[row, 0].tolist()}, and the actions, {actions}."
            )
        return scores

    def scorer(self, episodes: Episodes) -> Callable[[], Any]:
        row = np.zeros(1, np.int64)
        return lambda: self.score(episodes, row)[0].tolist() if episodes.over[0] else None


@kernel
def _telescope(solution: Solution, episodes: Episodes, rows: Ints, scores: Floats) -> None:
    for i in range(len(rows)):
        states, steps = episodes.states[rows[i]], int(episodes.steps[rows[i]])
        earned = 0.0
        for step in range(steps):
            earned += episodes.rewards[rows[i], step]
        scores[i, RETURN] = earned
        scores[i, REALIZED_REGRET] = solution.v(0, states[0]) - earned
        scores[i, REGRET] = scores[i, REALIZED_REGRET] - solution.v(steps, states[steps])
