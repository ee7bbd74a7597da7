"""LSVI: no directed exploration."""

from typing import Any, ClassVar

from ...core import checks
from .agent import LeastSquaresAgent
from .rule import Greedy, Rule, Tuning


class LSVI(LeastSquaresAgent):
    """Greedy in the fitted Q, or ε-greedy.

    Args:
        epsilon: The chance of a uniform action at each step; 0 is greedy.
    """

    epsilon: float = 0.0

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"epsilon": (0.0, 0.003, 0.01, 0.03, 0.1, 0.3)}

    def rule(self) -> Rule:
        return Greedy()

    def tuning(self) -> Tuning:
        return super().tuning()._replace(epsilon=checks.number("epsilon", self.epsilon, 0, 1))
