"""How well the agents learn on metric problems: `python -m benchmarks.targets.metric`."""

import itertools
from collections.abc import Iterable
from typing import Any

import gymnasium as gym
import numpy as np

import regretgym
from regretgym.agents import HOO, AdOptQL, NetQL, OptQL, Random

EPISODES = 20_000
SEEDS = range(20)
# Each of these seeds also picks its own well. Instance 0 is the published well, not a random one.
WELLS, TUNING_WELLS = range(1, 21), range(1000, 1020)
SCALES = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0)


def play(
    agent_class: Any, name: str, seeds: Iterable[int], arguments: Any = (), **settings: Any
) -> tuple[np.ndarray, float]:
    """Regrets with shape (seeds, episodes), and the mean number of cells at the end."""
    regrets, cells = [], []
    budget = {} if agent_class is Random else {"episodes": EPISODES}
    for seed in seeds:
        chosen = {key: seed if value == "seed" else value for key, value in dict(arguments).items()}
        env = regretgym.RecordRegret(gym.make(f"regretgym/{name}-v0", **chosen))
        agent = agent_class(env, seed=seed, **budget, **settings).learn(episodes=EPISODES)
        regrets.append(env.episode_regrets)
        cells.append(getattr(agent, "n_cells", 0))
    return np.array(regrets), float(np.mean(cells))


def _total(regrets: np.ndarray) -> str:
    totals = regrets.sum(axis=1)
    return f"{totals.mean():,.0f} ± {totals.std(ddof=1) / np.sqrt(len(totals)):,.0f}"


def _defaults() -> None:
    print("Regret ± its standard error; last tenth against random's (target: adopt-ql < 10%)")
    on_boxes = [(name, (AdOptQL, NetQL)) for name in ("Oil", "Ambulance", "SmoothMDP")]
    others = [("SineBandit", (HOO, AdOptQL, NetQL)), ("RiverSwim", (OptQL,)), ("DeepSea", (OptQL,))]
    for name, agent_classes in on_boxes + others:
        uniform = play(Random, name, SEEDS[:2])[0].mean()
        print(f"  {name}: random {uniform * EPISODES:,.0f}")
        for agent_class in agent_classes:
            regrets, cells = play(agent_class, name, SEEDS)
            shares = regrets[:, -EPISODES // 10 :].mean(axis=1) / uniform
            proved = play(agent_class, name, SEEDS[:2], theory=True)[0].sum(axis=1).mean()
            print(
                f"    {agent_class.__name__:8} {_total(regrets):>14}, last 10% {shares.mean():.1%}"
                f" (worst seed {shares.max():.1%}), {cells:,.0f} cells; theory=True {proved:,.0f}"
            )


def _tuned(agent_class: Any, sharpness: float, grid: dict[str, Any]) -> float:
    arguments = {"sharpness": sharpness, "instance": "seed"}
    settings = min(
        (dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())),
        key=lambda each: play(agent_class, "Oil", TUNING_WELLS, arguments, **each)[0].sum(),
    )
    regrets, cells = play(agent_class, "Oil", WELLS, arguments, **settings)
    print(f"    {agent_class.__name__:8} {_total(regrets):>14}, {cells:,.0f} cells, {settings}")
    return regrets.sum()


def _tree_against_net() -> None:
    for sharpness, target in ((1, 0.7), (10, 0.4)):
        print(f"Oil at sharpness {sharpness}, {len(WELLS)} wells, six settings each")
        for title, grid in (
            ("scale and partition tuned", None),
            ("scale alone", {"scale": SCALES}),
        ):
            print(f"  {title}")
            tree, net = (_tuned(each, sharpness, grid or each.grid) for each in (AdOptQL, NetQL))
            print(f"    ratio {tree / net:.2f} (target: at most {target})")


def _greedy() -> None:
    grid, losses = np.linspace(0, 1, 101), []
    for instance in SEEDS:
        best = regretgym.oracle(gym.make("regretgym/SmoothMDP-v0", instance=instance))
        rng = np.random.default_rng(instance)
        states, loss = rng.random((500, 1)), 0.0
        for step in range(best.model.horizon):
            rewards = best.model.sample(step, states[:, None], grid[:, None], rng)[1]
            actions = grid[rewards.argmax(axis=1)]
            loss += np.mean(best.v(step, states) - best.q(step, states, actions))
            states = best.model.sample(step, states, actions, rng)[0]
        losses.append(loss)
    print(
        f"SmoothMDP, regret an episode of the largest reward first: {losses[0]:.3f} on instance 0, "
        f"{min(losses):.3f} to {max(losses):.3f} on {len(losses)} instances"
    )


def _pendulum(episodes: int = 3000, window: int = 500) -> None:
    print(
        f"Pendulum-v1, one seed: mean return ± its standard error over the last {window} episodes"
    )
    for agent_class, count in ((Random, window), (AdOptQL, episodes)):
        env = gym.wrappers.RecordEpisodeStatistics(gym.make("Pendulum-v1"), window)
        agent_class(env, seed=0).learn(episodes=count)
        mean, error = np.mean(env.return_queue), np.std(env.return_queue) / np.sqrt(window)
        print(f"  {agent_class.__name__:8} after {count:,} episodes: {mean:,.0f} ± {error:.0f}")


if __name__ == "__main__":
    _defaults()
    _tree_against_net()
    _greedy()
    _pendulum()
