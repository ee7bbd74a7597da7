"""MatrixRL's regret and API's suboptimality: `python -m benchmarks.targets.privileged`.

It also draws docs/images/api-misspecification.png.
"""

from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.figure import Figure

import regretgym
from regretgym.agents import API, MatrixRL, Random

from .low_rank import INSTANCES, suboptimality

EPISODES = 10_000
RANKS = (5, 20)
EPSILONS = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.3])
FIGURE = Path(__file__).parents[2] / "docs" / "images" / "api-misspecification.png"


def _regrets(agent_class: Any, name: str, env_kwargs: dict[str, Any], **settings: Any) -> Any:
    rows = []
    for instance in INSTANCES:
        env = regretgym.RecordRegret(gym.make(f"regretgym/{name}", instance=instance, **env_kwargs))
        agent_class(env, seed=instance, **settings).learn(episodes=EPISODES)
        rows.append(env.episode_regrets)
    return np.array(rows)


def _matrix_rl() -> None:
    print(f"matrix-rl, {len(INSTANCES)} instances of {EPISODES:,} episodes")
    for name, arguments, theories in (
        ("LowRank-v0", {}, (False, True)),
        ("LowRankLock-v0", {"horizon": 20}, (False,)),
    ):
        uniform = _regrets(Random, name, arguments)
        print(f"  {name} {arguments}: random's regret is {uniform.sum(axis=1).mean():,.0f}")
        for theory in theories:
            regrets = _regrets(MatrixRL, name, arguments, theory=theory)
            shares = regrets[:, -1000:].mean(axis=1) / uniform.mean(axis=1)
            target = "" if theory or arguments else " (target: under 10%)"
            print(
                f"    theory={theory}: regret {regrets.sum(axis=1).mean():,.1f}; the last 1,000 "
                f"episodes have {shares.mean():.3%} of random's, "
                f"at worst {shares.max():.3%}{target}"
            )


def _plans(env_kwargs: dict[str, Any], **settings: Any) -> tuple[Any, float]:
    """Each instance's suboptimality, and the mean number of simulator calls."""
    losses, calls = [], []
    for instance in INSTANCES:
        env = gym.make("regretgym/LowRank-v0", instance=instance, **env_kwargs)
        agent = API(env, seed=instance, **settings)
        losses.append(suboptimality(env, agent.policy))
        calls.append(agent.simulator_calls)
    return np.array(losses), float(np.mean(calls))


def _api() -> None:
    print(f"api on LowRank-v0, means of {len(INSTANCES)} instances")
    budgets: list[Any] = [({}, {"rollouts": count}) for count in (10, 100, 1000)]
    budgets += [({"n_states": 10_000}, {}), ({}, {"theory": True, "accuracy": 0.02})]
    for arguments, settings in budgets:
        losses, calls = _plans(arguments, **settings)
        print(f"  {arguments | settings}: {calls:,.0f} calls, suboptimality {losses.mean():.4f}")

    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes = figure.subplots()
    for rank, color in zip(RANKS, ("#0072b2", "#e67814"), strict=True):
        losses = np.array([_plans({"rank": rank, "misspecification": e})[0] for e in EPSILONS])
        means, theory = losses.mean(axis=1), EPSILONS * np.sqrt(rank)
        for epsilon, mean, rate in zip(EPSILONS, means, theory, strict=True):
            print(f"  d={rank:<2} ε={epsilon:<5g}: suboptimality {mean:.4f}, ε√d {rate:.4f}")
        axes.plot(EPSILONS[1:], means[1:], "o-", color=color, label=f"measured, d = {rank}")
        low, high = losses[1:].min(axis=1), losses[1:].max(axis=1)
        axes.fill_between(EPSILONS[1:], low, high, color=color, alpha=0.15, linewidth=0)
        axes.plot(EPSILONS[1:], theory[1:], "--", color=color, label=f"ε√d, d = {rank}")
    axes.set(xscale="log", yscale="log", xlabel="misspecification ε", ylabel="exact suboptimality")
    axes.set_title(f"api on LowRank-v0: mean and range of {len(INSTANCES)} instances", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(FIGURE, dpi=120)


if __name__ == "__main__":
    _matrix_rl()
    _api()
