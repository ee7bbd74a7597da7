"""LSVI-PHE (Ishfaq and others, 2021): perturbed-history exploration."""

import math
from statistics import NormalDist
from typing import NamedTuple

from ...core import checks
from ...core.compiled import compiled
from ..base import DELTA
from .agent import LeastSquaresAgent
from .rule import Rule


@compiled
class BestOfDraws(NamedTuple):
    """Q = min(the largest of M fits to perturbed data, ceiling).

    For a linear class, each such fit is a draw from N(θ, σ²Σ⁻¹).
    """

    draws: int

    def samples(self) -> int:
        return self.draws

    def q(self, fit: float, width: float, scale: float, ceiling: float) -> float:
        return min(fit, ceiling)

    def v(self, best_q: float, ceiling: float) -> float:
        return best_q


class LSVIPHE(LeastSquaresAgent):
    """Fits several times, with noise on the targets and the regulariser, and trusts the largest.

    Args:
        samples: The number of fits, M.
    """

    samples: int = 8

    def rule(self) -> Rule:
        if self.theory:
            per_feature = math.log(DELTA / 9) / math.log(NormalDist().cdf(1))
            return BestOfDraws(math.ceil(self.feature_map.dimension * per_feature))
        return BestOfDraws(checks.integer("samples", self.samples, 1, 10**6))

    def proof_scale(self) -> float:
        return self.confidence_radius() / math.sqrt(self.feature_map.dimension)
