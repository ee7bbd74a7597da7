"""UCBVI (Azar, Osband and Munos, 2017)."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Floats
from ...core.compiled import compiled, large_kernel
from ..base import DELTA
from ..net import Net
from .agent import CountedAgent, write_means
from .planning import Evidence, ModelRule, StepModel


@compiled
class CountBonus(NamedTuple):
    """Q = r̂ + P̂V + b, and infinite for an untried action.

    After n visits, with H the range of returns and σ the known noise of rewards,
    b = (root_weight · H + noise_weight · σ + spread_weight · spread) / √n + linear_weight · H / n.
    The spread is the observed standard deviation of r plus that of V(s').
    """

    root_weight: float
    linear_weight: float
    spread_weight: float
    noise_weight: float
    # Scratch.
    squares: Floats  # (S,)
    second_moments: Floats  # (pairs,)

    def write(self, evidence: Evidence, layer: int, key: int, model: StepModel) -> int:
        edges = write_means(evidence, layer, math.inf, model)
        span, visits = evidence.bounds.span(), evidence.counts.visits[layer]
        by_root = self.root_weight * span + self.noise_weight * evidence.reward_noise[layer]
        for pair in range(len(visits)):
            inverse = 1 / max(visits[pair], 1.0)
            spread = self.spread_weight * math.sqrt(evidence.reward_scatter[layer, pair] * inverse)
            model.rewards[pair] += (by_root + spread) * math.sqrt(inverse)
            model.rewards[pair] += self.linear_weight * span * inverse
        return edges

    def adjust(
        self, evidence: Evidence, layer: int, model: StepModel, edges: int, v: Floats, q: Floats
    ) -> None:
        if self.spread_weight:
            self._add_spread(evidence.counts.visits[layer], model, edges, v, q)

    @large_kernel
    def _add_spread(
        self, visits: Floats, model: StepModel, edges: int, v: Floats, q: Floats
    ) -> None:
        for state in range(len(v)):
            self.squares[state] = v[state] * v[state]
        for pair in range(len(q)):
            self.second_moments[pair] = 0.0
        model.add_expectation(edges, self.squares, self.second_moments)
        for pair in range(len(q)):
            mean = q[pair] - model.rewards[pair] if visits[pair] else 0.0
            variance = max(self.second_moments[pair] - mean * mean, 0.0)
            q[pair] += self.spread_weight * math.sqrt(variance / max(visits[pair], 1.0))


class UCBVI(CountedAgent):
    """Solves the observed model, with a bonus on each reward that shrinks with its visits.

    Args:
        bonus: `"hoeffding"` is `scale · u / √n` after n visits, where u is the range of returns
            divided by the horizon. `"bernstein"` is `scale · (u / n + spread / √n)`, with the
            observed standard deviations of rewards and next values.
        scale: The bonus's multiplier.
        theory: Whether to use the proof's constants instead of `scale`.
    """

    bonus: str = "hoeffding"
    scale: float = 1.0
    theory: bool = False

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)}

    def rule(self, net: Net) -> ModelRule:
        pairs = net.n_states * net.n_actions
        return CountBonus(*self._weights(pairs), np.zeros(net.n_states), np.zeros(pairs))

    def _weights(self, pairs: int) -> tuple[float, float, float, float]:
        is_bernstein = checks.choice("bonus", self.bonus, ("hoeffding", "bernstein")) == "bernstein"
        scale = checks.number("scale", self.scale, 0)
        if not checks.flag("theory", self.theory):
            per_step = scale / self.problem.horizon
            return (0.0, per_step, scale, 1.0) if is_bernstein else (per_step, 0.0, 0.0, 1.0)
        log = math.log(5 * pairs * self.episodes * self.problem.horizon / DELTA)
        if is_bernstein:
            return math.sqrt(8), 14 * log / 3, math.sqrt(8 * log), math.sqrt(2 * log)
        return 7 * log, 0.0, 0.0, math.sqrt(2 * log)
