"""The base of the least-squares agents: their settings, and the choice of regression."""

import copy
import math
from abc import abstractmethod
from dataclasses import fields
from functools import cached_property
from typing import Any, ClassVar

from ...core import bases, checks, points
from ...core.arrays import Floats, Ints
from ...core.binding import call
from ...core.feature_maps import OneHot
from ...core.traits import Trait
from ..base import DELTA, Agent
from ..counts import with_more_edges
from .features import FunctionFeatures, feature_map_for, pools
from .function_learner import FunctionLSVI
from .history import Layout
from .linear import LinearLSVI, Regression, greedy, larger, new_regression
from .one_hot import OneHotLSVI, one_hot_learner
from .rule import Greedy, Rule, Tuning

_SET_BY_THEORY = ("scale", "regularization", "pool", "discount", "samples", "cutoff")
# Scale and discount. Tiles and other bases only approximate Q, and a discount keeps their errors
# from piling up over a long horizon.
_DEFAULTS, _BASIS_DEFAULTS = (0.01, 1.0), (0.003, 0.995)
_MOST_MERGED_STATES = 10**7


class LeastSquaresAgent(Agent):
    """Before each episode, regresses r + V(s') on the features, from the last step to the first.

    Args:
        scale: The bonus's multiplier β, or the noise's σ, as a share of the range of returns.
            By default 0.01, or 0.003 with tiles, radial-basis or Fourier features.
        regularization: The ridge λ.
        pool: Whether all steps share their data. By default they do if neither the problem nor
            the features depend on the step.
        features: φ: a function `(step, state, action) -> vector`, an array of shape (S, A, d) or
            (H, S, A, d), or one of `"one-hot"`, `"tiles"`, `"rbf"` and `"fourier"`. By default the
            problem's own, or else one-hot on finite states and tiles on a Box.
        resolution: How many tiles, centres or frequencies lie along each axis of the Box.
        tilings: How many shifted grids of tiles there are.
        discount: A discount that is used in planning only. By default none, or 0.995 with tiles,
            radial-basis or Fourier features.
        incremental: Whether old targets are kept until the data have grown enough, and not redone
            before each episode. By default they are where the exact form's cost would keep growing.
        replan_growth: The factor by which the geometric mean of Σ's eigenvalues must grow before
            the incremental form redoes its targets.
        theory: Use the constants of the proofs.
        episodes: The budget K, which only the constants of the proofs need.
        function_class: A regressor to fit in place of the linear one.
    """

    scale: float | None = None
    regularization: float = 0.01
    pool: bool | None = None
    features: Any = None
    resolution: int | None = None
    tilings: int = bases.TILINGS
    discount: float | None = None
    incremental: bool | None = None
    replan_growth: float = 1.05
    theory: bool = False
    episodes: int = 10_000
    function_class: Any = None

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3)}
    needs_widths: ClassVar[bool] = False
    """Whether the rule reads ‖φ‖ in the norm of Σ⁻¹, which only a linear regression has."""
    noise_weight: ClassVar[float] = 1.0
    """How many deviations of the problem's reward noise are added to β or σ."""

    @abstractmethod
    def rule(self) -> Rule:
        """How this agent explores."""

    def proof_scale(self) -> float:
        """`scale` under `theory=True`."""
        return 0.0

    def confidence_radius(self) -> float:
        """d √log(2dHK/δ): with the range of returns, the proofs' bound on the fit's error."""
        dimension = self.feature_map.dimension
        steps = self.problem.horizon * checks.integer("episodes", self.episodes)
        return dimension * math.sqrt(math.log(2 * dimension * steps / DELTA))

    def tuning(self) -> Tuning:
        """The checked settings."""
        if self.theory:
            return Tuning(
                1.0, self.proof_scale(), self.noise_weight, 0.0, self.bounds, 1.0, clips=False
            )
        is_basis = self.function_class is None and isinstance(self.feature_map, bases.PerAction)
        scale, discount = _BASIS_DEFAULTS if is_basis else _DEFAULTS
        scale = scale if self.scale is None else self.scale
        discount = discount if self.discount is None else self.discount
        return Tuning(
            regularization=checks.positive("regularization", self.regularization),
            relative_scale=checks.number("scale", scale, 0),
            noise_weight=self.noise_weight,
            epsilon=0.0,
            bounds=self.bounds,
            discount=checks.number("discount", discount, 0, 1),
            clips=is_basis,
        )

    @cached_property
    def feature_map(self) -> Any:
        """The features that the linear regression uses."""
        return feature_map_for(self.problem, self.features, self.resolution, self.tilings)

    def build(self, stream: Ints) -> Any:
        if checks.flag("theory", self.theory):
            self._refuse_what_theory_sets()
        if self.function_class is not None:
            return self._fitted_learner(stream)
        problem, features, layout = self.problem, self.feature_map, self._layout()
        rule, tuning = self.rule(), self.tuning()
        if isinstance(features, OneHot) and not layout.replan_gain:
            return one_hot_learner(problem, rule, tuning, layout.layers, stream)
        regression = new_regression(problem, layout, rule, tuning, self.needs_widths, stream)
        if isinstance(features, FunctionFeatures):
            return FunctionLSVI(features, regression)
        return LinearLSVI(features, regression, stream)

    def planned_q(self, step: int, state: Any) -> Floats:
        """Q of each action at a bare state, as the latest episode was planned: noise and all."""
        if self.function_class is not None:
            raise ValueError("planned_q needs linear features, not a function_class")
        problem, learner = self.problem, self.learner
        step = checks.integer("step", step, 0, problem.horizon - 1)
        if (point := points.parse("state", state, problem.state_space)).ndim != 1:
            raise ValueError(f"state must be one state, not {state!r}")
        if isinstance(learner, OneHotLSVI):
            return learner.q[step].reshape(-1, problem.n_actions)[point[0]].copy()
        regression = learner.regression
        for action, row in enumerate(regression.rows):
            if isinstance(learner, FunctionLSVI):
                learner.features.fill(step, point, action, row)
            else:
                call(type(learner.feature_map).fill, learner.feature_map, step, point, action, row)
        call(Regression.evaluate, regression, step)
        return regression.q.copy()

    def grown(self) -> Any:
        learner = self.learner
        if isinstance(learner, OneHotLSVI):
            return learner._replace(counts=with_more_edges(learner.counts))
        if isinstance(learner, LinearLSVI):
            return learner._replace(regression=larger(learner.regression))
        return learner.grown()

    def exploiter(self) -> Any:
        learner = self.learner
        if isinstance(learner, OneHotLSVI):
            learner = copy.deepcopy(learner)
            return learner._replace(rule=Greedy(), tuning=learner.tuning._replace(epsilon=0.0))
        if isinstance(learner, LinearLSVI):
            regression = greedy(learner.regression)
            return LinearLSVI(learner.feature_map, regression, regression.stream)
        return learner.exploiter()

    def _layout(self) -> Layout:
        problem, features = self.problem, self.feature_map
        n_states = problem.n_states if Trait.FINITE_STATES in problem.traits else 0
        n_states = n_states if n_states <= _MOST_MERGED_STATES else 0
        ones = features.basis.ones if isinstance(features, bases.PerAction) else 0
        if self.incremental is None:
            incremental = not (n_states or ones or self.theory or isinstance(features, OneHot))
        else:
            incremental = checks.flag("incremental", self.incremental)
        growth = checks.number("replan_growth", self.replan_growth, 1)
        gain = math.log(growth) if incremental else 0.0
        layers = 1 if not self.theory and pools(problem, features, self.pool) else problem.horizon
        return Layout(features.dimension, layers, 0 if gain else ones, n_states, gain)

    def _refuse_what_theory_sets(self) -> None:
        for setting in fields(self):  # pyright: ignore[reportArgumentType]
            if setting.name in _SET_BY_THEORY and getattr(self, setting.name) != setting.default:
                raise ValueError(f"theory=True sets {setting.name} itself: pass only one of them")
        if self.function_class is not None:
            raise ValueError("theory=True gives the constants for features, not a function_class")

    def _fitted_learner(self, stream: Ints) -> Any:
        if self.needs_widths:
            raise ValueError(
                f"{type(self).__name__} takes no function_class: it needs the width ‖φ‖ in the "
                "norm of Σ⁻¹, which only linear features have. Use LSVIPHE, RLSVI or LSVI."
            )
        from ..function_classes.fitted import fitted_learner

        return fitted_learner(self, stream)
