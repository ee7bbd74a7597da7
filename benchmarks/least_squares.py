"""The cost of an episode of the least-squares agents, as their history grows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from regretgym import RecordRegret
from regretgym.agents import LSVIPHE, RLSVI, OptLSVI

from .sizes import make
from .timing import Row, duration, once, seconds, slowdown, speedup


def _warm(agent_class: Any, env_id: str, **settings: Any) -> Any:
    """A new agent whose code is compiled."""
    first, second = (agent_class(RecordRegret(make(env_id)), seed=0, **settings) for _ in range(2))
    first.learn(episodes=1)
    return second


def measure() -> Iterator[Row]:
    for agent_class in (OptLSVI, RLSVI):
        agent = _warm(agent_class, "LowRank-v0").learn(episodes=600)
        early = seconds(partial(agent.learn, episodes=200)) / 200
        late = seconds(partial(agent.learn(episodes=98_200).learn, episodes=200)) / 200
        what = f"{agent_class.__name__} on LowRank-v0: an episode at K=100,000 against K=1,000"
        yield slowdown(what, late, early, 1.2)

    agents = [_warm(OptLSVI, "ContinuousLowRank-v0", incremental=form) for form in (False, True)]
    exact, quick = (once(partial(agent.learn, episodes=10_000)) for agent in agents)
    what = "OptLSVI on ContinuousLowRank-v0, 10,000 episodes: incremental against exact"
    yield speedup(what, quick, exact, 50)
    exact, quick = (sum(agent.env.episode_regrets) for agent in agents)
    yield Row(
        "The regret of those two runs",
        quick / exact,
        "×",
        f"{quick:.3g} against {exact:.3g}",
        at_most=1.5,
    )

    for agent_class in (RLSVI, LSVIPHE):
        taken = once(partial(_warm(agent_class, "SparseMountainCar-v0").learn, episodes=60))
        what = f"{agent_class.__name__} on SparseMountainCar-v0: an episode, over the first 60"
        yield duration(what, taken / 60, 0.02)
