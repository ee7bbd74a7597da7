"""A linear MDP on a box of states, with values in closed form."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box

from ...core import checks, encodings
from ...core.arrays import Floats, read_only
from ...core.binding import bind
from ...core.problem import Problem
from ..model import Model
from ..oracle import Oracle
from .knots import KnotDynamics, KnotFeatures, KnotValues, cell_means
from .low_rank import LowRank

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

KNOTS_PER_FACTOR = 2


class ContinuousLowRank(Model):
    """A linear MDP whose states fill the unit cube, so that none is ever seen twice.

    A state's phase is the sum of its coordinates modulo 1; in one dimension that is the state.
    2d knots divide the phases into equal cells. φ is linear in the phase between knots, and each
    coordinate of ψ is a density that is constant on every cell. Their numbers are those of
    `LowRank-v0` with one state for each knot. Q* is then piecewise linear and V* integrates in
    closed form, so the values are exact in any dimension.

    **Actions.** `n_actions` of them, with no meaning beyond their features.

    **Rewards.** φ·θ, in [0, 1] and without noise.

    **Start and end.** An episode starts at a phase below 1/d, and lasts `horizon` steps.

    Args:
        state_dim: The dimension of the cube.
        n_actions: A.
        rank: d.
        horizon: H.
        misspecification: ε, applied at the knots as in `LowRank-v0`, and linearly between them.
        instance: Picks the factors and the misspecification.
        stationary: Whether the factors are the same at every step.

    Attributes:
        knots: The finite model. Its `phi` holds φ at the knots, and its `psi` each cell's mass.
    """

    def __init__(
        self,
        state_dim: int = 1,
        n_actions: int = 5,
        rank: int = 10,
        horizon: int = 10,
        misspecification: float = 0.0,
        instance: int = 0,
        stationary: bool = True,
    ) -> None:
        state_dim = checks.integer("state_dim", state_dim, 1, 100_000)
        self.n_knots = KNOTS_PER_FACTOR * checks.integer("rank", rank)
        self.knots = LowRank(
            self.n_knots, n_actions, rank, horizon, misspecification, instance, stationary
        )
        finite = self.knots.problem
        self.dynamics = KnotDynamics(self.knots.sampler, self.n_knots)
        self.problem = Problem(
            encoding=encodings.with_step(Box(0.0, 1.0, (state_dim,), np.float64), finite.horizon),
            action_space=finite.action_space,
            horizon=finite.horizon,
            reward_range=finite.reward_range,
            return_range=finite.return_range,
            stationary=finite.stationary,
            feature_map=KnotFeatures(self.knots.rank, self.knots.sampler.phi),
        )

    @property
    def theta(self) -> Floats:
        """The weights of the rewards, as a read-only view of shape (H, d)."""
        return self.knots.theta

    def density(self, step: Any, next_state: Any) -> Floats:
        """ψ, along a new last axis: φ(s, a)·ψ(s') is the linear model's density of s'."""
        steps = checks.indices("step", step, self.horizon)
        shape, (steps, states) = self.problem.rows(steps, next_state)
        cells = (states.sum(axis=1) % 1 * self.n_knots).astype(np.intp) % self.n_knots
        return self.n_knots * self.knots.psi[steps[:, 0], cells].reshape(*shape, self.knots.rank)

    def solve(self) -> "KnotOracle":
        """Backward induction on the knots, with the exact mean of V* over each cell."""
        shape = (self.horizon + 1, self.n_knots, self.problem.n_actions)
        checks.memory(f"The optimal values with horizon={self.horizon:,}", 8 * math.prod(shape))
        action_values, means = np.zeros(shape), np.zeros(self.n_knots)
        weights = np.zeros(self.theta.shape)
        average = bind(cell_means, later=[action_values[0], means])
        for step in reversed(range(self.horizon)):
            weights[step] = self.knots.linear_weights(step, means)
            action_values[step] = self.knots.backup(step, means)
            average(action_values[step], means)
        return KnotOracle(self, KnotValues(action_values), weights)

    def painter(self) -> "Painter":
        from .phase_picture import PhasePainter

        return PhasePainter(self)


class KnotOracle(Oracle):
    """Optimal values in closed form.

    Attributes:
        weights: w with shape (H, d), such that Q*(h, s, a) = φ(h, s, a)·w[h]. With
            misspecification ε that holds to within ε·(1 + max V* - min V*) of the next step.
    """

    def __init__(self, model: ContinuousLowRank, solution: KnotValues, weights: Floats) -> None:
        super().__init__(model, solution)
        self.weights = read_only(weights)
