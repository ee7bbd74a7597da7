"""Features, dynamics and values of a phase, which are linear between knots."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Point, layer_at
from ...core.compiled import compiled, kernel
from ...core.random import uniform
from .model import FactoredDynamics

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
        phi = self.phi[layer_at(self.phi, step)]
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
def cell_means(action_values: Floats, means: Floats) -> None:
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
