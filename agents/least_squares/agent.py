"""The base of the least-squares agents: their settings, and the choice of regression."""

import copy
from abc import abstractmethod
from typing import Any, ClassVar

from ...core import checks
from ...core.arrays import Ints
from ...core.traits import Trait
from ..base import Agent
from ..counts import with_more_edges
from .one_hot import one_hot_learner
from .rule import Greedy, Rule, Tuning


class LeastSquaresAgent(Agent):
    """Before each episode, regresses r + V(s') on the features, from the last step to the first.

    Args:
        scale: The bonus's multiplier β, or the noise's σ, as a share of the range of returns.
        regularization: The ridge λ.
        pool: Whether all steps share their data. By default they do if the problem is stationary.
        features: Your own φ: a function `(step, state, action) -> vector`, or an array.
        function_class: A regressor to fit in place of the linear one.
    """

    scale: float = 0.01
    regularization: float = 0.01
    pool: bool | None = None
    features: Any = None
    function_class: Any = None

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3)}
    needs_widths: ClassVar[bool] = False
    """Whether the rule reads ‖φ‖ in the norm of Σ⁻¹, which only a linear regression has."""

    @abstractmethod
    def rule(self) -> Rule:
        """How this agent explores."""

    def tuning(self) -> Tuning:
        """The checked settings."""
        return Tuning(
            regularization=checks.positive("regularization", self.regularization),
            relative_scale=checks.number("scale", self.scale, 0),
            noise_weight=1.0,
            epsilon=0.0,
            bounds=self.bounds,
        )

    def build(self, stream: Ints) -> Any:
        if self.function_class is not None:
            return self._fitted_learner(stream)
        problem = self.problem
        if Trait.FINITE_STATES not in problem.traits:
            raise ValueError(f"{type(self).__name__} needs finitely many states")
        pool = problem.stationary if self.pool is None else checks.flag("pool", self.pool)
        layers = 1 if pool else problem.horizon
        return one_hot_learner(problem, self.rule(), self.tuning(), layers, stream)

    def grown(self) -> Any:
        return self.learner._replace(counts=with_more_edges(self.learner.counts))

    def exploiter(self) -> Any:
        if self.function_class is not None:
            return self.learner.exploiter()
        learner = copy.deepcopy(self.learner)
        return learner._replace(rule=Greedy(), tuning=learner.tuning._replace(epsilon=0.0))

    def export_learner(self) -> Any:
        return self.learner if self.function_class is None else self.learner.export()

    def import_learner(self, data: Any) -> Any:
        return data if self.function_class is None else self.learner.restore(data)

    def _fitted_learner(self, stream: Ints) -> Any:
        if self.needs_widths:
            raise ValueError(
                f"{type(self).__name__} takes no function_class: it needs the width ‖φ‖ in the "
                "norm of Σ⁻¹, which only linear features have. Use LSVIPHE, RLSVI or LSVI."
            )
        from ..function_classes.fitted import fitted_learner

        return fitted_learner(self, stream)
