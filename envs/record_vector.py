"""`RecordRegret` for vector environments."""

from typing import Any

import numpy as np
from gymnasium.vector import SyncVectorEnv, VectorEnv, VectorWrapper

from ..core.arrays import Bools, Floats
from .ledger import Ledger
from .oracle import REALIZED_REGRET, REGRET
from .vector import ModelVectorEnv


def record_vector(env: VectorEnv, single_wrapper: type) -> VectorWrapper:
    """The recorder that suits this vector environment."""
    if isinstance(env.unwrapped, ModelVectorEnv):
        return RecordVectorRegret(env)
    if isinstance(env.unwrapped, SyncVectorEnv):
        return RecordEachRegret(env, single_wrapper)
    raise ValueError(
        f"The true states of {type(env.unwrapped).__name__} are out of reach from here. Record "
        "inside it, with gym.make_vec(..., wrappers=[RecordRegret]), and read info['regret']."
    )


class RecordVectorRegret(VectorWrapper, Ledger):
    """Adds `regret` and `realized_regret` to `info`, with Gymnasium's `_regret` masks."""

    def __init__(self, env: VectorEnv) -> None:
        VectorWrapper.__init__(self, env)
        Ledger.__init__(self)
        self._host: Any = env.unwrapped

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        """Record the episodes that this abandons, and start new ones."""
        episodes = self._host.episodes
        abandoned = self._host.reset_mask(options) & ~episodes.over & (episodes.steps > 0)
        self.enter(self._host.model.oracle.score_cut(episodes, np.flatnonzero(abandoned)))
        return self.env.reset(seed=seed, options=options)

    def step(self, actions: Any) -> Any:
        """Step every copy, and record those that end."""
        result = self.env.step(actions)
        ended: Bools = self._host.episodes.over
        if ended.any():
            scores = self._host.model.oracle.score(self._host.episodes, np.flatnonzero(ended))
            self.enter(scores)
            for key, column in (("regret", REGRET), ("realized_regret", REALIZED_REGRET)):
                values: Floats = np.zeros(self.num_envs)
                values[ended] = scores[:, column]
                result[4].update({key: values, f"_{key}": ended.copy()})
        return result


class RecordEachRegret(VectorWrapper, Ledger):
    """Puts a recorder on each environment of a `SyncVectorEnv`; all write to the same lists."""

    def __init__(self, env: VectorEnv, single_wrapper: type) -> None:
        VectorWrapper.__init__(self, env)
        Ledger.__init__(self)
        base: Any = env.unwrapped
        base.envs = [single_wrapper(each) for each in base.envs]
        for each in base.envs:
            each.episode_regrets = self.episode_regrets
            each.episode_realized_regrets = self.episode_realized_regrets
            each.episode_returns = self.episode_returns
