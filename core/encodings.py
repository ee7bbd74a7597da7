"""How a step and a state appear as an observation, and how to read them back.

Compiled code writes one row per environment: `(step, state)` on finite states, `(*state, step / H)`
on continuous ones. `show` turns rows into observations, and `read` undoes it.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Space, Tuple

from .arrays import Point
from .points import finite_vector

NO_STEP = -1


@dataclass(frozen=True)
class Encoding:
    """The base class shows nothing of its structure: agents that need states refuse it."""

    state_space: Any
    has_step: ClassVar[bool] = False

    @property
    def space(self) -> Space[Any]:
        """The observation space."""
        return self.state_space

    def show(self, rows: Point) -> Any:
        """A new observation from one row, or a batch from several."""
        return rows.copy()

    def read(self, observation: Any, state: Point) -> int:
        """Write the observation's state into `state`; return its step, or `NO_STEP`."""
        return NO_STEP

    def _refuse(self, observation: Any) -> ValueError:
        return ValueError(f"observation {observation!r} is not in the space {self.space}")


@dataclass(frozen=True)
class StepAndIndex(Encoding):
    """`MultiDiscrete([H + 1, S])`."""

    horizon: int
    n_states: int
    has_step: ClassVar[bool] = True

    @property
    def space(self) -> Space[Any]:
        return MultiDiscrete([self.horizon + 1, self.n_states])

    def read(self, observation: Any, state: Point) -> int:
        try:
            step, index = observation.tolist() if type(observation) is np.ndarray else observation
            if 0 <= step <= self.horizon and 0 <= index < self.n_states and not index % 1:
                state[0] = int(index)
                return int(step)
        except (TypeError, ValueError):
            pass
        raise self._refuse(observation)


@dataclass(frozen=True)
class Index(Encoding):
    """`Discrete(S)`, perhaps with a start other than 0."""

    n_states: int
    start: int = 0

    @property
    def space(self) -> Space[Any]:
        return Discrete(self.n_states, start=self.start)

    def show(self, rows: Point) -> Any:
        return rows[:, 1].copy() if rows.ndim > 1 else rows.item(1)

    def read(self, observation: Any, state: Point) -> int:
        try:
            index = observation if type(observation) is int else int(observation)
            if index == observation and 0 <= index - self.start < self.n_states:
                state[0] = index - self.start
                return NO_STEP
        except (TypeError, ValueError):
            pass
        raise self._refuse(observation)


@dataclass(frozen=True)
class Digits(Encoding):
    """Several discrete coordinates, read as the digits of one state."""

    observation_space: Any
    sizes: tuple[int, ...]
    starts: tuple[int, ...]

    @property
    def space(self) -> Space[Any]:
        return self.observation_space

    def read(self, observation: Any, state: Point) -> int:
        try:
            digits = np.ravel(observation) - self.starts
            state[0] = np.ravel_multi_index(tuple(digits), self.sizes)
        except (TypeError, ValueError):
            raise self._refuse(observation) from None
        return NO_STEP


@dataclass(frozen=True)
class Grid(Encoding):
    """An H×S picture with a 1 at (step, state), and all zeros after the last step."""

    horizon: int
    has_step: ClassVar[bool] = True

    @property
    def space(self) -> Space[Any]:
        return Box(0.0, 1.0, (self.horizon, int(self.state_space.n)), np.float32)

    def show(self, rows: Point) -> Any:
        grids = np.zeros((*rows.shape[:-1], self.horizon + 1, self.state_space.n), np.float32)
        grids[tuple(rows.tolist()) if rows.ndim == 1 else (np.arange(len(rows)), *rows.T)] = 1.0
        return grids[..., :-1, :]

    def read(self, observation: Any, state: Point) -> int:
        if np.shape(observation) != (self.horizon, self.state_space.n):
            raise self._refuse(observation)
        step, state[0] = divmod(int(np.argmax(observation)), int(self.state_space.n))
        return step if observation[step][state[0]] else self.horizon


@dataclass(frozen=True)
class Vector(Encoding):
    """A `Box` that holds the state alone."""

    def show(self, rows: Point) -> Any:
        return rows[..., :-1].copy()

    def read(self, observation: Any, state: Point) -> int:
        state[:] = self._numbers(observation, len(state))
        return NO_STEP

    def _numbers(self, observation: Any, count: int) -> Point:
        numbers = finite_vector(observation, count)
        if numbers is None:
            raise self._refuse(observation)
        return numbers


@dataclass(frozen=True)
class VectorAndStep(Vector):
    """A `Box` that holds the state followed by `step / H`."""

    horizon: int
    has_step: ClassVar[bool] = True

    @property
    def space(self) -> Space[Any]:
        low, high = self.state_space.low, self.state_space.high
        return Box(np.append(low, 0.0), np.append(high, 1.0), dtype=np.float64)

    def show(self, rows: Point) -> Any:
        return rows.copy()

    def read(self, observation: Any, state: Point) -> int:
        numbers = self._numbers(observation, len(state) + 1)
        step = round(numbers.item(-1) * self.horizon)
        if not 0 <= step <= self.horizon:
            raise self._refuse(observation)
        state[:] = numbers[:-1]
        return step


def with_step(state_space: Space[Any], horizon: int) -> Encoding:
    """The default encoding of our environments."""
    if isinstance(state_space, Discrete):
        return StepAndIndex(state_space, horizon, int(state_space.n))
    return VectorAndStep(state_space, horizon)


def bare(space: Space[Any]) -> Encoding:
    """The encoding of observations that are states and nothing more."""
    if isinstance(space, Discrete):
        return Index(Discrete(space.n), int(space.n), int(space.start))
    if isinstance(space, Box):
        return Vector(space)
    if isinstance(space, MultiDiscrete):
        sizes, starts = space.nvec.ravel().tolist(), space.start.ravel().tolist()
    elif isinstance(space, Tuple) and all(isinstance(part, Discrete) for part in space):
        parts: Any = space.spaces
        sizes, starts = [int(part.n) for part in parts], [int(part.start) for part in parts]
    else:
        return Encoding(space)
    if math.prod(sizes) >= 2**63:
        return Encoding(space)
    return Digits(Discrete(math.prod(sizes)), space, tuple(sizes), tuple(starts))
