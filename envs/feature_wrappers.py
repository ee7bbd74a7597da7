"""Wrappers that turn a `Box` of observations into tile-coding, radial-basis or Fourier features."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.utils import RecordConstructorArgs

from ..core import bases, encodings, points
from ..core.arrays import Floats
from ..core.binding import Rebindable, bind
from ..core.describe import problem
from ..core.problem import Problem
from ..core.traits import Trait


def _encoding_of(env: gym.Env[Any, Any]) -> encodings.Encoding:
    try:
        return problem(env).encoding
    except ValueError:  # no time limit, and so no step to show
        return encodings.bare(env.observation_space)


class _Features(Rebindable, gym.ObservationWrapper[Any, Any, Any], RecordConstructorArgs):
    """Shows the features of the state, followed by `step / H` if the environment shows it."""

    kind: ClassVar[str]
    lowest: ClassVar[float] = 0.0

    def __init__(self, env: gym.Env[Any, Any], resolution: int | None = None, **more: Any) -> None:
        RecordConstructorArgs.__init__(self, resolution=resolution, **more)
        gym.ObservationWrapper.__init__(self, env)
        self._inner = inner = _encoding_of(env)
        self._basis = bases.new_basis(self.kind, inner.state_space, resolution, **more)
        self._state = points.blank(inner.state_space)
        shown = Box(self.lowest, 1.0, (self._basis.size,), np.float64)
        self._encoding = (
            encodings.VectorAndStep(shown, inner.horizon)
            if isinstance(inner, encodings.VectorAndStep)
            else encodings.Vector(shown)
        )
        self.observation_space = self._encoding.space

    def observation(self, observation: Any) -> Floats:
        """The features of an observation of the wrapped environment."""
        step = self._inner.read(observation, self._state)
        features = np.empty(self._basis.size + self._encoding.has_step)
        self._write(features)
        if isinstance(self._encoding, encodings.VectorAndStep):
            features[-1] = step / self._encoding.horizon
        return features

    def restate(self, inner: Problem) -> Problem:
        """What learners are told: with discrete actions, each has its own copy of the features."""
        feature_map = None
        if isinstance(inner.action_space, Discrete):
            shown = bases.ObservedBasis(self._basis.size, self._basis.ones)
            feature_map = bases.per_action(shown, inner.n_actions)
        return replace(
            inner,
            encoding=self._encoding,
            feature_map=feature_map,
            lipschitz=None,
            state_cost=None,
            action_cost=None,
            terminal_cost=None,
            privileges=Trait(0),
        )

    @cached_property
    def _write(self) -> Callable[[Floats], None]:
        return bind(type(self._basis).write, self._basis, self._state, later=[np.zeros(1)])


class TileFeatures(_Features):
    """Tile coding: in each of several shifted grids, the tile that holds the state is 1.

    Args:
        env: An environment with a bounded `Box` of observations.
        resolution: The tiles along each axis. By default 9, or fewer beyond two axes.
        tilings: The number of grids.
    """

    kind = "tiles"

    def __init__(
        self, env: gym.Env[Any, Any], resolution: int | None = None, tilings: int = bases.TILINGS
    ) -> None:
        super().__init__(env, resolution, tilings=tilings)


class RadialBasisFeatures(_Features):
    """Gaussians on a grid, with a deviation of half its spacing, scaled to sum to 1.

    Args:
        env: An environment with a bounded `Box` of observations.
        resolution: The centres along each axis. By default 7, or fewer beyond two axes.
    """

    kind = "rbf"

    def __init__(self, env: gym.Env[Any, Any], resolution: int | None = None) -> None:
        super().__init__(env, resolution)


class FourierFeatures(_Features):
    """cos(π c·x), for the state x scaled to [0, 1] and every vector c of small whole numbers.

    Args:
        env: An environment with a bounded `Box` of observations.
        resolution: The frequencies along each axis, which is the order plus one. By default 7, or
            fewer beyond two axes.
    """

    kind = "fourier"
    lowest = -1.0

    def __init__(self, env: gym.Env[Any, Any], resolution: int | None = None) -> None:
        super().__init__(env, resolution)
