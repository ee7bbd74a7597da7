"""One run: a pure function of agent, environment, settings and seed."""

import random
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from ..agents import sb3
from ..agents.base import Agent
from ..core import checks
from ..core.arrays import Floats
from ..core.describe import problem
from ..core.problem import Problem
from ..registry import require_fit
from . import env_ids, makers, seeds
from .referee import CHUNK, BudgetSpent, Referee

_BYTES_PER_EPISODE = 24
METHODS = {
    "act": "act(observation)",
    "observe": "observe(observation, action, reward, next_observation, terminated)",
}


@dataclass(frozen=True, eq=False)
class Result:
    """What one run measured. Each array has one entry per episode, and is not cumulative.

    Attributes:
        returns: The sum of the rewards.
        regret: The sum of `v(h, s) - q(h, s, a)`; None where the environment has no oracle.
        realized_regret: `v(0, s0)` minus the return; None likewise.
        seconds: The time that building and training the agent took.
        agent: The trained agent.
    """

    returns: Floats
    regret: Floats | None = None
    realized_regret: Floats | None = None
    seconds: float = float("nan")
    agent: Any = field(default=None, repr=False)


def run(
    agent: Any,
    env: str | EnvSpec,
    episodes: int = 1000,
    seed: int = 0,
    env_kwargs: dict[str, Any] | None = None,
    agent_kwargs: dict[str, Any] | None = None,
) -> Result:
    """Let one agent learn for exactly this many episodes, in this process.

    Args:
        agent: A name from `regretgym list`, `"file.py:Name"`, `"package.module:Name"`, a class
            with `act` and `observe`, an SB3 class, or a function `(env, seed)` that returns an
            agent or trains on `env` itself.
        env: One of our ids, with or without `regretgym/`, or any other Gymnasium id.
        episodes: The number of episodes.
        seed: Picks the agent's draws, the noise, and the `instance` unless that is pinned.
        env_kwargs: The environment's arguments.
        agent_kwargs: The agent's settings.
    """
    episodes = checked_episodes(episodes)
    seed = checks.integer("seed", seed, 0, seeds.LARGEST_SEED)
    source = makers.agent_source(agent)
    with source.bundle.importable(), closing(env_for_seed(env, seed, env_kwargs)) as made:
        check_fit(source.load(), made, agent_kwargs or {})
        referee, learner = Referee(made, seed, episodes), None
        made.action_space.seed(seeds.sampled_actions(seed))
        started = time.perf_counter()
        with _global_generators(seed), suppress(BudgetSpent):
            learner = makers.make_agent(source, referee, seed, agent_kwargs, episodes)
            _train(learner, referee)
        referee.finish()
    seconds = time.perf_counter() - started
    if referee.remaining:
        raise RuntimeError(
            f"{source.name} stopped after {episodes - referee.remaining:,} of {episodes:,} "
            "episodes. A function must return an agent, or play them all on the env it is given."
        )
    for name, values in referee.records.items():
        checks.finite_array(name, values)
    return Result(**referee.records, seconds=seconds, agent=learner)


def checked_episodes(value: Any, name: str = "episodes") -> int:
    """A number of episodes whose records fit in memory."""
    episodes = checks.integer(name, value)
    checks.memory(f"The records of {episodes:,} episodes", episodes * _BYTES_PER_EPISODE)
    return episodes


def kwargs_for_seed(spec: EnvSpec, seed: int, kwargs: dict[str, Any] | None) -> dict[str, Any]:
    """The environment's arguments, with the seed's own instance unless one is pinned."""
    varies = "instance" in env_ids.model_settings(spec)
    return ({"instance": seeds.instance(seed)} if varies else {}) | (kwargs or {})


def env_for_seed(env: str | EnvSpec, seed: int, kwargs: dict[str, Any] | None) -> gym.Env[Any, Any]:
    """The environment that a run with this seed faces."""
    spec = env_ids.env_spec(env)
    return env_ids.make_env(spec, **kwargs_for_seed(spec, seed, kwargs))


def check_fit(maker: Any, env: gym.Env[Any, Any], settings: dict[str, Any]) -> None:
    """Refuse an agent whose row in the registry needs something that the environment lacks."""
    if name := makers.row_name(maker):
        require_fit(name, problem(env, settings.get("horizon")).traits)


def _train(learner: Any, referee: Referee) -> None:
    if isinstance(learner, Agent) and not isinstance(learner.env, Problem):
        for done in range(0, total := referee.remaining, CHUNK):
            learner.learn(episodes=min(CHUNK, total - done))
            referee.store()
    elif sb3.is_algorithm(type(learner)):
        # Schedules, such as DQN's ε, run over the most steps that the episodes can take.
        facts = problem(referee)
        learner.learn(referee.remaining * (facts.time_limit or facts.horizon))
    elif learner is not None and referee.remaining > 0:
        for name, signature in METHODS.items():
            if not callable(getattr(learner, name, None)):
                raise TypeError(f"{type(learner).__name__} needs a method {signature}.")
        referee.play(learner.act, learner.observe)


@contextmanager
def _global_generators(seed: int) -> Iterator[None]:
    """Seed the generators that agents use without asking, and put them back afterwards."""
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.manual_seed(seed)
            torch.set_num_threads(1)  # sums, and so results, depend on the number of threads
        yield
