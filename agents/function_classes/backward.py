"""LSVI-PHE as the paper states it: M perturbed fits for each step, from the last to the first."""

import copy
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats, Ints, Point
from ...core.binding import call
from ...core.compiled import kernel
from ...core.problem import Problem
from ..least_squares.rule import Greedy, Rule, Tuning
from .inputs import Inputs
from .learner import FittedLearner, checked, normals
from .regressors import Regressors


class BackwardLearner(FittedLearner):
    """Refits everything before each episode, so the function class needs no warm start."""

    def __init__(
        self,
        problem: Problem,
        inputs: Inputs,
        tuning: Tuning,
        stream: Ints,
        estimator: Any,
        rule: Rule,
        pool: bool,
    ) -> None:
        super().__init__(problem, inputs, tuning, stream)
        self.estimator, self.rule, self.pool = estimator, rule, pool
        self.fits: dict[int, Regressors] = {}
        self.planned_from: dict[str, Any] | None = None

    def plan(self) -> None:
        # Bounds may widen during an episode; its Q stays as it was planned.
        bounds = copy.deepcopy(self.tuning.bounds)
        self._fit_all(size=self.history.size, key=self.new_key(), bounds=bounds)

    def _fit_all(self, size: int, key: int, bounds: Any) -> None:
        self.planned_from = {"size": size, "key": key, "bounds": bounds}
        self.fits, tuning = {}, self.tuning._replace(bounds=bounds)
        seen, members = self.history.seen, max(self.rule.samples(), 1)
        keys = np.random.default_rng(key).integers(2**63, size=(self.horizon, 2)).tolist()
        for step in reversed(range(self.horizon)):
            rows = np.arange(size) if self.pool else np.flatnonzero(seen.steps[:size] == step)
            targets = seen.rewards[rows]
            if step + 1 < self.horizon:
                next_values = self._values(step + 1, seen.next_states[rows])[1]
                targets = targets + ~seen.ended[rows] * tuning.discount * next_values
            scale = tuning.scale(step) if self.rule.samples() else 0.0
            fit = self.fits[step] = Regressors(self.estimator, self.inputs, members)
            fit.draw_priors(scale / np.sqrt(tuning.regularization), keys[step][0])
            fit.fit(
                *self.inputs.taken(np.full(len(rows), step), seen.states[rows], seen.actions[rows]),
                targets + scale * normals(keys[step][1], members, rows),
            )

    def q(self, step: int, state: Point) -> Floats:
        if not self.fits:
            self.plan()
        return self._values(step, state[None])[0][0]

    def _values(self, step: int, states: Point) -> tuple[Floats, Floats]:
        """Q with shape (n, A), and V."""
        assert self.planned_from is not None
        rows = self.inputs(np.full(len(states), step), states)
        q, v = checked(self.fits[step].predict(rows)).max(axis=0), np.zeros(len(states))
        call(_apply, self.rule, float(self.planned_from["bounds"].ceiling(step)), q, v)
        return q, v

    def exploiter(self) -> Self:
        twin = super().exploiter()
        twin.rule, twin.stream[0] = Greedy(), 0
        return twin

    def export(self) -> dict[str, Any]:
        return super().export() | {"planned_from": self.planned_from}

    def restore(self, data: dict[str, Any]) -> Self:
        super().restore(data)
        if data["planned_from"]:
            self._fit_all(**data["planned_from"])
        return self


@kernel
def _apply(rule: Rule, ceiling: float, q: Floats, v: Floats) -> None:
    for i in range(len(q)):
        best = -np.inf
        for action in range(q.shape[1]):
            q[i, action] = rule.q(q[i, action], 0.0, 0.0, ceiling)
            best = max(best, q[i, action])
        v[i] = rule.v(best, ceiling)
