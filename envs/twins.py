"""Environments of other packages that one of our models reproduces exactly, step for step."""

from collections.abc import Callable
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from ..core.binding import Rebindable, bind
from ..core.describe import problem
from ..core.episodes import advance, new_episodes
from .model import Model


class Twin(NamedTuple):
    """The deterministic model of another package's class."""

    model: str  # built from the horizon
    state: str  # the attribute that holds the true state
    constants: dict[str, float]  # the attributes that the model takes for granted


TWINS = {
    "gymnasium.envs.classic_control.mountain_car.MountainCarEnv": Twin(
        "regretgym.envs.mountain_car.mountain_car:MountainCar",
        "state",
        {
            "min_position": -1.2,
            "max_position": 0.6,
            "max_speed": 0.07,
            "goal_position": 0.5,
            "goal_velocity": 0.0,
            "force": 0.001,
            "gravity": 0.0025,
        },
    ),
}


def twin_of(base: Any) -> Twin | None:
    """The row of an unwrapped environment. A subclass has none: it may change anything."""
    return TWINS.get(f"{type(base).__module__}.{type(base).__name__}")


def twin_model(env: gym.Env[Any, Any], twin: Twin) -> Model:
    """The model of the environment, whose horizon is its innermost time limit.

    A wrapper that turns one model into another says so with a method `remodel(model) -> model`.
    """
    for name, expected in twin.constants.items():
        if (found := getattr(env.unwrapped, name)) != expected:
            raise ValueError(
                f"The optimal values of {env.unwrapped} are unknown with {name}={found}: "
                f"they hold for {name}={expected:g}."
            )
    model = resolve_name(twin.model)(horizon=problem(env).horizon)
    for wrapper in reversed(_wrappers(env)):
        if remodel := getattr(wrapper, "remodel", None):
            model = remodel(model)
    return model


class Shadow(Rebindable, gym.Wrapper[Any, Any, Any, Any]):
    """Plays the model beside the environment, and so keeps the episode that regret is read from.

    It goes beneath all of `env`'s wrappers, where the true states and actions pass.
    """

    def __init__(self, env: gym.Env[Any, Any], twin: Twin) -> None:
        self.model = twin_model(env, twin)
        self.episodes = new_episodes(self.model.problem, 1)
        self._state_name = twin.state
        innermost = _wrappers(env)[-1]
        gym.Wrapper.__init__(self, innermost.env)
        innermost.env = self

    @property
    def spec(self) -> Any:  # pyright: ignore[reportIncompatibleVariableOverride]
        """Leaves this wrapper out, since the recorder that is made again adds its own."""
        return self.env.spec

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        started = self.env.reset(seed=seed, options=options)
        self.episodes.steps[0], self.episodes.over[0] = 0, False
        return started

    def step(self, action: Any) -> Any:
        episodes = self.episodes
        if episodes.over[0]:
            raise ResetNeeded(
                "RecordRegret has no episode in progress: call reset() on it. An episode ends "
                f"after at most {self.model.horizon} steps of {self.unwrapped}."
            )
        step = episodes.steps.item(0)
        if step == 0:  # not at the reset, since users may set the state after it
            episodes.states[0, 0] = self._state()
        result = self.env.step(action)
        episodes.actions[0, step] = action
        self._advance()
        if not np.abs(episodes.states[0, step + 1] - self._state()).max() < 1e-6:
            raise RuntimeError(
                f"{self.unwrapped} moved to {self._state()}, and its model to "
                f"{episodes.states[0, step + 1]}. Regret is unknown if the state or the dynamics "
                "are changed during an episode."
            )
        # Where a user's float32 state makes the two round differently, the environment is right.
        episodes.states[0, step + 1] = self._state()
        return result

    def _state(self) -> Any:
        return getattr(self.unwrapped, self._state_name)

    @cached_property
    def _advance(self) -> Callable[[], Any]:
        return bind(advance, self.model.dynamics, self.episodes, 0)


def _wrappers(env: Any) -> list[gym.Wrapper[Any, Any, Any, Any]]:
    return [env, *_wrappers(env.env)] if isinstance(env, gym.Wrapper) else []
