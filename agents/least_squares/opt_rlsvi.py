"""Opt-RLSVI (Zanette, Brandfonbrener, Brunskill, Pirotta and Lazaric, 2020)."""

import math
from typing import NamedTuple

from ...core import checks
from ...core.compiled import compiled
from .rlsvi import RLSVI
from .rule import Rule


@compiled
class DrawOrDefault(NamedTuple):
    """Q = ρ φᵀ(θ + ξ) + (1 - ρ) ceiling, where ρ falls from 1 to 0 as ‖φ‖ grows from α/2 to α."""

    cutoff: float

    def samples(self) -> int:
        return 1

    def q(self, fit: float, width: float, scale: float, ceiling: float) -> float:
        trust = min(max(2 - width * (2 / self.cutoff), 0.0), 1.0)
        return trust * fit + (1 - trust) * ceiling

    def v(self, best_q: float, ceiling: float) -> float:
        return best_q


class OptRLSVI(RLSVI):
    """RLSVI that assumes the best wherever it has too little data to trust its draw.

    Args:
        cutoff: The width ‖φ‖, in the norm of Σ⁻¹, above which Q is the ceiling: α.
    """

    cutoff: float = 2.0

    needs_widths = True

    def rule(self) -> Rule:
        if self.theory:
            sigma = self.proof_scale() * (self.bounds.span() or 1.0)
            return DrawOrDefault(1 / (sigma * math.sqrt(self.feature_map.dimension)))
        return DrawOrDefault(checks.positive("cutoff", self.cutoff))
