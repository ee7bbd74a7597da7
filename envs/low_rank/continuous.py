"""A linear MDP on a box of states, with values in closed form."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from ...core import checks, encodings
from ...core.arrays import Floats, Point, read_only
from ...core.binding import bind
from ...core.compiled import compiled, kernel
from ...core.problem import Problem
from ...core.random import uniform
from ..model import Model
from ..oracle import Oracle
from .low_rank import LowRank
from .model import FactoredDynamics

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

KNOTS_PER_FACTOR = 2
# The draws of a step's noise, after those that `FactoredDynamics` uses.
_KNOT_DRAW, _PLACE_DRAWS = 3, 4


@kernel
def locate(state: Point, n_knots: int) -> tuple[int, int, float]:
    """The knots on both sides of the state's phase, and its share of the way between them."""
    total = 0.0
    for i in range(len(state)):
        total += state[i]
    position = (total - np.floor(total)) * n_knots
    left = max(min(int(position), n_knots - 1), 0)
    return left, left + 1 if left + 1 < n_knots else 0, position - left


@compiled
class KnotFeatures(NamedTuple):
    """Features that are linear in the phase between knots."""

    dimension: int
    phi: Floats  # (1 or H, knots, A, d)

    def fill(self, step: int, state: Point, action: int, out: Floats) -> None:
        phi = self.phi[min(step, len(self.phi) - 1)]
        left, right, share = locate(state, len(phi))
        for i in range(self.dimension):
            out[i] = (1 - share) * phi[left, action, i] + share * phi[right, action, i]


@compiled
class KnotDynamics(NamedTuple):
    """Moves as one of the two nearest knots does, to anywhere in the cell that it draws."""

    knots: FactoredDynamics
    n_knots: int

    def scatter(self, cell: int, noise: int, state: Point) -> None:
        first = (cell + uniform(noise, _PLACE_DRAWS)) / self.n_knots
        for i in range(1, len(state)):
            state[i] = uniform(noise, _PLACE_DRAWS + i)
            first -= state[i]
        state[0] = first - np.floor(first)

    def start(self, noise: int, state: Point) -> None:
        self.scatter(self.knots.first_state(noise), noise, state)

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        left, right, share = locate(state, self.n_knots)
        knot = right if uniform(noise, _KNOT_DRAW) < share else left
        self.scatter(self.knots.successor(step, knot, action[0], noise), noise, next_state)
        reward = (1 - share) * self.knots.reward(step, left, action[0])
        return reward + share * self.knots.reward(step, right, action[0]), False


@compiled
class KnotValues(NamedTuple):
    """Q* at the knots, with shape (H + 1, knots, A). It is linear between them."""

    action_values: Floats

    def between(self, step: int, left: int, right: int, share: float, action: int) -> float:
        knots = self.action_values[step]
        return (1 - share) * knots[left, action] + share * knots[right, action]

    def best(self, step: int, state: Point) -> tuple[int, float]:
        left, right, share = locate(state, self.action_values.shape[1])
        chosen, largest = 0, -np.inf
        for action in range(self.action_values.shape[2]):
            value = self.between(step, left, right, share, action)
            if value > largest:
                chosen, largest = action, value
        return chosen, largest

    def v(self, step: int, state: Point) -> float:
        return self.best(step, state)[1]

    def q(self, step: int, state: Point, action: Point) -> float:
        left, right, share = locate(state, self.action_values.shape[1])
        return self.between(step, left, right, share, action[0])

    def gap(self, step: int, state: Point, action: Point) -> float:
        return self.v(step, state) - self.q(step, state, action)

    def choose(self, step: int, state: Point, action: Point) -> None:
        action[0] = self.best(step, state)[0]


@kernel
def _cell_means(action_values: Floats, means: Floats) -> None:
    """The mean of max Q over each cell: walk along the upper envelope of the actions' lines."""
    for cell in range(len(means)):
        left, right = action_values[cell], action_values[(cell + 1) % len(means)]
        top = 0
        for action in range(len(left)):
            top = action if left[action] > left[top] else top
        begin = area = 0.0
        while begin < 1:
            slope, end, overtaker = right[top] - left[top], 1.0, top
            for action in range(len(left)):
                gain = right[action] - left[action] - slope
                if gain > 0 and left[top] - left[action] < end * gain:
                    end, overtaker = (left[top] - left[action]) / gain, action
            area += (end - begin) * (left[top] + slope * (begin + end) / 2)
            begin, top = end if overtaker != top else 1.0, overtaker
        means[cell] = area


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
        average = bind(_cell_means, later=[action_values[0], means])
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
