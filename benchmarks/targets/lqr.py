"""How well the LQR agents learn: `python -m benchmarks.targets.lqr`."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

import regretgym
from regretgym.agents import LQRCE, LQROFU, LQRTS

EPISODES = 1_000
# The defaults were chosen with lower seeds in view.
FIRST_SEED = 50_000
AGENTS = (LQRTS, LQROFU, LQRCE)


def _turning(_: int) -> dict[str, Any]:
    """An unstable rotation whose angle grows with the step, and inputs that wax and wane."""
    angles = 0.1 * np.arange(20)
    return {
        "A": [1.05 * np.array([[np.cos(x), -np.sin(x)], [np.sin(x), np.cos(x)]]) for x in angles],
        "B": [[[1, 0], [np.cos(3 * x) / 2, 1 + np.sin(3 * x) / 2]] for x in angles],
    }


def _unrelated(seed: int) -> dict[str, Any]:
    """A new random system at every step."""
    rng = np.random.default_rng(seed)
    return {"A": rng.normal(0, 0.55, (20, 4, 4)), "B": rng.normal(0, 0.5, (20, 4, 2))}


SYSTEMS: dict[str, Callable[[int], dict[str, Any]]] = {
    "boeing747": lambda _: {"system": "boeing747"},
    "double-integrator": lambda _: {"system": "double-integrator"},
    **{
        f"random, {n} states": lambda seed, n=n: {
            "system": "random",
            "state_dim": n,
            "instance": seed,
        }
        for n in (2, 4, 6, 8, 10)
    },
    "time-varying, 2 states": _turning,
    "time-varying, 4 states": _unrelated,
}


def _play(agent: Any, system: Any, seeds: int, **settings: Any) -> tuple[Any, Any]:
    """Regrets with shape (seeds, episodes), infinite after a failure, and the optimal costs."""
    regrets, costs = np.full((seeds, EPISODES), np.inf), np.zeros(seeds)
    for row, seed in enumerate(range(FIRST_SEED, FIRST_SEED + seeds)):
        env = regretgym.RecordRegret(gym.make("regretgym/LQR-v0", **system(seed)))
        best: Any = regretgym.oracle(env)
        costs[row] = -best.evaluate(best.gains)
        try:
            agent(env, seed=seed, **settings).learn(episodes=EPISODES)
        except OverflowError:
            continue
        regrets[row] = env.episode_regrets
    return regrets, costs


def _laplacian() -> None:
    print("laplacian (targets for LQRTS: no failure, median ≤ 10,000, worst ≤ 10×, late ≤ 500)")
    variants = [(agent, {}, 200) for agent in AGENTS]
    variants += [(LQRTS, {"safe": False}, 200), (LQRTS, {"theory": True}, 20)]
    variants += [(LQROFU, {"theory": True}, 20)]
    for agent, settings, seeds in variants:
        regrets, _ = _play(agent, lambda _: {}, seeds, **settings)
        totals = regrets.sum(axis=1)
        print(
            f"  {agent.__name__} {settings or ''}: {np.isinf(totals).sum()} of {seeds} fail; "
            f"median {np.median(totals):.4g}; worst {totals.max() / np.median(totals):.3g}×; "
            f"episodes 100 to 1,000 add {np.median(regrets[:, 100:].sum(axis=1)):.4g}"
        )


def _others() -> None:
    print("Median regret; last 100 episodes over the optimal cost, worst of 20 seeds (target: 5%)")
    for name, system in SYSTEMS.items():
        cells = []
        for agent in AGENTS:
            regrets, costs = _play(agent, system, 20)
            worst = (regrets[:, -100:].mean(axis=1) / costs).max()
            cells.append(f"{agent.__name__} {np.median(regrets.sum(axis=1)):,.0f}; {worst:.1%}")
        print(f"  {name}: {' | '.join(cells)}")


if __name__ == "__main__":
    _laplacian()
    _others()
