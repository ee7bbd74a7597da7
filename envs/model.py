"""What a family of environments supplies."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..core import points
from ..core.arrays import Floats, Ints, Point
from ..core.binding import Rebindable, call
from ..core.compiled import kernel
from ..core.problem import Problem
from ..core.protocols import Dynamics
from .oracle import Oracle

if TYPE_CHECKING:
    from .rendering.canvas import Painter


class Model(Rebindable, ABC):
    """The ground truth of one problem. Its constructor takes the environment's arguments.

    Attributes:
        problem: What a learner may know.
        dynamics: The parameters, as a `@compiled` tuple with `start` and `transition`.
        render_fps: Frames a second in a window or a GIF.
    """

    problem: Problem
    dynamics: Dynamics
    render_fps: ClassVar[int] = 6

    @abstractmethod
    def solve(self) -> Oracle:
        """Compute the optimal values. This runs only when they are first asked for."""

    def painter(self) -> "Painter":
        """The model's picture. Import the drawing code here, so that pygame loads on demand."""
        from .rendering.trace import TracePainter

        return TracePainter(self)

    def keys(self) -> dict[str, Any]:
        """The action of each key, by pygame's key names, for `regretgym play`."""
        space = self.problem.action_space
        if hasattr(space, "n"):
            return {str(action + 1): action for action in range(min(space.n, 9))}
        return {str(digit): space.low + (space.high - space.low) * digit / 9 for digit in range(10)}

    def worst_value(self, step: int, state: Point) -> float:
        """A return that no play from here falls below: what a cut episode is taken to earn."""
        if self.problem.reward_range is None or self.problem.return_range is None:
            raise NotImplementedError("A model with unbounded rewards must define worst_value.")
        steps_left = self.horizon - step
        return max(
            min(self.problem.reward_range[0], 0.0) * steps_left, self.problem.return_range[0]
        )

    @property
    def horizon(self) -> int:
        """H."""
        return self.problem.horizon

    @cached_property
    def oracle(self) -> Oracle:
        """The optimal values, solved once."""
        return self.solve()

    def sample(self, step: Any, state: Any, action: Any, rng: Any = None) -> tuple[Any, Any, Any]:
        """Simulate steps from any states: the next states, the rewards, and whether each ends.

        Steps, states and actions may be arrays. `rng` is a NumPy generator or a seed.
        """
        shape, (steps, states, actions) = self.problem.rows(step, state, action)
        noise = np.random.default_rng(rng).integers(2**63, size=len(steps))
        reached, rewards = np.zeros_like(states), np.zeros(len(steps))
        ends = steps[:, 0] + 1 == self.horizon
        call(_sample, self.dynamics, steps, states, actions, noise, reached, rewards, ends)
        reached = reached.reshape(*shape, states.shape[1])
        return (
            points.present(reached, self.problem.state_space),
            rewards.reshape(shape)[()],
            ends.reshape(shape)[()],
        )


@kernel
def _sample(
    dynamics: Dynamics,
    steps: Ints,
    states: Point,
    actions: Point,
    noise: Ints,
    reached: Point,
    rewards: Floats,
    ends: Point,
) -> None:
    for i in range(len(steps)):
        rewards[i], terminal = dynamics.transition(
            steps[i, 0], states[i], actions[i], noise[i], reached[i]
        )
        ends[i] |= terminal
