"""`RecordRegret`: the regret of whoever plays."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv

from ..core.binding import Rebindable
from ..core.loop import CompiledLoop
from ..core.protocols import Learner
from .ledger import Ledger
from .lookup import host
from .record_vector import record_vector

_ONLY_ROW = np.zeros(1, np.int64)


class RecordRegret(Rebindable, gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs, Ledger):
    """Records each episode's regret, from the true states and the actions that reached them.

    The last step's `info` gains `regret` and `realized_regret`. An episode that a time limit or a
    `reset` cuts short is recorded too, as if its remaining steps had been played as badly as
    possible. Given a vector environment, this returns a vector wrapper with the same records.

    Attributes:
        episode_regrets: For each episode, the sum over its steps of `v(h, s) - q(h, s, a)`.
        episode_realized_regrets: For each episode, `v(0, s0)` minus the return.
        episode_returns: For each episode, the sum of the environment's own rewards.
    """

    def __new__(cls, env: Any = None) -> Any:
        return record_vector(env, cls) if isinstance(env, VectorEnv) else super().__new__(cls)

    def __init__(self, env: Any) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        Ledger.__init__(self)
        self._host: Any = host(env)
        self._recorded = bool(self._host.episodes.over[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Record the episode in progress, if it has taken a step, and start another."""
        if not self._recorded and self._host.episodes.steps[0]:
            self._record()
        started = self.env.reset(seed=seed, options=options)
        self._recorded = False
        return started

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        """Take a step; at an episode's end, add its regret to `info`."""
        result = self.env.step(action)
        if result[2] or result[3]:
            if not self._recorded:
                result[4]["regret"], result[4]["realized_regret"] = self._record()
        elif self._recorded and not self._host.episodes.steps[0]:
            self._recorded = False  # a wrapper below has reset the environment
        return result

    @property
    def compiled_loop(self) -> CompiledLoop | None:
        """The environment's compiled loop, with every episode recorded."""
        loop = getattr(self.env, "compiled_loop", None)
        if loop is None or type(self).step is not RecordRegret.step:
            return None

        def recorded(learner: Learner, steps: int, episodes: int) -> tuple[int, int, bool]:
            taken, finished, wants_memory = loop(learner, steps, episodes)
            self.enter(self._host.model.oracle.score(self._host.log, np.arange(finished)))
            self._recorded = bool(self._host.episodes.over[0])
            return taken, finished, wants_memory

        return recorded

    def _record(self) -> tuple[float, float]:
        episodes = self._host.episodes
        if episodes.over.item(0):
            regret, realized, earned = self._score()
        else:
            scores = self._host.model.oracle.score_cut(episodes, _ONLY_ROW)
            regret, realized, earned = scores[0].tolist()
        self.episode_regrets.append(regret)
        self.episode_realized_regrets.append(realized)
        self.episode_returns.append(earned)
        self._recorded = True
        return regret, realized

    @cached_property
    def _score(self) -> Callable[[], Any]:
        return self._host.model.oracle.scorer(self._host.episodes)
