"""What sets the least-squares agents apart, and the settings that every regression reads."""

import math
from typing import NamedTuple, Protocol

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled, kernel
from ...core.random import below, best_index, next_key, uniform
from ..bounds import Bounds


class Rule(Protocol):
    """A `@compiled` tuple that turns a regression's answer into the Q that the agent plans with."""

    def samples(self) -> int:
        """How many fits are drawn from N(θ, σ²Σ⁻¹); 0 for the plain fit θ."""
        ...

    def q(self, fit: float, width: float, scale: float, ceiling: float) -> float:
        """Q(s, a).

        Args:
            fit: The largest of the drawn fits at (s, a), or the plain fit.
            width: ‖φ(s, a)‖ in the norm of Σ⁻¹.
            scale: The bonus's multiplier β, or the noise's σ.
            ceiling: The most that can be earned from this step.
        """
        ...

    def v(self, best_q: float, ceiling: float) -> float:
        """V(s), from the largest Q(s, ·)."""
        ...


@compiled
class Tuning(NamedTuple):
    """The numbers of a least-squares agent."""

    regularization: float  # λ
    relative_scale: float  # in units of the range of returns
    noise_weight: float  # in units of the reward's own noise
    epsilon: float
    bounds: Bounds
    discount: float  # used in planning only
    clips: bool

    def scale(self, step: int) -> float:
        """β or σ at this step."""
        own_noise = self.noise_weight * self.bounds.reward_noise[step]
        return self.scale_without_noise() + own_noise

    def scale_without_noise(self) -> float:
        """β or σ where rewards have no noise."""
        return self.relative_scale * self.bounds.span()

    def limits(self, step: int) -> tuple[float, float]:
        """What V at this step is clipped to before it enters a target."""
        if self.clips:
            return self.bounds.floor(step), self.bounds.ceiling(step)
        return -math.inf, math.inf


@kernel
def choose(q: Floats, epsilon: float, stream: Ints) -> int:
    """A best action, or with probability ε a uniform one."""
    action = best_index(q, stream)
    if epsilon > 0:
        key = next_key(stream)
        if uniform(key, 0) < epsilon:
            action = below(key, 1, len(q))
    return action


@compiled
class Greedy(NamedTuple):
    """Q = φᵀθ."""

    def samples(self) -> int:
        return 0

    def q(self, fit: float, width: float, scale: float, ceiling: float) -> float:
        return fit

    def v(self, best_q: float, ceiling: float) -> float:
        return best_q
