"""ContinuousLowRank's picture: that of its factors, with the phase in place of the state."""

from typing import Any

import numpy as np

from ...core.arrays import Floats, Point
from .factors import layer
from .factors_picture import FactorsPainter
from .knots import locate


class PhasePainter(FactorsPainter):
    """Everything depends on a state through its phase, so one axis serves any dimension."""

    axis = "phase"

    @property
    def finite(self) -> Any:
        return self.model.knots

    def heights(self, states: Point) -> Floats:
        return states.sum(axis=1) % 1

    def states_at(self, heights: Floats) -> Point:
        return heights[:, None] * np.eye(1, self.model.problem.state_space.shape[0])

    def axis_ends(self) -> tuple[str, str]:
        return "0", "1"

    def fill_features(self, step: int, state: Point, out: Floats) -> None:
        out[:] = _at(state, layer(self.finite.sampler.phi, step))[: len(out)]

    def action_values(self, step: int, state: Point) -> Floats:
        return _at(state, self.model.oracle.solution.action_values[step])


def _at(state: Point, knots: Floats) -> Floats:
    left, right, share = locate(state, len(knots))
    return (1 - share) * knots[left] + share * knots[right]
