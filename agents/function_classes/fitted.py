"""Builds the learner of a least-squares agent that was given a function class."""

from typing import TYPE_CHECKING

from ...core.arrays import Ints
from ..least_squares.features import pools
from .backward import BackwardLearner
from .inputs import new_inputs
from .learner import FittedLearner
from .regressors import Regressors
from .settings import MLP, checked_function_class
from .sweeping import SweepingLearner

if TYPE_CHECKING:
    from ..least_squares.agent import LeastSquaresAgent

# A backward pass costs H × M fits an episode.
_LONGEST_BACKWARD_PASS = 50
_DEFAULT_SWEEPS = 4


def fitted_learner(agent: "LeastSquaresAgent", stream: Ints) -> FittedLearner:
    """A learner that has seen nothing."""
    problem, rule, tuning = agent.problem, agent.rule(), agent.tuning()
    settings = checked_function_class(agent.function_class)
    features = problem.feature_map if agent.features is None else agent.feature_map
    pool = pools(problem, features, agent.pool)
    members = max(rule.samples(), 1)
    if not rule.samples():
        tuning = tuning._replace(relative_scale=0.0, noise_weight=0.0)

    if isinstance(settings, MLP):
        from .networks import Networks

        inputs = new_inputs(problem, not pool, features)
        prior_scale = settings.prior_scale if rule.samples() else 0.0
        ensemble = Networks(settings, inputs, members, prior_scale, int(stream[0]))
        return SweepingLearner(
            problem, inputs, tuning, stream, ensemble, agent.discount, settings.lookahead
        )

    sweeps = settings.sweeps
    if sweeps is None:
        sweeps = 0 if problem.horizon <= _LONGEST_BACKWARD_PASS else _DEFAULT_SWEEPS
    inputs = new_inputs(problem, sweeps > 0 and not pool, features)
    if sweeps:
        ensemble = Regressors(settings.estimator, inputs, members, sweeps)
        return SweepingLearner(
            problem, inputs, tuning, stream, ensemble, agent.discount, settings.lookahead
        )
    if settings.lookahead not in (None, 1):
        raise ValueError("lookahead needs sweeps: the backward pass looks one step ahead")
    return BackwardLearner(problem, inputs, tuning, stream, settings.estimator, rule, pool)
