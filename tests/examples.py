"""The cases that tests over the whole registry run on."""

import gymnasium as gym
import numpy as np

from regretgym.registry import ENVIRONMENTS

# Every id with its defaults, where it has any, and the forms that take other code paths.
CASES = {name: (name, {}) for name in ENVIRONMENTS} | {
    "Tabular-v0": ("Tabular-v0", {"transitions": "FrozenLake-v1", "horizon": 30}),
    "DeepSea-v0/noisy-grid": ("DeepSea-v0", {"size": 5, "stochastic": True, "observation": "grid"}),
    "RiverSwim-v0/bare": ("RiverSwim-v0", {"observe_step": False}),
    "SmoothMDP-v0/bare": ("SmoothMDP-v0", {"state_dim": 2, "action_dim": 3, "observe_step": False}),
}


def make(case, **more):
    name, arguments = CASES[case]
    return gym.make(f"regretgym/{name}", **arguments | more)


def make_vec(case, count, **more):
    name, arguments = CASES[case]
    return gym.make_vec(f"regretgym/{name}", count, **arguments | more)


def some_actions(env, count, seed=0):
    """Uniform actions, kept small where the box is wide enough to blow a system up."""
    space = getattr(env, "single_action_space", None) or env.action_space
    space.seed(seed)
    actions = [space.sample() for _ in range(count)]
    is_wide = isinstance(space, gym.spaces.Box) and np.all(space.low < -1)
    return [action / space.high for action in actions] if is_wide else actions


def play(env, actions):
    """Observations, rewards and endings, across resets."""
    record = []
    for action in actions:
        observation, reward, terminated, truncated, _ = env.step(action)
        record.append((np.ravel(observation).tolist(), reward, terminated))
        if terminated or truncated:
            record.append(np.ravel(env.reset()[0]).tolist())
    return record
