"""Optimism in the face of uncertainty for LQR (Abbasi-Yadkori and Szepesvári, 2011)."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Floats, layer_at
from ...core.compiled import compact_kernel, compiled
from ...core.linalg import forward_substitute
from ...core.matrices import accumulate, assign, clear, inner, multiply
from .agent import ConfidenceRadius, LQRAgent
from .control import ModelChoice, Planner


@compiled
class CheapestModel(NamedTuple):
    """Searches the ellipsoid ‖U‖ ≤ β for the model with the least optimal cost J.

    J is not convex, so the search is local: Frank-Wolfe steps from Θ̂. Each heads for the point of
    the ellipsoid that lies farthest against ∇J. A step that does not lower J is halved.
    """

    radius: ConfidenceRadius
    iterations: int
    best: Floats  # (layers, n, d), the offsets with the least J so far
    target: Floats  # (layers, n, d)
    # Scratch.
    moment: Floats  # (n, n)
    joint: Floats  # (d, d)
    first: Floats  # (n, d)
    second: Floats  # (n, d)

    @compact_kernel
    def choose(self, planner: Planner, first_step: int, key: int) -> None:
        if not planner.solve_estimate(0):
            return
        offsets, stride, improved = planner.offsets, 1.0, True
        least = planner.policy.expected_cost(planner.start_moment)
        for _ in range(self.iterations):
            if improved:
                _assign_layers(offsets, self.best)
                self._aim(planner)
            for layer in range(len(offsets)):
                clear(offsets[layer])
                accumulate(1 - stride, self.best[layer], offsets[layer])
                accumulate(stride, self.target[layer], offsets[layer])
            is_finite = planner.solve(0)
            cost = planner.policy.expected_cost(planner.start_moment)
            improved = is_finite and cost < least
            if improved:
                least = cost
            else:
                stride /= 2
        if not improved:
            _assign_layers(self.best, offsets)
            planner.solve(first_step)

    def input_noise(self, episodes: float) -> float:
        return 0.0

    @compact_kernel
    def _aim(self, planner: Planner) -> None:
        """∂J/∂Θ is twice the sum over steps of P'ΘE[zzᵀ], and ∂J/∂U = √Wᵀ (∂J/∂Θ) L⁻ᵀ."""
        model, policy, estimate = planner.model, planner.policy, planner.estimate
        for target in self.target:
            clear(target)
        assign(planner.start_moment, self.moment)
        for step in range(len(policy.gains)):
            layer = layer_at(self.target, step)
            policy.propagate(model, step, self.moment, self.joint)
            multiply(policy.quadratic[step + 1], model.theta[layer], self.first)
            multiply(self.first, self.joint, self.second)
            accumulate(1.0, self.second, self.target[layer])
        for layer, target in enumerate(self.target):
            multiply(estimate.noise_root[layer].T, target, self.first)
            clear(target)
            if planner.is_ready(layer):
                for row in self.first:
                    forward_substitute(estimate.design[layer], row)
                length = math.sqrt(inner(self.first, self.first))
                if 0 < length < math.inf:
                    accumulate(-self.radius.of(estimate, layer) / length, self.first, target)


@compact_kernel
def _assign_layers(source: Floats, target: Floats) -> None:
    for layer in range(len(target)):
        assign(source[layer], target[layer])


class LQROFU(LQRAgent):
    """Plays the optimal policy of the cheapest model that the data still allow.

    Args:
        scale: The ellipsoid's radius, where 1 is the size of a typical error, √(n(n + m)).
        iterations: Steps of the search. Each solves one Riccati recursion.
        theory: Whether to use the proof's radius instead.
    """

    scale: float = 0.5
    iterations: int = 3
    theory: bool = False

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.125, 0.25, 0.5, 1.0, 2.0, 4.0)}

    def choice(self, layers: int, n: int, d: int) -> ModelChoice:
        scale = checks.number("scale", self.scale, 0) * math.sqrt(n * d)
        return CheapestModel(
            ConfidenceRadius(scale, checks.flag("theory", self.theory)),
            checks.integer("iterations", self.iterations),
            best=np.zeros((layers, n, d)),
            target=np.zeros((layers, n, d)),
            moment=np.zeros((n, n)),
            joint=np.zeros((d, d)),
            first=np.zeros((n, d)),
            second=np.zeros((n, d)),
        )
