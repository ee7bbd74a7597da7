"""Oil discovery (Sinclair, Banerjee and Yu, 2019)."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Point
from ...core.compiled import compiled
from ..model import Model
from ..oracle import Oracle
from .box import box_problem, clipped

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

PUBLISHED_WELL = 0.7 + math.pi / 60


@compiled
class OilField(NamedTuple):
    """The dynamics, and their solution.

    Travel costs the same whenever it is done, so the best plan moves once, at once, and stays. The
    floor at zero cannot help: a floored step loses 1, which would pay for the trip to the well.
    """

    is_laplace: bool
    sharpness: float
    well: float
    horizon: int

    def survey(self, place: float) -> float:
        distance = abs(place - self.well)
        if self.is_laplace:
            return math.exp(-self.sharpness * distance)
        return 1 - self.sharpness * distance * distance

    def reward(self, place: float, target: float) -> float:
        return max(0.0, self.survey(target) - abs(place - target))

    def start(self, noise: int, state: Point) -> None:
        state[0] = 0.0

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        next_state[0] = clipped(action[0])
        return self.reward(state[0], next_state[0]), False

    def settle(self, step: int, place: float) -> tuple[float, float]:
        """The best place to stay for the remaining steps, and what that earns."""
        steps_left, offset = self.horizon - step, place - self.well
        if self.is_laplace:  # convex on each side of the well: go all the way, or stay
            going, staying = steps_left - abs(offset), steps_left * self.survey(place)
            return (self.well, going) if going >= staying else (place, staying)
        reach = 0.5 / (steps_left * self.sharpness)  # where a further move just pays for itself
        target = place if abs(offset) <= reach else self.well + math.copysign(reach, offset)
        return target, steps_left * self.survey(target) - abs(place - target)

    def v(self, step: int, state: Point) -> float:
        return self.settle(step, state[0])[1]

    def q(self, step: int, state: Point, action: Point) -> float:
        target = clipped(action[0])
        later = self.settle(step + 1, target)[1] if step + 1 < self.horizon else 0.0
        return self.reward(state[0], target) + later

    def gap(self, step: int, state: Point, action: Point) -> float:
        target, value = self.settle(step, state[0])
        if clipped(action[0]) == target:
            return 0.0
        return max(value - self.q(step, state, action), 0.0)

    def choose(self, step: int, state: Point, action: Point) -> None:
        action[0] = self.settle(step, state[0])[0]


class Oil(Model):
    """A prospector surveys a line for a well, and pays for the distance travelled.

    **Actions.** The place a in [0, 1] to survey next, which is also the next state.

    **Rewards.** `max(0, f(a) - |x - a|)` from the state x. With the well at c, the survey f is
    `exp(-λ|a - c|)` (`"laplace"`) or `1 - λ(a - c)²` (`"quadratic"`).

    **Start and end.** The prospector starts at 0, and surveys `horizon` times.

    Args:
        survey: `"laplace"` or `"quadratic"`.
        sharpness: λ, above 0.
        horizon: Steps in an episode.
        instance: Picks the well: 0 is the published one, 0.7 + π/60; others are uniform on [0, 1].
        well: The well's place in [0, 1], whatever the instance.
    """

    def __init__(
        self,
        survey: str = "laplace",
        sharpness: float = 1.0,
        horizon: int = 5,
        instance: int = 0,
        well: float | None = None,
    ) -> None:
        self.survey = checks.choice("survey", survey, ("laplace", "quadratic"))
        self.sharpness = sharpness = checks.positive("sharpness", sharpness)
        horizon, instance = checks.horizon(horizon), checks.instance(instance)
        if well is None:
            well = np.random.default_rng(instance).random() if instance else PUBLISHED_WELL
        self.well = checks.number("well", well, 0, 1)
        is_laplace = self.survey == "laplace"
        self.field = self.dynamics = OilField(is_laplace, sharpness, self.well, horizon)

        # The quadratic survey counts only where it is positive, within 1/√λ of the well.
        slope = sharpness if is_laplace else 2 * min(sharpness, math.sqrt(sharpness))
        # Travel adds 1 for the state and 1 for the action; the next V* is 1-Lipschitz.
        self.problem = box_problem(horizon, slope + 2 + (np.arange(horizon) < horizon - 1))

    def solve(self) -> Oracle:
        """The values have a closed form."""
        return Oracle(self, self.field)

    def painter(self) -> "Painter":
        from .oil_picture import OilPainter

        return OilPainter(self)
