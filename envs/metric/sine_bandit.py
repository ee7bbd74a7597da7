"""The product of two sines, from Munos's lectures on optimistic optimisation."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Point
from ...core.compiled import compiled, kernel
from ...core.random import normal
from ..model import Model
from ..oracle import Oracle
from .box import box_problem, clipped

if TYPE_CHECKING:
    from ..rendering.canvas import Painter


@kernel
def mean_reward(arm: float) -> float:
    """f, which also equals 1/2 + (cos 14x - cos 40x) / 4."""
    return (math.sin(13 * arm) * math.sin(27 * arm) + 1) / 2


@compiled
class NoisySine(NamedTuple):
    """The dynamics."""

    deviation: float

    def start(self, noise: int, state: Point) -> None:
        state[0] = 0.0

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        next_state[0] = 0.0
        return mean_reward(clipped(action[0])) + self.deviation * normal(noise, 0), False


@compiled
class SinePeak(NamedTuple):
    """The solution."""

    best_arm: float

    def v(self, step: int, state: Point) -> float:
        return mean_reward(self.best_arm)

    def q(self, step: int, state: Point, action: Point) -> float:
        return mean_reward(clipped(action[0]))

    def gap(self, step: int, state: Point, action: Point) -> float:
        return max(self.v(step, state) - self.q(step, state, action), 0.0)

    def choose(self, step: int, state: Point, action: Point) -> None:
        action[0] = self.best_arm


class SineBandit(Model):
    """A bandit with a continuum of arms and many peaks.

    **Actions.** The arm x in [0, 1].

    **Rewards.** `(sin 13x · sin 27x + 1) / 2`, plus Gaussian noise. The best arm is near 0.8675,
    and its mean near 0.9756.

    **Start and end.** The state is always 0, and an episode is one pull.

    Args:
        noise: The noise's standard deviation.
    """

    def __init__(self, noise: float = 0.1) -> None:
        self.noise = checks.number("noise", noise, 0, 1e100)
        self.dynamics = NoisySine(self.noise)
        self.problem = box_problem(1, (14 + 40) / 4, reward_noise=np.array([self.noise]))

    def solve(self) -> Oracle:
        """Newton's method on f′, from the best point of a grid."""
        arm = max(np.linspace(0, 1, 1001).tolist(), key=mean_reward)
        for _ in range(6):
            slope = 40 * math.sin(40 * arm) - 14 * math.sin(14 * arm)
            arm -= slope / (40**2 * math.cos(40 * arm) - 14**2 * math.cos(14 * arm))
        return Oracle(self, SinePeak(arm))

    def painter(self) -> "Painter":
        from .sine_picture import SinePainter

        return SinePainter(self)
