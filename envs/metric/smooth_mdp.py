"""A Lipschitz MDP in any dimension, built backwards from its optimal values."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Point
from ...core.compiled import compiled
from ...core.random import uniform
from ..model import Model
from ..oracle import Oracle
from .box import box_problem, clipped

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

# The next state mixes the state, the action and uniform noise, so it stays in the box.
INERTIA, PUSH, NOISE = 0.2, 0.6, 0.2
# The best action swings this far from the middle, so no action is more than FARTHEST from it.
SWING = 0.3
FARTHEST = 0.5 + SWING
# The hills under this state and the next take a quarter of the rewards' range each, and the gap
# takes the other half.
HEIGHT, LARGEST_GAP = 0.25, 0.5
CURVATURE = LARGEST_GAP / FARTHEST**2
BASE_REWARD = 1 - HEIGHT
# Averaging a cosine of period 1 over a window of width NOISE shrinks it by this factor.
_BLUR = math.sin(math.pi * NOISE) / (math.pi * NOISE)


@compiled
class Landscape(NamedTuple):
    """The dynamics, and the solution that they were derived from."""

    peaks: Floats  # (H + 1, state_dim)
    phases: Floats  # (H, action_dim)

    def wave(self, step: int, axis: int, coordinate: float) -> float:
        return math.cos(2 * math.pi * (coordinate - self.peaks[step, axis]))

    def hills(self, step: int, state: Point) -> float:
        """The part of V* that depends on the state."""
        waves = 0.0
        for axis in range(len(state)):
            waves += self.wave(step, axis, state[axis])
        return HEIGHT * (1 + waves / len(state)) / 2

    def best(self, step: int, state: Point, axis: int) -> float:
        angle = 2 * math.pi * (state[axis % len(state)] - self.phases[step, axis])
        return 0.5 + SWING * math.sin(angle)

    def start(self, noise: int, state: Point) -> None:
        for axis in range(len(state)):
            state[axis] = uniform(noise, axis)

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        reward = BASE_REWARD + self.hills(step, state) - self.gap(step, state, action)
        mean_waves = 0.0
        for axis in range(len(state)):
            drift = INERTIA * state[axis] + PUSH * clipped(action[axis % len(action)])
            next_state[axis] = drift + NOISE * uniform(noise, axis)
            mean_waves += _BLUR * self.wave(step + 1, axis, drift + NOISE / 2)
        if step + 1 < len(self.phases):  # r = Q* - E[V*(next state)]
            reward -= HEIGHT * (1 + mean_waves / len(state)) / 2
        return reward, False

    def v(self, step: int, state: Point) -> float:
        return BASE_REWARD * (len(self.phases) - step) + self.hills(step, state)

    def q(self, step: int, state: Point, action: Point) -> float:
        return self.v(step, state) - self.gap(step, state, action)

    def gap(self, step: int, state: Point, action: Point) -> float:
        squares = 0.0
        for axis in range(len(action)):
            squares += (clipped(action[axis]) - self.best(step, state, axis)) ** 2
        return CURVATURE * squares / len(action)

    def choose(self, step: int, state: Point, action: Point) -> None:
        for axis in range(len(action)):
            action[axis] = self.best(step, state, axis)


class SmoothMDP(Model):
    """Random transitions that depend on the action, with exact values in any dimension.

    **Actions.** A point a of the unit box. It moves the state x to `0.2 x + 0.6 a + 0.2 u`, with u
    uniform on the box. Where the dimensions differ, the shorter of x and a is repeated.

    **Rewards.** `Q*(h, x, a) - E[V*(h + 1, x′)]`, which lies in [0, 1], for the chosen values

        V*(h, x)    = 0.75 (H - h) + 0.125 (1 + mean of cos 2π(x - peak[h]))
        best(h, x)  = 0.5 + 0.3 sin 2π(x - phase[h])
        Q*(h, x, a) = V*(h, x) - 0.78125 · mean of (a - best(h, x))²

    with means over coordinates. Moving to a poor state pays well now, so greedy play loses.

    **Start and end.** The first state is uniform on the box, and an episode has `horizon` steps.

    Args:
        state_dim: The number of coordinates of a state.
        action_dim: The number of coordinates of an action.
        horizon: Steps in an episode.
        instance: Picks the peaks and phases.
    """

    def __init__(
        self, state_dim: int = 1, action_dim: int = 1, horizon: int = 5, instance: int = 0
    ) -> None:
        self.state_dim = state_dim = checks.integer("state_dim", state_dim)
        self.action_dim = action_dim = checks.integer("action_dim", action_dim)
        horizon = checks.horizon(horizon)
        checks.memory(
            f"state_dim={state_dim:,} and action_dim={action_dim:,} with horizon={horizon:,}",
            16 * (horizon + 6) * (state_dim + action_dim),  # with an episode and the spaces
        )
        rng = np.random.default_rng(checks.instance(instance))
        peaks, phases = rng.random((horizon + 1, state_dim)), rng.random((horizon, action_dim))
        self.landscape = self.dynamics = Landscape(peaks, phases)
        slope = HEIGHT * math.pi + 2 * CURVATURE * FARTHEST * (1 + 2 * math.pi * SWING)
        self.problem = box_problem(horizon, slope, state_dim, action_dim, stationary=horizon == 1)

    def solve(self) -> Oracle:
        """The values were chosen first."""
        return Oracle(self, self.landscape)

    def painter(self) -> "Painter":
        from .smooth_picture import SmoothPainter

        return SmoothPainter(self)
