"""MountainCar, with Gymnasium's reward or with a sparse one."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box, Discrete

from ...core import checks, encodings
from ...core.problem import Problem
from ..model import Model
from .dynamics import COAST, EDGE, LEFT, RIGHT, TOP_SPEED, WALL, CarDynamics
from .values import CarOracle, CarSolution

if TYPE_CHECKING:
    from ..rendering.canvas import Painter


class _Car(Model):
    """What the two rewards share."""

    render_fps = 30

    def __init__(self, horizon: int, step_reward: float, goal_reward: float) -> None:
        horizon = checks.horizon(horizon)
        states = Box(np.array([WALL, -TOP_SPEED]), np.array([EDGE, TOP_SPEED]), dtype=np.float64)
        self.dynamics = self._car = CarDynamics(step_reward, goal_reward)
        self.problem = Problem(
            encoding=encodings.with_step(states, horizon),
            action_space=Discrete(3),
            horizon=horizon,
            reward_range=(step_reward, step_reward + goal_reward),
            return_range=(step_reward * horizon, goal_reward),
        )

    def solve(self) -> CarOracle:
        # Not 0.0: the search is proved optimal at the states that were checked, not at all states.
        return CarOracle(self, CarSolution(self._car, self.horizon), tolerance=1.0)

    def painter(self) -> "Painter":
        from .picture import CarPainter

        return CarPainter(self)

    def keys(self) -> dict[str, Any]:
        return {"left": LEFT, "down": COAST, "right": RIGHT}


class MountainCar(_Car):
    """A car too weak to climb the hill must rock back and forth. The dynamics are Gymnasium's.

    The state is the position, from -1.2 to 0.6, and the velocity, from -0.07 to 0.07.

    **Actions.** 0 pushes left, 1 coasts, and 2 pushes right.

    **Rewards.** -1 for every step.

    **Start and end.** The car starts at rest, uniformly between -0.6 and -0.4. The episode ends
    at the flag, at 0.5, or after `horizon` steps.

    Args:
        horizon: The most steps in an episode.
    """

    def __init__(self, horizon: int = 200) -> None:
        super().__init__(horizon, step_reward=-1.0, goal_reward=0.0)


class SparseMountainCar(_Car):
    """MountainCar with nothing to learn from until the car first reaches the flag.

    **Actions.** 0 pushes left, 1 coasts, and 2 pushes right.

    **Rewards.** 1 for the step that reaches the flag, and 0 for every other.

    **Start and end.** As in MountainCar.

    Args:
        horizon: The most steps in an episode.
    """

    def __init__(self, horizon: int = 500) -> None:
        super().__init__(horizon, step_reward=0.0, goal_reward=1.0)
