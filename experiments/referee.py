"""The wrapper that gives every kind of agent the same noise and exactly the same episodes."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from ..core.arrays import Floats
from ..core.loop import CompiledLoop
from ..envs.base import ModelHost
from ..envs.lookup import has_oracle
from ..envs.record import RecordRegret
from . import seeds

# Python floats take four times the memory of an array's, so lists are emptied this often.
CHUNK = 20_000


class BudgetSpent(BaseException):
    """Stops a loop that is not ours. It is no `Exception`, so that the loop cannot swallow it."""


class RecordReturn(gym.Wrapper[Any, Any, Any, Any]):
    """Records the return of each episode, finished or not, on an environment with no oracle."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        super().__init__(env)
        self.episode_returns: list[float] = []
        self._earned: float | None = None

    def reset(self, **arguments: Any) -> tuple[Any, dict[str, Any]]:
        if self._earned is not None:
            self.episode_returns.append(self._earned)
        self._earned = None
        return self.env.reset(**arguments)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        result = self.env.step(action)
        self._earned = (self._earned or 0.0) + float(result[1])
        return result


class Referee(gym.Wrapper[Any, Any, Any, Any]):
    """Seeds the first episode, ignores an agent's own seeds, and ends play after the last one.

    Attributes:
        records: For each episode, `returns`, and with an oracle `regret` and `realized_regret`.
    """

    def __init__(self, env: gym.Env[Any, Any], seed: int, episodes: int) -> None:
        self._has_oracle = has_oracle(env)
        recorder: Any = RecordRegret(env) if self._has_oracle else RecordReturn(env)
        super().__init__(recorder)
        self._lists = {"returns": recorder.episode_returns}
        if self._has_oracle:
            self._lists["regret"] = recorder.episode_regrets
            self._lists["realized_regret"] = recorder.episode_realized_regrets
        self.records: dict[str, Floats] = {name: np.zeros(episodes) for name in self._lists}
        is_ours = isinstance(env.unwrapped, ModelHost)
        self._seed: int | None = seed if is_ours else seeds.foreign_noise(seed)
        self._episodes, self._stored = episodes, 0
        self._is_refereeing = True

    @property
    def remaining(self) -> int:
        """The episodes still to be played."""
        return self._episodes - self._stored - len(self._lists["returns"])

    @property
    def compiled_loop(self) -> CompiledLoop | None:
        """The recorder's compiled loop, if it has one."""
        return getattr(self.env, "compiled_loop", None)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        if not self._is_refereeing:
            return self.env.reset(seed=seed, options=options)
        started = self.env.reset(seed=self._seed, options=options)
        self._seed = None
        if self.remaining <= 0:
            raise BudgetSpent
        if len(self._lists["returns"]) >= CHUNK:
            self.store()
        return started

    def play(self, act: Callable[..., Any], observe: Callable[..., Any]) -> None:
        """Play the remaining episodes with an agent's two methods."""
        recorder: Any = self.env
        # RecordRegret scores an episode at the next reset, so steps need not pass through it.
        step = recorder.env.step if self._has_oracle else recorder.step
        reset = recorder.reset
        observation, _ = self.reset()
        while count := min(self.remaining, CHUNK):
            for _ in range(count):
                while True:
                    action = act(observation)
                    reached, reward, terminated, truncated, _ = step(action)
                    observe(observation, action, reward, reached, terminated)
                    if terminated or truncated:
                        break
                    observation = reached
                observation, _ = reset()
            self.store()

    def store(self) -> None:
        """Move the recorder's lists into `records`."""
        count = min(len(self._lists["returns"]), self._episodes - self._stored)
        for name, values in self._lists.items():
            self.records[name][self._stored : self._stored + count] = values[:count]
            values.clear()
        self._stored += count

    def finish(self) -> None:
        """Record an episode that is still open, and leave the environment to the agent's owner."""
        if self.remaining > 0:
            self.env.reset()
        self.store()
        self._is_refereeing = False
