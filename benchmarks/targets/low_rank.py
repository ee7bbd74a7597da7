"""How hard the low-rank families are: `python -m benchmarks.targets.low_rank`."""

from typing import Any

import gymnasium as gym
import numpy as np

import regretgym
from regretgym.agents import OptLSVI, Random

INSTANCES = range(20)
TREE_EPISODES = 10_000


def suboptimality(env: gym.Env[Any, Any], policy: Any) -> float:
    """V* less the policy's exact value, from the start."""
    best: Any = regretgym.oracle(env)
    optimum = best.model.initial @ best.v(0, np.arange(len(best.model.initial)))
    return optimum - best.evaluate(policy)


def _fixed_policies() -> None:
    print("LowRank-v0: regret an episode of fixed policies")
    for n_states in (100, 10_000):
        losses = []
        for instance in INSTANCES:
            env: Any = gym.make("regretgym/LowRank-v0", n_states=n_states, instance=instance)
            rewards = env.model.rewards(0)
            policies = np.full(rewards.shape, 1 / rewards.shape[1]), rewards.argmax(axis=1)
            losses.append([suboptimality(env, policy) for policy in policies])
        uniform, myopic = np.mean(losses, axis=0)
        print(f"  {n_states:>6,} states: uniform {uniform:.2f}, largest reward first {myopic:.3f}")


def _episodes_to_leaf(agent_class: Any, instance: int) -> float:
    env = regretgym.RecordRegret(gym.make("regretgym/HardTree-v0", instance=instance))
    agent = agent_class(env, seed=instance)
    while not any(env.episode_returns) and len(env.episode_returns) < TREE_EPISODES:
        agent.learn(episodes=100)
    return np.argmax(env.episode_returns) + 1.0 if any(env.episode_returns) else np.inf


def _tree() -> None:
    print("HardTree-v0: the ε reached, the largest of 3 instances (a constant reaches 0.5)")
    for horizon, rank in ((5, 62), (7, 26), (10, 62), (10, 254), (12, 122), (15, 62), (15, 254)):
        envs = (
            gym.make("regretgym/HardTree-v0", horizon=horizon, rank=rank, instance=instance)
            for instance in range(3)
        )
        error = max(env.get_wrapper_attr("model").fit_error for env in envs)
        print(f"  H={horizon:<2} ({2**horizon:>6,} leaves), d={rank:<3}: {error:.3f}")
    print("HardTree-v0: episodes until the first reward (a search without repeats: median 512)")
    for agent_class in (Random, OptLSVI):
        needed = [_episodes_to_leaf(agent_class, instance) for instance in INSTANCES]
        print(
            f"  {agent_class.__name__}: median {np.median(needed):,.0f}; "
            f"{np.isinf(needed).sum()} of {len(needed)} found none in {TREE_EPISODES:,}"
        )


if __name__ == "__main__":
    _fixed_policies()
    _tree()
