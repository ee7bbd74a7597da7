"""LQR's optimal values, and the value of any linear policy."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Point, read_only
from ...core.binding import call
from ...core.compiled import compiled
from ...core.episodes import LARGEST_REWARD
from ...core.matrices import quadratic_form, transform
from ...core.riccati import LinearSystem, Riccati, new_riccati
from ..oracle import Oracle
from . import parsing

if TYPE_CHECKING:
    from .lqr import LQR


@compiled
class QuadraticValues(NamedTuple):
    """The arrays of a solved `Riccati`."""

    quadratic: Floats
    constant: Floats
    gains: Floats
    curvature: Floats
    best_action: Floats  # scratch

    def v(self, step: int, state: Point) -> float:
        if step == len(self.gains):  # the last reward has paid the terminal cost
            return 0.0
        return 0.0 - quadratic_form(self.quadratic[step], state) - self.constant[step]

    def q(self, step: int, state: Point, action: Point) -> float:
        return self.v(step, state) - self._excess(step, state, action)

    def gap(self, step: int, state: Point, action: Point) -> float:
        excess = self._excess(step, state, action)
        return excess if excess < LARGEST_REWARD else LARGEST_REWARD

    def choose(self, step: int, state: Point, action: Point) -> None:
        transform(self.gains[step], state, action)

    def _excess(self, step: int, state: Point, action: Point) -> float:
        """(a - a*)ᵀ(R + BᵀPB)(a - a*), as a sum of squares."""
        best, factor, total = self.best_action, self.curvature[step], 0.0
        self.choose(step, state, best)
        for j in range(len(best)):
            entry = 0.0
            for i in range(j, len(best)):
                entry += factor[i, j] * (action[i] - best[i])
            total += entry * entry
        return total


def solved(system: LinearSystem, horizon: int) -> Riccati:
    """The optimal policy of a known system."""
    _, n, d = system.theta.shape
    riccati = new_riccati(horizon, n, d - n)
    if not call(Riccati.solve, riccati, system, 0):
        raise OverflowError(
            f"The optimal cost passes {LARGEST_REWARD:g}, or is too ill-conditioned to compute: "
            "B cannot steady a growing mode of A. Change the system, or shorten the horizon."
        )
    return riccati


class LQROracle(Oracle):
    """The Riccati recursion: `v(h, s) = -(s @ P[h] @ s + noise_cost[h])`.

    Attributes:
        P: Shape (H + 1, n, n). `P[H]` is the terminal cost.
        gains: Shape (H, m, n). They include the sign: the optimal action is `gains[h] @ s`.
        noise_cost: Shape (H + 1,). What the noise will cost from each step on.
    """

    model: "LQR"

    def __init__(self, model: "LQR") -> None:
        best = solved(model.system, model.horizon)
        scratch = np.zeros(model.action_dim)
        values = QuadraticValues(best.quadratic, best.constant, best.gains, best.curvature, scratch)
        super().__init__(model, values)
        self.P = read_only(best.quadratic)
        self.gains = read_only(best.gains)
        self.noise_cost = read_only(best.constant)

    def evaluate(self, policy: Any) -> float:
        """The expected return of `a = policy[h] @ s`, averaged over the start.

        Args:
            policy: A gain of shape (m, n), or one for each step. A scalar is a multiple of I.
        """
        model = self.model
        n, m = model.state_dim, model.action_dim
        gains = parsing.numbers("policy", policy)
        if gains.shape == (n,) and m == 1:
            gains = gains[None]
        elif gains.ndim == 0 and gains == 0:
            gains = np.zeros((m, n))
        riccati = new_riccati(model.horizon, n, m)
        riccati.gains[:] = parsing.layers("policy", gains, (m, n), model.horizon)
        call(Riccati.evaluate, riccati, model.system)
        if not np.isfinite(riccati.constant[0]):
            raise OverflowError(f"This policy diverges: its cost passes {LARGEST_REWARD:g}.")
        return -float(call(Riccati.expected_cost, riccati, model.start_moment))
