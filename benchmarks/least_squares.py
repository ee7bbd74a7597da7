"""The cost of an episode of the least-squares agents, as their history grows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import gymnasium as gym

from regretgym.agents import LSVIPHE, RLSVI, OptLSVI

from .timing import Row, once, seconds, slowdown, speedup


def _warm(agent_class: Any, env_id: str, **settings: Any) -> Any:
    """A new agent whose code is compiled."""
    agent_class(gym.make(f"regretgym/{env_id}"), seed=0, **settings).learn(episodes=1)
    return agent_class(gym.make(f"regretgym/{env_id}"), seed=0, **settings)


def measure() -> Iterator[Row]:
    for agent_class in (OptLSVI, RLSVI):
        agent = _warm(agent_class, "LowRank-v0").learn(episodes=600)
        early = seconds(partial(agent.learn, episodes=200)) / 200
        late = seconds(partial(agent.learn(episodes=98_200).learn, episodes=200)) / 200
        what = f"{agent_class.__name__} on LowRank-v0: an episode at K=100,000 against K=1,000"
        yield slowdown(what, late, early, 1.2)

    exact, quick = (
        once(
            partial(_warm(OptLSVI, "ContinuousLowRank-v0", incremental=form).learn, episodes=10_000)
        )
        for form in (False, True)
    )
    what = "OptLSVI on ContinuousLowRank-v0, 10,000 episodes: incremental against exact"
    yield speedup(what, quick, exact, 50)

    for agent_class in (RLSVI, LSVIPHE):
        duration = once(partial(_warm(agent_class, "SparseMountainCar-v0").learn, episodes=60))
        what = f"{agent_class.__name__} on SparseMountainCar-v0: an episode, over the first 60"
        yield Row(what, 1000 * duration / 60, "ms", at_most=20)
