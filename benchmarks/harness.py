"""What `run` adds to other people's agents, and what our `VecEnv` gives Stable-Baselines3."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3
from stable_baselines3.common.env_util import make_vec_env

import regretgym

from .environments import some_actions
from .sizes import make
from .timing import Row, alternating, seconds, slowdown, speedup

RIVER = "RiverSwim-v0"
# The steps make whole rollouts, and whole episodes.
SB3_JOBS = [
    (PPO, RIVER, 10_240),
    (DQN, RIVER, 10_240),
    (A2C, RIVER, 4000),
    (SAC, "Oil-v0", 500),
    (TD3, "Oil-v0", 500),
]


class QLearner:
    """A typical user's agent: ε-greedy Q-learning in plain NumPy."""

    def __init__(self, env: Any, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.q = np.zeros((*env.observation_space.nvec, env.action_space.n))

    def act(self, observation: Any) -> int:
        if self.rng.random() < 0.1:
            return int(self.rng.integers(2))
        return int(self.q[tuple(observation)].argmax())

    def observe(self, seen: Any, action: int, reward: float, reached: Any, ended: bool) -> None:
        target = reward + self.q[tuple(reached)].max()
        self.q[(*seen, action)] += 0.1 * (target - self.q[(*seen, action)])


class Idle:
    """The hardest case for a harness: an agent that costs nothing."""

    def __init__(self, env: Any, seed: int) -> None:
        pass

    def act(self, observation: Any) -> int:
        return 1

    def observe(self, seen: Any, action: int, reward: float, reached: Any, ended: bool) -> None:
        pass


def measure() -> Iterator[Row]:
    for agent_class in (QLearner, Idle):
        times = alternating(_run(agent_class, 3000), _bare_loop(agent_class, 3000), 5)
        yield slowdown(f"`run` against a bare loop: {agent_class.__name__}", *times, 1.2)

    torch.set_num_threads(1)
    for algorithm, env_name, steps in SB3_JOBS:
        # One more episode, so that `run` too trains on the last rollout.
        episodes = steps // regretgym.problem(make(env_name)).horizon + 1
        ours = _run(algorithm, episodes, env_name)
        times = alternating(ours, partial(_alone, algorithm, env_name, steps), 2)
        yield slowdown(f"`run` against SB3 alone: {algorithm.__name__.lower()}", *times, 1.05)

    for copies in (8, 64):
        ours = regretgym.SB3VecEnv(gym.make_vec(f"regretgym/{RIVER}", copies))
        theirs = make_vec_env(f"regretgym/{RIVER}", copies)
        what = "`SB3VecEnv` against `make_vec_env`"
        yield speedup(f"{what}: stepping {copies} copies", _stepping(ours), _stepping(theirs))
        times = alternating(_training(ours), _training(theirs), 2)
        yield speedup(f"{what}: PPO on {copies} copies", *times)


def _run(agent: Any, episodes: int, env_name: str = RIVER) -> Callable[[], Any]:
    return lambda: regretgym.run(agent, env_name, episodes=episodes, seed=0)


def _alone(algorithm: Any, env_name: str, steps: int) -> None:
    algorithm("MlpPolicy", make(env_name), gamma=1.0, seed=0).learn(steps)


def _bare_loop(agent_class: type, episodes: int) -> Callable[[], None]:
    def play() -> None:
        env = make(RIVER)
        agent = agent_class(env, seed=0)
        for _ in range(episodes):
            observation, _ = env.reset()
            ended = False
            while not ended:
                action = agent.act(observation)
                reached, reward, terminated, truncated, _ = env.step(action)
                agent.observe(observation, action, reward, reached, terminated)
                observation, ended = reached, terminated or truncated

    return play


def _stepping(env: Any) -> float:
    batches = some_actions(gym.vector.utils.batch_space(env.action_space, env.num_envs), 200)
    env.reset()
    return seconds(lambda: [env.step(actions) for actions in batches]) / len(batches)


def _training(env: Any) -> Callable[[], Any]:
    settings = {"n_steps": 4096 // env.num_envs, "batch_size": 1024, "gamma": 1.0}
    return lambda: PPO("MlpPolicy", env, seed=0, **settings).learn(4 * 4096)
