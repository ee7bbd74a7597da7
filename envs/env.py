"""The `gymnasium.Env` of every family."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from ..core import checks
from ..core.arrays import Point, copy
from ..core.binding import bind
from ..core.compiled import kernel
from ..core.episodes import (
    BAD_ACTION,
    Episodes,
    advance,
    begin,
    episode_bytes,
    failure,
    new_episodes,
)
from ..core.loop import CompiledLoop, interact
from ..core.protocols import Dynamics, Learner
from ..core.random import new_stream
from .base import RENDER_MODES, ModelHost, RowFormat
from .model import Model

# The compiled loop's log stays within a processor's cache.
_LOG_BYTES = 200_000


class ModelEnv(ModelHost, gym.Env[Any, Any]):
    """Plays a model. Besides the model's own arguments, every environment takes these.

    Args:
        observe_step: Whether observations include the step (the default) or are bare states.
        render_mode: None, `"rgb_array"` or `"human"`.
        show_values: Whether pictures overlay the optimal values.
    """

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self, model: type[Model] | str, render_mode: str | None = None, **arguments: Any
    ) -> None:
        self._host(model, 1, arguments, render_mode)
        self.observation_space = self.problem.observation_space
        self.action_space = self.problem.action_space
        self._action = self.episodes.actions[0, 0].copy()
        self._show = self.problem.encoding.show
        self._over = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode. The seed picks the noise, and never changes the problem."""
        if seed is not None:
            super().reset(seed=checks.integer("seed", seed, 0))
        if self._keyed_by is not self.np_random:
            self._keyed_by = self.np_random
            self.episodes.streams[0] = new_stream(self.np_random)
        self._begin()
        self._over = False
        if self.render_mode == "human":
            self.render()
        return self._show(self._row), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take an action. The last step of the horizon returns `terminated=True`."""
        if self._over:
            raise ResetNeeded("No episode is in progress: call reset() before step().")
        if self._n_actions:
            try:
                index = operator.index(action)
            except TypeError:
                index = -1
            self._action[0] = index if 0 <= index < self._n_actions else self._parsed(action)[0]
        elif type(action) is np.ndarray and action.shape == self._action.shape:
            self._action[...] = action
        else:
            self._action[...] = self._parsed(action)
        reward, outcome = self._advance()
        if outcome:
            if outcome >= BAD_ACTION:
                raise failure(outcome, self.episodes, 0)
            self._over = True
        if self.render_mode == "human":
            self.render()
        return self._show(self._row), reward, self._over, False, {}

    def render(self) -> Any:
        """The current frame: an array in `rgb_array` mode, otherwise shown in the window."""
        return self._picture(0) if self.render_mode else None

    def close(self) -> None:
        """Close the window, if there is one."""
        self._close_screen()

    def get_keys_to_action(self) -> dict[tuple[int], Any]:
        """The key map that `gymnasium.utils.play` asks for."""
        return self._screen.key_codes(self.model.keys())

    @property
    def compiled_loop(self) -> CompiledLoop | None:
        """The loop that lets a compiled learner play without `step`, unless that would show."""
        is_plain = type(self).step is ModelEnv.step and type(self).reset is ModelEnv.reset
        return self._interact if is_plain and self.render_mode != "human" else None

    @cached_property
    def log(self) -> Episodes:
        """The episodes that the last call of the compiled loop finished."""
        return new_episodes(self.problem, max(1, _LOG_BYTES // episode_bytes(self.problem)))

    def observation(self) -> Any:
        """The current observation."""
        self._format.write(self.episodes, 0, self._row)
        return self._show(self._row)

    def restore(self, episodes: Episodes) -> None:
        """Continue from a copy of `episodes`, taken from an environment like this one."""
        for target, source in zip(self.episodes, episodes, strict=True):
            target[...] = source
        self._over = bool(self.episodes.over[0])

    def _interact(self, learner: Learner, steps: int, episodes: int) -> tuple[int, int, bool]:
        # Typing the arguments takes longer than some batches do.
        if self._loop[0] is not learner:
            fixed = (self.model.dynamics, learner, self.episodes, self.log)
            self._loop[:] = learner, bind(interact, *fixed, later=[0, 0])
        *progress, outcome = self._loop[1](steps, min(episodes, len(self.log.steps)))
        self._over = bool(self.episodes.over[0])
        if outcome >= BAD_ACTION:
            raise failure(outcome, self.episodes, 0)
        return tuple(progress)  # pyright: ignore[reportReturnType]

    def _parsed(self, action: Any) -> Point:
        if self._n_actions:
            parsed = checks.indices("action", action, self._n_actions)
        else:
            parsed = checks.finite_array("action", action)
        if parsed.size != len(self._action):
            raise ValueError(f"action must be one point of {self.action_space}, not {action!r}")
        return parsed.ravel()

    def _bound(self, function: Callable[..., Any], *more: Any) -> Callable[[], Any]:
        return bind(function, self.model.dynamics, self.episodes, self._format, self._row, *more)

    @cached_property
    def _loop(self) -> list[Any]:
        return [None, None]

    @cached_property
    def _row(self) -> Point:
        return self._rows[0]

    @cached_property
    def _begin(self) -> Callable[[], None]:
        return self._bound(_reset)

    @cached_property
    def _advance(self) -> Callable[[], tuple[float, int]]:
        return self._bound(_step, self._action)


@kernel
def _reset(dynamics: Dynamics, episodes: Episodes, row_format: RowFormat, row: Point) -> None:
    begin(dynamics, episodes, 0)
    row_format.write(episodes, 0, row)


@kernel
def _step(
    dynamics: Dynamics, episodes: Episodes, row_format: RowFormat, row: Point, action: Point
) -> tuple[float, int]:
    copy(action, episodes.actions[0, episodes.steps[0]])
    result = advance(dynamics, episodes, 0)
    row_format.write(episodes, 0, row)
    return result
