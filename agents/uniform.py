"""Uniform play: the baseline that learns nothing."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete

from ..core.arrays import Floats, Ints, Point
from ..core.compiled import compiled
from ..core.random import next_key, uniform
from .base import Agent


@compiled
class UniformPlay(NamedTuple):
    """Discrete actions are the whole parts of uniform draws on [0, A)."""

    low: Floats
    high: Floats
    stream: Ints

    def plan(self) -> None:
        pass

    def act(self, step: int, state: Point, action: Point) -> None:
        key = next_key(self.stream)
        for i in range(len(action)):
            action[i] = self.low[i] + uniform(key, i) * (self.high[i] - self.low[i])

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        return False


class Random(Agent):
    """Draws every action uniformly from the action space."""

    repeats_predictions: ClassVar[bool] = False

    def build(self, stream: Ints) -> Any:
        space = self.problem.action_space
        ends = (0, space.n) if isinstance(space, Discrete) else (space.low, space.high)
        low, high = (np.array(end, np.float64).ravel() for end in ends)
        return UniformPlay(low, high, stream)
