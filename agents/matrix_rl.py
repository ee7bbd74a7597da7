"""MatrixRL (Yang and Wang, 2019): optimism about the core matrix of a low-rank model."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..core import checks
from ..core.arrays import Floats, Ints, Point, copy, layer_at
from ..core.compiled import compiled, large_kernel
from ..core.linalg import add_scaled, cholesky_solve, cholesky_update, dot, log_determinant
from ..core.random import best_index
from .base import DELTA, Agent
from .bounds import Bounds


@compiled
class CoreRadius(NamedTuple):
    """β = span·(fixed + spread·ι) + noise·ι, where ι is 1 unless it is the proof's."""

    fixed: float  # in units of the range of returns
    spread: float
    noise_weight: float
    theory: bool
    confidence: float  # 2·log(regressions / δ) - d·log λ

    def beta(self, factor: Floats, bounds: Bounds, step: int) -> float:
        iota = math.sqrt(log_determinant(factor) + self.confidence) if self.theory else 1.0
        own_noise = self.noise_weight * bounds.reward_noise[step]
        return bounds.span() * (self.fixed + self.spread * iota) + own_noise * iota


@compiled
class CoreMatrixLearner(NamedTuple):
    """One layer for each step, or one for all. A pair is `state * A + action`."""

    phi: Floats  # (layers, d, pairs), so that sums run along all pairs at once
    psi: Floats  # (layers, S, d')
    dual: Floats  # (layers, S, d'), K⁻¹ψ(s) with K = Σ ψ(s)ψ(s)ᵀ
    factor: Floats  # (layers, d, d), of A = λI + Σ φφᵀ
    moments: Floats  # (layers, d, d'), Σ φ·(K⁻¹ψ(s'))ᵀ, so that the core matrix is A⁻¹·moments
    reward_moments: Floats  # (layers, d), Σ φ·r
    radius: CoreRadius
    bounds: Bounds
    q: Floats  # (H, pairs)
    widths: Floats  # (pairs,), ‖φ‖ in the norm of A⁻¹
    whitened: Floats  # (d, pairs), scratch
    weights: Floats  # (d,), scratch
    future: Floats  # (d',), Σ ψ(s)·V(s)
    stream: Ints

    @large_kernel
    def plan(self) -> None:
        horizon = len(self.q)
        for step in range(horizon - 1, -1, -1):
            layer = layer_at(self.phi, step)
            if layer == step or step == horizon - 1:
                self.measure_widths(layer)
            self.sum_future(layer, step + 1)
            # θ + M·Σ ψ(s)V(s), with one solve for both.
            for i in range(len(self.weights)):
                moved = dot(self.moments[layer, i], self.future)
                self.weights[i] = self.reward_moments[layer, i] + moved
            cholesky_solve(self.factor[layer], self.weights)
            q, beta = self.q[step], self.radius.beta(self.factor[layer], self.bounds, step)
            for pair in range(len(q)):
                q[pair] = beta * self.widths[pair]
            for i in range(len(self.weights)):
                add_scaled(self.weights[i], self.phi[layer, i], q)

    def measure_widths(self, layer: int) -> None:
        factor, widths = self.factor[layer], self.widths
        widths.fill(0.0)
        for i in range(len(factor)):
            row = self.whitened[i]
            copy(self.phi[layer, i], row)
            for j in range(i):
                add_scaled(-factor[i, j], self.whitened[j], row)
            shrink = 1 / factor[i, i]
            for pair in range(len(row)):
                row[pair] *= shrink
                widths[pair] += row[pair] * row[pair]
        for pair in range(len(widths)):
            widths[pair] = math.sqrt(widths[pair])

    def sum_future(self, layer: int, next_step: int) -> None:
        self.future.fill(0.0)
        if next_step < len(self.q):
            floor, ceiling = self.bounds.floor(next_step), self.bounds.ceiling(next_step)
            q, n_actions = self.q[next_step], self.n_actions()
            for state in range(self.psi.shape[1]):
                value = floor
                for action in range(n_actions):
                    value = max(value, q[state * n_actions + action])
                add_scaled(min(value, ceiling), self.psi[layer, state], self.future)

    def n_actions(self) -> int:
        return self.q.shape[1] // self.psi.shape[1]

    def act(self, step: int, state: Point, action: Point) -> None:
        first = state[0] * self.n_actions()
        action[0] = best_index(self.q[step, first : first + self.n_actions()], self.stream)

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        layer, phi = layer_at(self.phi, step), self.weights
        for i in range(len(phi)):
            phi[i] = self.phi[layer, i, state[0] * self.n_actions() + action[0]]
            self.reward_moments[layer, i] += phi[i] * reward
            if not ended:
                add_scaled(phi[i], self.dual[layer, next_state[0]], self.moments[layer, i])
        cholesky_update(self.factor[layer], phi)
        return False


class MatrixRL(Agent):
    """Learns M in p(s' | s, a) = φ(s, a)ᵀ M ψ(s'), and plans optimistically in that model.

    It knows more than other learners: it is given ψ, the features of the next state, and adds
    a constant to them. M and the rewards' weights θ start at zero, and are fitted by ridge
    regression on what it sees:

        M = A⁻¹ Σ φ ψ(s')ᵀ K⁻¹,   θ = A⁻¹ Σ φ r,   A = λI + Σ φφᵀ,   K = Σ_s ψ(s)ψ(s)ᵀ
        Q = φᵀθ + φᵀ M Σ_s ψ(s)V(s) + β‖φ‖, in the norm of A⁻¹;   V = max Q, clipped to its range

    Args:
        scale: β as a share of the range of returns.
        regularization: The ridge λ.
        theory: Replace `scale` by a β that keeps Q above Q* with probability 1 - `delta`.
        delta: The chance that this fails.
    """

    scale: float = 0.03
    regularization: float = 0.01
    theory: bool = False
    delta: float = DELTA

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)}

    def build(self, stream: Ints) -> Any:
        problem = self.problem
        ridge = checks.positive("regularization", self.regularization)
        layers = 1 if problem.stationary else problem.horizon
        given = self.true_model().psi[:layers]
        pairs, rank = problem.n_states * problem.n_actions, problem.features(0, 0, 0).size
        checks.memory(
            f"MatrixRL on {problem.n_states:,} states",
            8 * ((layers + 2) * pairs * rank + 5 * given.size + problem.horizon * pairs),
        )
        psi, dual = _with_constant_and_dual(given)
        phi = np.empty((layers, rank, pairs))
        states, actions = np.divmod(np.arange(pairs), problem.n_actions)
        for step in range(layers):
            phi[step] = problem.features(step, states, actions).T
        return CoreMatrixLearner(
            phi=phi,
            psi=psi,
            dual=dual,
            factor=np.tile(math.sqrt(ridge) * np.eye(rank), (layers, 1, 1)),
            moments=np.zeros((layers, rank, psi.shape[2])),
            reward_moments=np.zeros((layers, rank)),
            radius=self._radius(psi, dual, rank, ridge),
            bounds=self.bounds,
            q=np.zeros((problem.horizon, pairs)),
            widths=np.zeros(pairs),
            whitened=np.zeros((rank, pairs)),
            weights=np.zeros(rank),
            future=np.zeros(psi.shape[2]),
            stream=stream,
        )

    def _radius(self, psi: Floats, dual: Floats, rank: int, ridge: float) -> CoreRadius:
        scale = checks.number("scale", self.scale, 0)
        delta = checks.chance("delta", self.delta)
        if not checks.flag("theory", self.theory):
            return CoreRadius(scale, 0.0, 1.0, False, 0.0)
        # The self-normalised bound, for each column of M and for θ. A column's noise is half the
        # range of its target, and it reaches Q through Σ ψ(s)V(s).
        spread = (np.ptp(dual, axis=1) / 2 * np.abs(psi).sum(axis=1)).sum(axis=1).max()
        regressions = len(psi) * (psi.shape[2] + 1)
        confidence = 2 * math.log(regressions / delta) - rank * math.log(ridge)
        return CoreRadius(2 * math.sqrt(ridge * rank), float(spread), 1.0, True, confidence)

    @property
    def core_matrix(self) -> Floats:
        """The estimate of M, with shape (1 or H, d, d'). The last column is the constant's."""
        return self._fit(self.learner.moments)

    @property
    def reward_weights(self) -> Floats:
        """The estimate of θ, with shape (1 or H, d)."""
        return self._fit(self.learner.reward_moments[..., None])[..., 0]

    def _fit(self, moments: Floats) -> Floats:
        factor = self.learner.factor
        return np.linalg.solve(factor.swapaxes(1, 2), np.linalg.solve(factor, moments))

    def exploiter(self) -> Any:
        learner = self.learner
        no_bonus = CoreRadius(0.0, 0.0, 0.0, False, 0.0)
        return learner._replace(radius=no_bonus, q=learner.q.copy(), stream=learner.stream.copy())


def _with_constant_and_dual(given: Floats) -> tuple[Floats, Floats]:
    """ψ with a constant feature, and K⁻¹ψ.

    With the constant, the estimate's noise follows the spread of V and not its far larger mean.
    """
    psi = np.pad(given, ((0, 0), (0, 0), (0, 1)), constant_values=1 / given.shape[1])
    lengths = np.abs(psi).max(axis=1, keepdims=True)
    lengths[lengths == 0] = 1
    dual = np.linalg.pinv(psi / lengths, rtol=1e-9).swapaxes(1, 2) / lengths
    return np.ascontiguousarray(psi), np.ascontiguousarray(dual)
