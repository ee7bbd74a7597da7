"""How well the counting agents learn: `python -m benchmarks.targets.counted [--rlberry PYTHON]`."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

import regretgym
from regretgym.agents import PSRL, UCBVI, NetUCBVI, Random

SEEDS = range(20)
TUNING_SEEDS = [1000, 1001]
EPISODES, NET_EPISODES = 2_000, 10_000
CHAINS = {"RiverSwim": {"n_states": 12, "horizon": 40}, "DeepSea": {"size": 20}}
AGENTS = {
    "ucbvi": (UCBVI, {}),
    "ucbvi, bernstein": (UCBVI, {"bonus": "bernstein"}),
    "psrl": (PSRL, {}),
    "ucbvi, theory": (UCBVI, {"theory": True, "episodes": EPISODES}),
}
# Six settings each, like our own grids. The first is rlberry's default. `largest_reward` is what
# the environment declares: less than 1 tells the agent that returns are far below H.
PEER_GRIDS = {
    "UCBVIAgent": [
        {"bonus_scale_factor": scale, "largest_reward": largest}
        for largest in (1.0, 0.25, 0.05)
        for scale in (1.0, 0.01)
    ],
    "PSRLAgent": [
        {},
        {"bernoullized_reward": False},
        *(
            {
                "bernoullized_reward": False,
                "scale_prior_reward": reward,
                "scale_prior_transition": transition,
            }
            for reward in (0.1, 0.01)
            for transition in (0.01, 0.001)
        ),
    ],
}


def _make(name: str, seed: int, arguments: dict[str, Any]) -> Any:
    instance = {"instance": seed} if name in ("DeepSea", "Oil", "SmoothMDP") else {}
    return gym.make(f"regretgym/{name}-v0", **arguments, **instance)


def _regrets(agent: Any, settings: Any, name: str, episodes: int, seeds: Any = SEEDS) -> Any:
    rows = []
    for seed in seeds:
        env = regretgym.RecordRegret(_make(name, seed, CHAINS.get(name, {})))
        agent(env, seed=seed, **settings).learn(episodes=episodes)
        rows.append(env.episode_regrets)
    return np.array(rows)


def _summary(totals: Any) -> str:
    return f"{np.mean(totals):,.0f} ± {np.std(totals, ddof=1) / np.sqrt(len(totals)):.0f}"


def _chains() -> None:
    for name, arguments in CHAINS.items():
        optimum = regretgym.oracle(_make(name, 0, arguments)).v(0, 0)
        print(f"{name} {arguments}, {EPISODES:,} episodes: regret (mean ± standard error)")
        for label, (agent, settings) in AGENTS.items():
            regrets = _regrets(agent, settings, name, EPISODES)
            solved = np.sum(regrets[:, -200:].mean(axis=1) < 0.1 * optimum)
            target = "" if "theory" in settings else " (target: all)"
            print(f"  {label}: {_summary(regrets.sum(axis=1))}; solved {solved} of 20{target}")


def _nets() -> None:
    for name in ("Oil", "Ambulance", "SmoothMDP"):
        print(f"{name}, {NET_EPISODES:,} episodes: regret, and the last 1,000 beside random's")
        uniform = _regrets(Random, {}, name, 1_000).mean()
        for agent in (NetUCBVI, PSRL):
            regrets = _regrets(agent, {"episodes": NET_EPISODES}, name, NET_EPISODES)
            shares = regrets[:, -1_000:].mean(axis=1) / uniform
            target = " (target: under 10%)" if (name, agent) == ("Oil", NetUCBVI) else ""
            print(
                f"  {agent.__name__}: {_summary(regrets.sum(axis=1))}; "
                f"mean {shares.mean():.1%}, worst seed {shares.max():.1%}{target}"
            )


def _ask(python: str, name: str, agent: str, grid: Any, seeds: list[int]) -> Any:
    """Regrets with shape (settings, seeds), on the first seed's instance."""
    best: Any = regretgym.oracle(_make(name, seeds[0], CHAINS[name]))
    model, steps = best.model, range(best.model.horizon)
    values = best.q(*np.ogrid[: model.horizon, : model.problem.n_states, : model.problem.n_actions])
    request = {
        "transitions": [model.transitions(step).tolist() for step in steps],
        "rewards": [model.rewards(step).tolist() for step in steps],
        "gaps": (values.max(axis=-1, keepdims=True) - values).tolist(),
        "stage_dependent": not model.problem.stationary,
        "agent": agent,
        "episodes": EPISODES,
        "grid": grid,
        "seeds": seeds,
    }
    script = Path(__file__).parent.parent / "peers" / "rlberry_regret.py"
    answer = subprocess.run(
        [python, script], input=json.dumps(request), stdout=subprocess.PIPE, text=True, check=True
    )
    return np.array(json.loads(answer.stdout.splitlines()[-1]))


def _rlberry(python: str, seeds: int) -> None:
    print(f"rlberry on {seeds} seeds (target: no lower than our defaults, above)")
    for name in CHAINS:
        for agent, grid in PEER_GRIDS.items():
            tuned = grid[_ask(python, name, agent, grid, TUNING_SEEDS).mean(axis=1).argmin()]
            default, best = _ask(python, name, agent, [grid[0], tuned], list(range(seeds)))
            print(f"  {name}, {agent}: default {_summary(default)}; {_summary(best)} with {tuned}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rlberry", metavar="PYTHON", help="an interpreter with rlberry 0.5.0")
    parser.add_argument("--peer-seeds", type=int, default=5)
    options = parser.parse_args()
    _chains()
    _nets()
    if options.rlberry:
        _rlberry(options.rlberry, options.peer_seeds)
