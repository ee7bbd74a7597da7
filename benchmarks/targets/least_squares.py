"""What the least-squares agents learn with their defaults, beside the targets.

`python -m benchmarks.targets.least_squares [part ...]` runs the named parts, or those in `USUAL`.
"""

import sys
from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Any

import gymnasium as gym
import numpy as np

import regretgym
from regretgym import registry

THREE = ("optlsvi", "rlsvi", "lsvi-phe")
EXPLORING = (*THREE, "opt-rlsvi")
INSTANCES = range(20)


def start(agent: str, env_id: str, seed: int, env_kwargs: dict[str, Any], **settings: Any) -> Any:
    """An agent on a recorded environment. The seed also picks the instance, if there are any."""
    instance = {} if env_id.endswith(("Swim-v0", "Car-v0")) else {"instance": seed}
    env = regretgym.RecordRegret(gym.make(f"regretgym/{env_id}", **instance, **env_kwargs))
    return resolve_name(registry.AGENTS[agent].path)(env, seed=seed, **settings)


def _regrets(
    agent: str,
    env_id: str,
    episodes: int,
    seeds: Iterable[int] = INSTANCES,
    env_kwargs: dict[str, Any] | None = None,
    **settings: Any,
) -> Any:
    runs = (start(agent, env_id, seed, env_kwargs or {}, **settings) for seed in seeds)
    return np.array([run.learn(episodes=episodes).env.episode_regrets for run in runs])


def river() -> None:
    """RiverSwim, 12 states, H=40, 10,000 episodes, 50 seeds (median ≤ 250, worst ≤ 1,000)."""
    for agent in EXPLORING:
        arguments = {"n_states": 12, "horizon": 40}
        totals = _regrets(agent, "RiverSwim-v0", 10_000, range(50), arguments).sum(axis=1)
        print(f"  {agent}: median {np.median(totals):.0f}, worst {totals.max():.0f}")


def _solved_at(agent: str, seed: int, budget: int, **env_kwargs: Any) -> float:
    """The episode at which fewer than 90% have left the diagonal; the first 100 could be luck."""
    run = start(agent, "DeepSea-v0", seed, env_kwargs)
    while len(run.env.episode_regrets) < budget:
        left = np.array(run.learn(episodes=250).env.episode_regrets) > 0.1
        episodes = np.arange(1, len(left) + 1)
        if (solved := (np.cumsum(left) < 0.9 * episodes) & (episodes >= 100)).any():
            return episodes[solved][0]
    return np.inf


def sea() -> None:
    """DeepSea: size 30 on 20 instances (all within 2,000)."""
    for agent in THREE:
        slowest = max(_solved_at(agent, seed, 2000, size=30) for seed in INSTANCES)
        print(f"  {agent}, size 30: the slowest is solved at episode {slowest}")


def low_rank() -> None:
    """LowRank-v0, 10,000 episodes (under 10% of random's; second half under 50% of the first)."""
    uniform = _regrets("random", "LowRank-v0", 10_000).sum(axis=1).mean()
    print(f"  random: {uniform:,.0f}")
    for agent in (*EXPLORING, "lsvi"):
        regrets = _regrets(agent, "LowRank-v0", 10_000)
        totals, halves = regrets.sum(axis=1), regrets[:, 5000:].sum() / regrets[:, :5000].sum()
        print(
            f"  {agent}: mean {totals.mean():,.1f} ({totals.mean() / uniform:.2%} of random's), "
            f"worst {totals.max():,.0f}; the second half adds {halves:.0%} of the first"
        )


def lock() -> None:
    """LowRankLock-v0, H=20, 1,000 episodes (the exploring agents open it, ε-greedy does not)."""
    for agent, settings in (*((name, {}) for name in EXPLORING), ("lsvi", {"epsilon": 0.1})):
        regrets = _regrets(agent, "LowRankLock-v0", 1000, INSTANCES, {"horizon": 20}, **settings)
        opened = ((regrets[:, -100:] < 0.5).mean(axis=1) > 0.9).sum()
        print(f"  {agent}: open at the end on {opened} of 20; regret {regrets.sum() / 20:.0f}")


def states() -> None:
    """LowRank-v0 with 100 and 10,000 states, 500 episodes (regret grows under 2×)."""
    for agent in EXPLORING:
        few, many = (
            _regrets(agent, "LowRank-v0", 500, INSTANCES, {"n_states": size}).sum(axis=1).mean()
            for size in (100, 10_000)
        )
        print(f"  {agent}: {few:.1f} and {many:.1f}, {many / few:.2f}×")


def _incremental(episodes: int) -> None:
    for agent in EXPLORING:
        exact, quick = (
            _regrets(agent, "ContinuousLowRank-v0", episodes, incremental=form).sum(axis=1).mean()
            for form in (False, True)
        )
        print(f"  {agent}: exact {exact:.1f}, incremental {quick:.1f}, {quick / exact:.2f}×")


def incremental() -> None:
    """ContinuousLowRank-v0, 400 episodes (the incremental form's regret within 1.5×)."""
    _incremental(400)


def incremental_long() -> None:
    """The same over 10,000 episodes, which takes the exact form hours (within 1.5×)."""
    _incremental(10_000)


def theory() -> None:
    """What `theory=True` costs on LowRank-v0: 10,000 episodes, 3 instances."""
    for agent in ("random", *EXPLORING):
        settings = {} if agent == "random" else {"theory": True}
        episodes = 1000 if agent == "lsvi-phe" else 10_000  # its 301 samples are slow
        regrets = _regrets(agent, "LowRank-v0", episodes, range(3), **settings)
        print(f"  {agent}: {regrets.mean():.2f} an episode, over {episodes:,}")


def sparse_car() -> None:
    """SparseMountainCar-v0, 10 seeds (the goal in at least 90% of episodes 40 to 60)."""
    for agent in THREE:
        runs = (start(agent, "SparseMountainCar-v0", seed, {}) for seed in range(10))
        goals = np.array([run.learn(episodes=60).env.episode_returns[39:] for run in runs])
        print(f"  {agent}: {goals.mean():.0%}; the worst seed has {goals.mean(axis=1).min():.0%}")


def dense_car() -> None:
    """MountainCar-v0, 10 seeds (regret under 30 an episode by episode 300)."""
    for agent in THREE:
        late = _regrets(agent, "MountainCar-v0", 300, range(10))[:, 280:].mean(axis=1)
        print(f"  {agent}: {late.mean():.1f} in the last 20; the worst seed has {late.max():.1f}")


USUAL = (river, sea, low_rank, lock, states, incremental, theory, sparse_car, dense_car)

if __name__ == "__main__":
    parts = {part.__name__: part for part in (*USUAL, incremental_long)}
    for part in [parts[name] for name in sys.argv[1:]] or USUAL:
        print(part.__doc__)
        part()
