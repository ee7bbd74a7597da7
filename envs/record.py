"""`RecordRegret`: the regret of whoever plays."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv

from ..core.loop import CompiledLoop
from ..core.protocols import Learner
from .ledger import Ledger
from .lookup import host
from .record_vector import record_vector

_ONLY_ROW = np.zeros(1, np.int64)


class RecordRegret(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs, Ledger):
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
        # Not a cached property, which would make Python slower to read every other attribute.
        self._score: Callable[[], Any] | None = None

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

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_score": None}

    def _record(self) -> tuple[float, float]:
        if (score := self._score) is None:
            score = self._score = self._host.model.oracle.scorer(self._host.episodes)
        regret, realized, earned = score() or self._score_cut()
        self.episode_regrets.append(regret)
        self.episode_realized_regrets.append(realized)
        self.episode_returns.append(earned)
        self._recorded = True
        return regret, realized

    def _score_cut(self) -> list[float]:
        return self._host.model.oracle.score_cut(self._host.episodes, _ONLY_ROW)[0].tolist()
