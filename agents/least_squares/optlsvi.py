"""OptLSVI (Jin, Yang, Wang and Jordan, 2019), also known as LSVI-UCB."""

from typing import NamedTuple

from ...core.compiled import compiled
from .agent import LeastSquaresAgent
from .rule import Rule


@compiled
class UpperConfidence(NamedTuple):
    """Q = φᵀθ + β‖φ‖, in the norm of Σ⁻¹, and V = min(max Q, ceiling)."""

    def samples(self) -> int:
        return 0

    def q(self, fit: float, width: float, scale: float, ceiling: float) -> float:
        return fit + scale * width

    def v(self, best_q: float, ceiling: float) -> float:
        return min(best_q, ceiling)


class OptLSVI(LeastSquaresAgent):
    """Adds to each fitted value a bonus that is large where the features have seldom been seen."""

    needs_widths = True
    # A bonus is never drawn again, so at one deviation an unlucky reward can hide a pair for good.
    noise_weight = 2.0

    def rule(self) -> Rule:
        return UpperConfidence()

    def proof_scale(self) -> float:
        return self.confidence_radius()
