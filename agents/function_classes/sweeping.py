"""Fitted value iteration with one Q for all steps, which starts each episode from the last."""

from collections.abc import Iterator
from typing import Any, Protocol, Self

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Ints, Point
from ...core.problem import Problem
from ...core.traits import Trait
from ..least_squares.rule import Tuning
from .inputs import Inputs
from .learner import FittedLearner, checked, normals


class Ensemble(Protocol):
    """M functions of the rows that `Inputs` makes."""

    members: int

    def sweeps(self, size: int, unit: float, prior_scale: float, key: int) -> Iterator[Ints]:
        """Prepare an episode, and give the rows of the history that each of its sweeps fits."""
        ...

    def fit(self, rows: Any, heads: Ints, targets: Floats) -> None:
        """Move each member towards its own targets, which have shape (M, n)."""

    def predict(self, rows: Any) -> Floats:
        """Every member's values, with shape (M, n, A)."""
        ...

    def export(self) -> Any:
        """The functions, as data for `save`."""

    def restore(self, data: Any) -> None:
        """The inverse of `export`."""


class SweepingLearner(FittedLearner):
    """Every member regresses r + V(s') + its own noise, where V is the capped largest member."""

    def __init__(
        self,
        problem: Problem,
        inputs: Inputs,
        tuning: Tuning,
        stream: Ints,
        ensemble: Ensemble,
        discount: float | None,
        lookahead: int | None,
    ) -> None:
        super().__init__(problem, inputs, tuning, stream)
        self.ensemble = ensemble
        self.exploits = False
        horizon, is_finite = problem.horizon, Trait.FINITE_STATES in problem.traits
        if discount is None:
            # A Q that cannot tell the steps apart stays finite only if it is discounted.
            discount = 1.0 if inputs.shows_step else min(0.99, 1 - 1 / horizon)
        self.discount = checks.number("discount", discount, 0, 1)
        self.lookahead = lookahead or (1 if is_finite else min(max(horizon // 25, 1), 8))

    def plan(self) -> None:
        if self.exploits:
            return
        tuning, key = self.tuning, self.new_key()
        scales = np.array([tuning.scale(step) for step in range(self.horizon)])
        prior_scale = scales.max() / np.sqrt(tuning.regularization)
        unit = tuning.bounds.span() or 1.0
        for rows in self.ensemble.sweeps(self.history.size, unit, prior_scale, self.new_key()):
            seen = self.history.seen
            steps, states, actions = seen.steps[rows], seen.states[rows], seen.actions[rows]
            noise = scales[steps] * normals(key, self.ensemble.members, rows)
            self.fit(rows, *self.inputs.taken(steps, states, actions), self.targets(rows) + noise)

    def fit(self, rows: Ints, inputs: Any, heads: Ints, targets: Floats) -> None:
        """One sweep's regression."""
        self.ensemble.fit(inputs, heads, targets)

    def targets(self, rows: Ints) -> Floats:
        """The rewards of the next `lookahead` steps, and then V."""
        seen = self.history.seen
        earned, last = self.history.look_ahead(rows, self.lookahead, self.discount)
        next_steps, goes_on = seen.steps[last] + 1, ~seen.ended[last]
        if self.inputs.shows_step:
            goes_on &= next_steps < self.horizon
        next_steps = np.minimum(next_steps, self.horizon - 1)
        values = self.next_values(self.values(next_steps, seen.next_states[last]))
        values = np.clip(values, *self._limits(next_steps))
        return earned + goes_on * self.discount ** (last - rows + 1) * values

    def next_values(self, values: Floats) -> Floats:
        """V before the cap, from every member's values with shape (M, n, A)."""
        return values.max(axis=0).max(axis=1)

    def values(self, steps: Ints, states: Point) -> Floats:
        """Every member's values, with shape (M, n, A)."""
        return checked(self.ensemble.predict(self.inputs(steps, states)))

    def q(self, step: int, state: Point) -> Floats:
        values = self.values(np.array([step]), state[None])[:, 0]
        return values.mean(axis=0) if self.exploits else self.followed(values)

    def followed(self, values: Floats) -> Floats:
        """The values to act on, from every member's. Left uncapped, they break the cap's ties."""
        return values.max(axis=0)

    def exploiter(self) -> Self:
        twin = super().exploiter()
        twin.exploits = True
        return twin

    def export(self) -> dict[str, Any]:
        return super().export() | {"ensemble": self.ensemble.export()}

    def restore(self, data: dict[str, Any]) -> Self:
        self.ensemble.restore(data["ensemble"])
        return super().restore(data)

    def _limits(self, steps: Ints) -> tuple[Any, Any]:
        bounds = self.tuning.bounds
        if self.inputs.shows_step:
            limits = [(bounds.floor(step), bounds.ceiling(step)) for step in range(self.horizon)]
            return tuple(np.array(limits)[steps].T)
        ends = (0, self.horizon - 1)
        return min(map(bounds.floor, ends)), max(map(bounds.ceiling, ends))
