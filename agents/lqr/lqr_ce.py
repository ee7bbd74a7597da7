"""Certainty equivalence with fading input noise."""

from typing import Any, ClassVar

from ...core import checks
from .agent import LQRAgent, TrustTheEstimate
from .control import ModelChoice


class LQRCE(LQRAgent):
    """Plays as if the least-squares estimate were the truth, and adds noise to keep learning.

    Args:
        scale: In episode k, the noise costs `scale / √k` of what a step does.
    """

    scale: float = 0.2

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)}

    def choice(self, layers: int, n: int, d: int) -> ModelChoice:
        return TrustTheEstimate(checks.number("scale", self.scale, 0))
