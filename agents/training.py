"""The loop behind `Agent.learn`: compiled where both sides allow it, otherwise step by step."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.compiled import is_compiled
from ..core.episodes import Episodes
from ..core.loop import CompiledLoop

if TYPE_CHECKING:
    from .base import Agent

# Compiled code cannot be interrupted, so it returns to Python about this often.
_BATCH_SECONDS = 0.05


@dataclass
class Bookmark:
    """Where `learn` left its environment, so that the next call can go on from there."""

    observation: Any  # None between episodes
    episodes: Episodes | None  # a copy of the state of one of our environments


class Training:
    """One call of `learn`."""

    def __init__(self, agent: "Agent", env: Any, steps: int, episodes: int) -> None:
        self._agent, self._env = agent, env
        self._steps, self._episodes = steps, episodes
        live = getattr(env.unwrapped, "episodes", None)
        self._live = live if isinstance(live, Episodes) else None
        self._observation: Any = None

    def run(self) -> None:
        """Play until the steps or the episodes are used up."""
        agent = self._agent
        loop = getattr(self._env, "compiled_loop", None)
        self._resume(agent.bookmark)
        try:
            if loop is not None and is_compiled(agent.learner) and not agent.needs_each_step:
                self._play_compiled(loop)
            else:
                self._play_step_by_step()
        finally:
            snapshot = self._live and Episodes(*(array.copy() for array in self._live))  # pyright: ignore[reportArgumentType]
            agent.bookmark = Bookmark(self._observation, snapshot)

    def _resume(self, bookmark: Bookmark | None) -> None:
        live = self._live
        if bookmark is None:
            self._reset(self._agent.seed)
        elif live is not None and bookmark.episodes is not None:
            if not live.streams.any():  # never reset: a loaded agent's new environment
                self._reset(None)
                self._env.unwrapped.restore(bookmark.episodes)
            if all(map(np.array_equal, live, bookmark.episodes)):
                self._observation = bookmark.observation
        # Otherwise someone else may have used the environment, and the next episode starts afresh.

    def _reset(self, seed: int | None) -> None:
        self._observation, _ = self._env.reset(seed=seed)
        self._agent.start_episode()

    def _play_step_by_step(self) -> None:
        agent, step_env, counted_step = self._agent, self._env.step, self._agent.tally.step.data
        while self._steps and self._episodes:
            if self._observation is None:
                self._reset(None)
            observation, self._observation = self._observation, None
            action = agent.act(observation)
            reached, reward, terminated, truncated, _ = step_env(action)
            agent.observe(observation, action, reward, reached, terminated)
            self._steps -= 1
            if terminated or truncated or not counted_step[0]:
                self._episodes -= 1
            else:
                self._observation = reached

    def _play_compiled(self, loop: CompiledLoop) -> None:
        agent, live = self._agent, self._live
        assert live is not None
        if self._observation is None and not live.over[0]:
            self._reset(None)
        self._observation, batch = None, 1
        while self._steps and self._episodes:
            started = time.perf_counter()
            taken, finished, wants_memory = loop(
                agent.learner, self._steps, min(batch, self._episodes)
            )
            self._steps -= taken
            self._episodes -= finished
            agent.tally.total[0] += taken
            if wants_memory:
                agent.grow()
            is_quick = time.perf_counter() - started < _BATCH_SECONDS
            batch = max(batch, 4 * finished) if is_quick else max(1, batch // 2)
        agent.tally.step[0] = 0 if live.over[0] else live.steps[0]
        self._observation = None if live.over[0] else self._env.unwrapped.observation()
