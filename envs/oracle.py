"""Optimal values for users, and the regret of episodes."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core import checks, points
from ..core.arrays import Floats, Ints, Point
from ..core.binding import Rebindable, bind, call
from ..core.compiled import kernel
from ..core.episodes import Episodes, new_episodes
from ..core.protocols import Solution

if TYPE_CHECKING:
    from .model import Model

# The columns of `Oracle.score`.
REGRET, REALIZED_REGRET, RETURN = range(3)


class Oracle(Rebindable):
    """The optimal values of a model. Steps count from 0, and states come without the step.

    `v`, `q` and `action` take single values, or arrays that broadcast together.

    Attributes:
        model: The ground truth.
        tolerance: A bound on the error of the values; 0.0 where they are exact up to rounding.
    """

    def __init__(self, model: "Model", solution: Solution, tolerance: float = 0.0) -> None:
        self.model = model
        self.solution = solution
        self.tolerance = tolerance

    def v(self, step: Any, state: Any) -> Any:
        """V*: the best expected return from this step and state. It is 0 at the horizon."""
        shape, (steps, states) = self.model.problem.rows(step, state)
        values = np.zeros(len(steps))
        call(_v, self.solution, steps, states, values)
        return np.where(steps[:, 0] < self.model.horizon, values, 0.0).reshape(shape)[()]

    def q(self, step: Any, state: Any, action: Any) -> Any:
        """Q*: the expected return of this action followed by optimal play."""
        shape, (steps, states, actions) = self.model.problem.rows(step, state, action)
        values = np.zeros(len(steps))
        call(_q, self.solution, steps, states, actions, values)
        return values.reshape(shape)[()]

    def action(self, step: Any, state: Any) -> Any:
        """An optimal action."""
        problem = self.model.problem
        shape, (steps, states) = problem.rows(checks.indices("step", step, problem.horizon), state)
        actions = points.blank(problem.action_space, len(steps))
        call(_choose, self.solution, steps, states, actions)
        return points.present(actions.reshape(*shape, actions.shape[1]), problem.action_space)

    def evaluate(self, policy: Any) -> float:
        """A fixed policy's exact expected return, where the family allows it."""
        raise NotImplementedError(
            f"{type(self.model).__name__} has no exact value for other policies. "
            "Play the policy under RecordRegret to estimate it."
        )

    def score(self, episodes: Episodes, rows: Ints) -> Floats:
        """Regret, realized regret and return of these rows, one line each, up to their steps."""
        scores = np.empty((len(rows), 3))
        self._score(episodes, rows, scores)
        return scores

    def scoring_kernel(self) -> Callable[[Solution, Episodes, Ints, Floats], None]:
        """The kernel behind `score`."""
        return _score

    def scorer(self, episodes: Episodes) -> Callable[[], Any]:
        """The cheapest function that gives `score` of row 0, or None if that episode goes on."""
        return bind(_score_if_over, self.solution, episodes)

    def score_cut(self, episodes: Episodes, rows: Ints) -> Floats:
        """`score` for episodes that were cut short, as if the rest had been played worst."""
        scores = self.score(episodes, rows)
        for line, row in zip(scores, rows, strict=True):
            step = int(episodes.steps[row])
            state = episodes.states[row, step]
            worst = self.model.worst_value(step, state)
            best = self.v(step, points.present(state, self.model.problem.state_space))
            line[REGRET] += max(best - worst, 0.0)
            line[REALIZED_REGRET] -= worst
        return scores

    @cached_property
    def _score(self) -> Callable[[Episodes, Ints, Floats], None]:
        later = (new_episodes(self.model.problem, 1), np.zeros(1, np.int64), np.zeros((1, 3)))
        return bind(self.scoring_kernel(), self.solution, later=later)


@kernel
def _v(solution: Solution, steps: Ints, states: Point, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = solution.v(steps[i, 0], states[i])


@kernel
def _q(solution: Solution, steps: Ints, states: Point, actions: Point, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = solution.q(steps[i, 0], states[i], actions[i])


@kernel
def _choose(solution: Solution, steps: Ints, states: Point, out: Point) -> None:
    for i in range(len(out)):
        solution.choose(steps[i, 0], states[i], out[i])


@kernel
def _score(solution: Solution, episodes: Episodes, rows: Ints, scores: Floats) -> None:
    for i in range(len(rows)):
        scores[i, REGRET], scores[i, REALIZED_REGRET], scores[i, RETURN] = _score_row(
            solution, episodes, rows[i]
        )


@kernel
def _score_if_over(solution: Solution, episodes: Episodes) -> tuple[float, float, float] | None:
    return _score_row(solution, episodes, 0) if episodes.over[0] else None


@kernel
def _score_row(solution: Solution, episodes: Episodes, row: int) -> tuple[float, float, float]:
    regret = earned = 0.0
    for step in range(episodes.steps[row]):
        regret += solution.gap(step, episodes.states[row, step], episodes.actions[row, step])
        earned += episodes.rewards[row, step]
    return regret, solution.v(0, episodes.states[row, 0]) - earned, earned
