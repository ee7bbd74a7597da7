"""The car's motion, in Gymnasium's order of operations, so that trajectories match bit for bit."""

import math
from typing import NamedTuple

from ...core.arrays import Point
from ...core.compiled import compiled, kernel
from ...core.random import uniform

LEFT, COAST, RIGHT = 0, 1, 2
WALL, GOAL, EDGE = -1.2, 0.5, 0.6
TOP_SPEED = 0.07
FORCE, GRAVITY = 0.001, 0.0025
FIRST_START, LAST_START = -0.6, -0.4


@kernel
def drive(position: float, velocity: float, action: int) -> tuple[float, float]:
    """The position and the velocity one step later."""
    velocity += (action - 1) * FORCE + math.cos(3 * position) * -GRAVITY
    velocity = min(max(velocity, -TOP_SPEED), TOP_SPEED)
    position = min(max(position + velocity, WALL), EDGE)
    if position == WALL and velocity < 0:
        velocity = 0.0
    return position, velocity


@kernel
def at_goal(position: float, velocity: float) -> bool:
    """Whether an episode ends in this state."""
    return position >= GOAL and velocity >= 0


@compiled
class CarDynamics(NamedTuple):
    """Every step pays `step_reward`, and the one that reaches the goal adds `goal_reward`."""

    step_reward: float
    goal_reward: float

    def start(self, noise: int, state: Point) -> None:
        state[0] = FIRST_START + (LAST_START - FIRST_START) * uniform(noise, 0)
        state[1] = 0.0

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        position, velocity = drive(state[0], state[1], action[0])
        next_state[0], next_state[1] = position, velocity
        arrived = at_goal(position, velocity)
        return self.step_reward + (self.goal_reward if arrived else 0.0), arrived
