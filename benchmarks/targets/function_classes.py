"""The neural agents' learning targets, with Stable-Baselines3's DQN on the same budgets.

python -m benchmarks.targets.function_classes [--parts ...] [--agents ...] [--seeds N]
"""

import argparse
import time
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import numpy as np

import regretgym
from regretgym.agents.function_classes import MLP
from regretgym.core.arrays import Floats
from regretgym.experiments.single_run import env_for_seed
from regretgym.registry import AGENTS

# MountainCar-v0 in hyperparams/dqn.yml of DLR-RM/rl-baselines3-zoo, at commit ce95481.
ZOO = {
    "learning_rate": 4e-3,
    "batch_size": 128,
    "buffer_size": 10_000,
    "learning_starts": 1000,
    "gamma": 0.98,
    "target_update_interval": 600,
    "train_freq": 16,
    "gradient_steps": 8,
    "exploration_fraction": 0.2,
    "exploration_final_eps": 0.07,
    "policy_kwargs": {"net_arch": [256, 256]},
}
ENTRANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "mlp": ("lsvi-phe", {"function_class": "mlp"}),
    "mlp-one-step": ("lsvi-phe", {"function_class": MLP(lookahead=1)}),
    "boot-dqn": ("boot-dqn", {}),
    "dqn": ("dqn", {"gamma": 0.99}),
    "dqn-zoo": ("dqn", ZOO),
}
PARTS = ["sparse", "sea", "dense"]
SEA_EPISODES, WINDOW, FINDS = 1000, 50, 40


def car(entrant: str, env_id: str, episodes: int, seed: int) -> Any:
    """A run on Gymnasium's own observation, which the Zoo's settings were tuned for."""
    agent, settings = ENTRANTS[entrant]
    return regretgym.run(agent, env_id, episodes, seed, {"observe_step": False}, settings)


def sparse(entrant: str, seed: int) -> float:
    """The share of episodes 80 to 100 that reach the goal."""
    return car(entrant, "SparseMountainCar-v0", 100, seed).returns[79:].mean()


def dense(entrant: str, seed: int) -> float:
    """The mean regret of episodes 251 to 300."""
    return car(entrant, "MountainCar-v0", 300, seed).regret[250:].mean()


def sea(entrant: str, seed: int, size: int) -> float:
    """The episode by which 40 of the last 50 have found the treasure, or infinity."""
    agent, settings = ENTRANTS[entrant]
    if agent == "dqn":  # its ε follows the budget, so it cannot stop early
        shown = {"size": size, "observation": "grid"}
        run = regretgym.run(agent, "DeepSea-v0", SEA_EPISODES, seed, shown, settings)
        return _solved_at(run.returns)
    env = regretgym.RecordRegret(env_for_seed("DeepSea-v0", seed, {"size": size}))
    learner = resolve_name(AGENTS[agent].path)(env, seed, **settings)
    while len(env.episode_returns) < SEA_EPISODES and _solved_at(env.episode_returns) == np.inf:
        learner.learn(episodes=10)
    return _solved_at(env.episode_returns)


def _solved_at(returns: Any) -> float:
    finds = np.convolve(np.append(0, returns) > 0.5, np.ones(WINDOW))[: len(returns) + 1]
    return float(np.argmax(finds >= FINDS)) if finds.max() >= FINDS else np.inf


def _measure(what: str, seeds: int, one: Callable[[int], float]) -> Floats:
    started = time.process_time()
    values = np.array([one(seed) for seed in range(seeds)])
    seconds = (time.process_time() - started) / seeds
    print(f"{what}: {values.round(2).tolist()} ({seconds:.0f} CPU seconds a seed)")
    return values


def report(part: str, entrant: str, seeds: int) -> None:
    """Print one agent's figures for each seed, and their summary beside the target."""
    if part == "sparse":
        shares = _measure(f"sparse, {entrant}", seeds, lambda seed: sparse(entrant, seed))
        target = " (target: 7 of 10)" if entrant == "mlp" else ""
        print(f"  goal in most of episodes 80-100: {sum(shares > 0.5)} of {seeds} seeds{target}")
    elif part == "dense":
        regrets = _measure(f"dense, {entrant}", seeds, lambda seed: dense(entrant, seed))
        print(f"  regret an episode in episodes 251-300: {regrets.mean():.1f}")
    elif entrant in ("mlp", "boot-dqn", "dqn"):
        for size, wanted in ((10, "every seed"), (20, "most seeds")):
            solved = _measure(
                f"DeepSea {size}, {entrant}", seeds, lambda seed, n=size: sea(entrant, seed, n)
            )
            target = "" if entrant == "dqn" else f" (target: {wanted})"
            print(f"  solved on {np.isfinite(solved).sum()} of {seeds} seeds{target}")


def main() -> None:
    """Run the parts and the agents that the command line names; by default all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--agents", nargs="+", choices=list(ENTRANTS), default=list(ENTRANTS))
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    for part in arguments.parts:
        for entrant in arguments.agents:
            report(part, entrant, arguments.seeds)


if __name__ == "__main__":
    main()
