"""The methods of the three kinds of `@compiled` tuples that meet in compiled code."""

from typing import Protocol

from .arrays import Point


class Dynamics(Protocol):
    """A model's parameters. Both methods are pure: `noise` is a key for `core.random`."""

    def start(self, noise: int, state: Point) -> None:
        """Write the first state."""

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        """Write the next state; return the reward, and whether that state is terminal."""
        ...


class Solution(Protocol):
    """A model's optimal values."""

    def v(self, step: int, state: Point) -> float:
        """V*, for steps 0 to H."""
        ...

    def q(self, step: int, state: Point, action: Point) -> float:
        """Q*, for steps 0 to H - 1."""
        ...

    def gap(self, step: int, state: Point, action: Point) -> float:
        """V* - Q*, never negative, and exactly zero for the action that `choose` gives."""
        ...

    def choose(self, step: int, state: Point, action: Point) -> None:
        """Write an optimal action."""


class Learner(Protocol):
    """An agent's whole state, random stream included."""

    def plan(self) -> None:
        """Prepare an episode."""

    def act(self, step: int, state: Point, action: Point) -> None:
        """Write the action to take."""

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        """Learn from a step; return True to be given more memory before the next call.

        `ended` says that the next state is terminal. It is False where the horizon may be the
        cause, since the same transition would then go on at an earlier step.
        """
        ...
