"""What ten times the episodes, seeds, states, horizon or copies cost in time and memory."""

import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym

import regretgym

from .timing import Row, seconds

# A little over ten, for noise and for caches that the larger job outgrows.
LINEAR = 13


def measure() -> Iterator[Row]:
    jobs: dict[str, Callable[[int], Any]] = {
        "episodes of rlsvi on RiverSwim": lambda k: _run("rlsvi", "RiverSwim-v0", 20_000 * k),
        "episodes of optlsvi on LowRank": lambda k: _run("optlsvi", "LowRank-v0", 2000 * k),
        "episodes of adopt-ql on Oil": lambda k: _run("adopt-ql", "Oil-v0", 20_000 * k),
        "episodes of lqr-ts": lambda k: _run("lqr-ts", "LQR-v0", 2000 * k),
        "states of RiverSwim, rlsvi": lambda k: _run(
            "rlsvi", "RiverSwim-v0", 500, n_states=100 * k
        ),
        "states of RiverSwim, ucbvi": lambda k: _run(
            "ucbvi", "RiverSwim-v0", 500, n_states=100 * k
        ),
        "states of LowRank, rlsvi": lambda k: _run("rlsvi", "LowRank-v0", 300, n_states=200 * k),
        "horizon of RiverSwim, rlsvi": lambda k: _run(
            "rlsvi", "RiverSwim-v0", 2000, horizon=100 * k
        ),
        "seeds": lambda k: regretgym.compare(
            ["rlsvi"], "RiverSwim-v0", episodes=2000, seeds=10 * k, workers=1, progress=False
        ),
        "copies of DeepSea": _vector,
    }
    for what, job in jobs.items():
        small, large = (seconds(lambda k=k, job=job: job(k), 2) for k in (1, 10))
        yield Row(f"Time at ten times the size: {what}", large / small, "×", at_most=LINEAR)
        small, large = (_peak(job, k) for k in (1, 10))
        yield Row(f"Memory at ten times the size: {what}", large / small, "×", at_most=LINEAR)


def _run(agent: str, env: str, episodes: int, **settings: int) -> None:
    regretgym.run(agent, env, episodes=episodes, seed=0, env_kwargs=settings)


def _vector(factor: int) -> None:
    env = gym.make_vec("regretgym/DeepSea-v0", 1024 * factor)
    env.reset(seed=0)
    actions = env.action_space.sample()
    for _ in range(500):
        env.step(actions)


def _peak(job: Callable[[int], Any], factor: int) -> int:
    tracemalloc.start()
    job(factor)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
