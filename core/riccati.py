"""The finite-horizon Riccati recursion, for LQR's oracle and for the agents that estimate it.

There are n states and m actions, z = (s, a) has d = n + m entries, and a policy is a = K s. An
array's leading axis has one layer for each step, or one for all.
"""

import math
from typing import NamedTuple

import numpy as np

from . import checks
from .arrays import Floats, layer_at
from .compiled import compact_kernel, compiled
from .episodes import LARGEST_REWARD
from .linalg import cholesky, cholesky_solve
from .matrices import accumulate, assign, clear, inner, multiply

# P has reached its fixed point once a step moves it by no more than rounding does.
_SETTLED = 1e-15


@compiled
class LinearSystem(NamedTuple):
    """s' = Θz + w with w ~ N(0, W), at a cost of zᵀCz a step, and sᵀQs for the last state.

    An estimated system may be in doubt: its next state then has covariance (1 + zᵀDz) W.
    """

    theta: Floats  # (layers, n, d), [A B]
    noise: Floats  # (layers, n, n), W
    costs: Floats  # (layers, d, d), C = diag(Q, R)
    terminal: Floats  # (n, n)
    doubt: Floats  # (layers, d, d), D; no layers for a system that is known

    def is_constant(self) -> bool:
        return max(len(self.theta), len(self.noise), len(self.costs)) == 1


@compiled
class Riccati(NamedTuple):
    """A linear policy and its expected cost from each step, sᵀPs + c."""

    quadratic: Floats  # (H + 1, n, n), P
    constant: Floats  # (H + 1,), c
    gains: Floats  # (H, m, n), K
    curvature: Floats  # (H, m, m), the Cholesky factor of R + BᵀPB
    # Scratch.
    stage: Floats  # (d, d)
    lift: Floats  # (d, n), [I; K]
    closed_loop: Floats  # (n, n), A + BK
    later: Floats  # (n, n)
    narrow: Floats  # (d, n)
    wide: Floats  # (d, d)

    @compact_kernel
    def solve(self, system: LinearSystem, first_step: int) -> bool:
        """Find the optimal gains from `first_step` on.

        Returns False if P overflows. The gain of such a step is 0, and P starts again from 0.
        """
        horizon, is_finite, is_settled = len(self.gains), True, False
        assign(system.terminal, self.quadratic[horizon])
        for step in range(horizon - 1, first_step - 1, -1):
            noise_cost = self._add_noise(system, step)
            if is_settled:
                assign(self.quadratic[step + 1], self.quadratic[step])
                assign(self.gains[step + 1], self.gains[step])
                assign(self.curvature[step + 1], self.curvature[step])
                continue
            self._set_stage(system, step, noise_cost)
            if self._set_best_gain(system, step) and self._set_cost_to_go(system, step):
                is_settled = system.is_constant() and self._has_settled(step)
            else:
                is_finite = False
                self._abandon(step)
        return is_finite

    @compact_kernel
    def evaluate(self, system: LinearSystem) -> None:
        """Find P and c for the gains that are in place. Where P overflows, c is infinite."""
        assign(system.terminal, self.quadratic[len(self.gains)])
        for step in range(len(self.gains) - 1, -1, -1):
            self._set_stage(system, step, self._add_noise(system, step))
            if not self._set_cost_to_go(system, step):
                clear(self.quadratic[step])
                self.constant[step] = math.inf

    def expected_cost(self, start_moment: Floats) -> float:
        """The cost of an episode whose first state has the second moment E[ssᵀ]."""
        return inner(self.quadratic[0], start_moment) + self.constant[0]

    def propagate(self, system: LinearSystem, step: int, moment: Floats, joint: Floats) -> None:
        """Turn this step's E[ssᵀ] into the next one's, and write this step's E[zzᵀ] to `joint`."""
        theta = system.theta[layer_at(system.theta, step)]
        noise = system.noise[layer_at(system.noise, step)]
        self._set_lift(step)
        multiply(self.lift, moment, self.narrow)
        multiply(self.lift, self.narrow.T, joint)
        multiply(joint, theta.T, self.narrow)
        multiply(theta, self.narrow, moment)
        accumulate(1.0, noise, moment)
        if len(system.doubt):
            accumulate(inner(system.doubt[layer_at(system.doubt, step)], joint), noise, moment)

    def _add_noise(self, system: LinearSystem, step: int) -> float:
        noise_cost = inner(self.quadratic[step + 1], system.noise[layer_at(system.noise, step)])
        self.constant[step] = self.constant[step + 1] + noise_cost
        return noise_cost

    def _set_stage(self, system: LinearSystem, step: int, noise_cost: float) -> None:
        assign(system.costs[layer_at(system.costs, step)], self.stage)
        if len(system.doubt):
            accumulate(noise_cost, system.doubt[layer_at(system.doubt, step)], self.stage)

    def _set_lift(self, step: int) -> None:
        assign(self.gains[step], self.lift[len(self.closed_loop) :])

    def _set_best_gain(self, system: LinearSystem, step: int) -> bool:
        """K = -(R + BᵀPB)⁻¹BᵀPA."""
        theta = system.theta[layer_at(system.theta, step)]
        gain, curvature = self.gains[step], self.curvature[step]
        m, n = gain.shape
        weighted, rows = self.narrow[:m], self.wide[:m]
        multiply(theta[:, n:].T, self.quadratic[step + 1], weighted)
        multiply(weighted, theta, rows)
        accumulate(1.0, self.stage[n:], rows)
        assign(rows[:, n:], curvature)
        if not cholesky(curvature, curvature):
            return False
        column = self.wide[m, :m]
        for j in range(n):
            for i in range(m):
                column[i] = -rows[i, j]
            cholesky_solve(curvature, column)
            for i in range(m):
                gain[i, j] = column[i]
        return True

    @compact_kernel
    def _set_cost_to_go(self, system: LinearSystem, step: int) -> bool:
        """P = Q + KᵀRK + (A + BK)ᵀP'(A + BK): a sum of squares, in which nothing cancels."""
        lift, closed_loop, quadratic = self.lift, self.closed_loop, self.quadratic[step]
        n = len(closed_loop)
        self._set_lift(step)
        multiply(system.theta[layer_at(system.theta, step)], lift, closed_loop)
        multiply(self.stage, lift, self.narrow)
        multiply(lift.T, self.narrow, quadratic)
        multiply(self.quadratic[step + 1], closed_loop, self.narrow[:n])
        multiply(closed_loop.T, self.narrow[:n], self.later)
        for i in range(n):
            for j in range(i + 1):
                total = quadratic[i, j] + self.later[i, j]
                if not abs(total) < LARGEST_REWARD:
                    return False
                quadratic[i, j] = quadratic[j, i] = total
        return True

    def _has_settled(self, step: int) -> bool:
        new, old = self.quadratic[step], self.quadratic[step + 1]
        for i in range(len(new)):
            for j in range(i + 1):
                if not abs(new[i, j] - old[i, j]) <= _SETTLED * math.sqrt(new[i, i] * new[j, j]):
                    return False
        return True

    def _abandon(self, step: int) -> None:
        clear(self.quadratic[step])
        clear(self.gains[step])
        clear(self.curvature[step])


def new_riccati(horizon: int, n: int, m: int) -> Riccati:
    """Room for a policy, with zero gains."""
    checks.memory(
        f"The Riccati recursion for {n:,} states, {m:,} actions and horizon={horizon:,}",
        8 * horizon * (n * n + m * n + m * m),
    )
    d = n + m
    return Riccati(
        quadratic=np.zeros((horizon + 1, n, n)),
        constant=np.zeros(horizon + 1),
        gains=np.zeros((horizon, m, n)),
        curvature=np.zeros((horizon, m, m)),
        stage=np.zeros((d, d)),
        lift=np.eye(d, n),
        closed_loop=np.zeros((n, n)),
        later=np.zeros((n, n)),
        narrow=np.zeros((d, n)),
        wide=np.zeros((d, d)),
    )


def joint_costs(state_cost: Floats, action_cost: Floats) -> Floats:
    """C = diag(Q, R) from layers of Q and of R."""
    layers, n = max(len(state_cost), len(action_cost)), state_cost.shape[1]
    d = n + action_cost.shape[1]
    costs = np.zeros((layers, d, d))
    costs[:, :n, :n], costs[:, n:, n:] = state_cost, action_cost
    return costs


def fewest_layers(matrices: Floats) -> Floats:
    """The matrices of all steps, as one layer if they are the same."""
    is_constant = matrices.strides[0] == 0 or (matrices == matrices[0]).all()
    return np.array(matrices[:1] if is_constant else matrices, order="C")
