"""LQR's transition."""

import math
from typing import NamedTuple

from ...core.arrays import Floats, Point, copy, layer_at
from ...core.compiled import compiled, kernel
from ...core.matrices import quadratic_form, transform
from ...core.random import normal
from .parsing import LARGEST_STATE


@compiled
class LinearDynamics(NamedTuple):
    """Arrays have one layer for each step, or one for all. Roots are those of covariances."""

    theta: Floats  # [A B]
    state_cost: Floats
    action_cost: Floats
    noise_root: Floats
    terminal_cost: Floats
    initial: Floats
    initial_root: Floats
    horizon: int

    def start(self, noise: int, state: Point) -> None:
        copy(self.initial, state)
        _add_noise(self.initial_root, noise, state)

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        theta, n = self.theta[layer_at(self.theta, step)], len(state)
        transform(theta, state, next_state)
        _add_noise(self.noise_root[layer_at(self.noise_root, step)], noise, next_state)
        cost = quadratic_form(self.state_cost[layer_at(self.state_cost, step)], state)
        cost += quadratic_form(self.action_cost[layer_at(self.action_cost, step)], action)
        for i in range(n):
            for j in range(len(action)):
                next_state[i] += theta[i, n + j] * action[j]
            # A direction that costs nothing must not overflow unnoticed.
            if not abs(next_state[i]) < LARGEST_STATE:
                cost = math.inf
        if step + 1 == self.horizon:
            cost += quadratic_form(self.terminal_cost, next_state)
        return 0.0 - cost, False


@kernel
def _add_noise(root: Floats, noise: int, state: Point) -> None:
    for j in range(len(state)):
        draw = normal(noise, j)
        for i in range(len(state)):
            state[i] += root[j, i] * draw
