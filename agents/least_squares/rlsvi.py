"""RLSVI (Osband, Van Roy and Wen, 2016)."""

import math
from typing import NamedTuple

from ...core.compiled import compiled
from .agent import LeastSquaresAgent
from .rule import Rule


@compiled
class OneDraw(NamedTuple):
    """Q = φᵀ(θ + ξ), with ξ ~ N(0, σ²Σ⁻¹)."""

    def samples(self) -> int:
        return 1

    def q(self, fit: float, width: float, scale: float, ceiling: float) -> float:
        return fit

    def v(self, best_q: float, ceiling: float) -> float:
        return best_q


class RLSVI(LeastSquaresAgent):
    """Plans each episode with weights drawn around the fit, widely where the data are few."""

    def rule(self) -> Rule:
        return OneDraw()

    def proof_scale(self) -> float:
        # No proof covers RLSVI on general features; this is Opt-RLSVI's σ.
        return math.sqrt(self.problem.horizon) * self.confidence_radius()
