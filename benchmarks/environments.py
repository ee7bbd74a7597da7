"""Steps and frames of every family, beside Gymnasium, bsuite and gymnax."""

from collections.abc import Iterator
from statistics import median
from typing import Any

import gymnasium as gym
import numpy as np

from regretgym import RecordRegret
from regretgym.core.traits import Trait
from regretgym.registry import ENVIRONMENTS

from . import peer
from .sizes import arguments, make
from .timing import Row, seconds, slowdown, speedup

COPIES = 1024


def measure() -> Iterator[Row]:
    lake, car = (step_time(gym.make(name)) for name in ("FrozenLake-v1", "MountainCar-v0"))
    cart_poles = vector_time("CartPole-v1")
    car_frame = frame_time(gym.make("MountainCar-v0", render_mode="rgb_array"))
    for name, row in ENVIRONMENTS.items():
        is_finite = Trait.FINITE_STATES in row.traits
        for size, settings in arguments(name).items():
            case = f"{name}, {size}"
            bare = step_time(make(name, **settings))
            rival = "FrozenLake-v1" if is_finite else "Gymnasium's MountainCar"
            yield speedup(f"`step` against {rival}: {case}", bare, lake if is_finite else car, 2)
            recorded = step_time(RecordRegret(make(name, **settings)))
            limit = None if "MountainCar" in name else 1.25
            yield slowdown(f"`RecordRegret` against none: {case}", recorded, bare, limit)
            vector = vector_time(f"regretgym/{name}", **settings)
            target = 1 if size == "default" else None
            yield speedup(f"`make_vec` against native CartPole: {case}", vector, cart_poles, target)
            frame = frame_time(make(name, render_mode="rgb_array", **settings))
            yield speedup(f"Frames against Gymnasium's MountainCar: {case}", frame, car_frame, 1)

    sea = step_time(make("DeepSea-v0", observation="grid"))
    yield speedup("`step` against bsuite: DeepSea-v0, grid", sea, peer.ask("bsuite"), 2)
    for name, times in peer.ask("gymnax", copies=COPIES).items():
        ours = vector_time(f"regretgym/{name}")
        for form, theirs in times.items():
            yield speedup(f"`make_vec` against gymnax: {name}, its {form}", ours, theirs, 2)


def some_actions(space: Any, count: int) -> list[Any]:
    """Uniform actions; small ones in a wide box, where they would blow the system up."""
    space.seed(0)
    actions = [space.sample() for _ in range(count)]
    if isinstance(space, gym.spaces.Box) and np.all(space.low < -1):
        return [action / space.high for action in actions]
    return actions


def step_time(env: Any, steps: int = 10_000) -> float:
    """Seconds a step, resets included."""
    actions = some_actions(env.action_space, 500) * (steps // 500)

    def play() -> None:
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return seconds(play, 5) / len(actions)


def vector_time(env_id: str, **settings: Any) -> float:
    """The median of five vectors, since now and then one is a third slower than its like."""
    return median(_vector_time(gym.make_vec(env_id, COPIES, **settings)) for _ in range(5))


def _vector_time(env: Any, steps: int = 400) -> float:
    """Seconds a step of one copy. Autoreset steps cost time, and count as no step."""
    batches = some_actions(env.action_space, 20) * (steps // 20)
    env.reset(seed=0)
    restarts = sum(int(np.sum(np.logical_or(*env.step(each)[2:4]))) for each in batches)

    def play() -> None:
        for actions in batches:
            env.step(actions)

    return seconds(play) / (len(batches) * env.num_envs - restarts)


def frame_time(env: Any, frames: int = 40) -> float:
    """Seconds an `rgb_array` frame, along an episode."""
    actions = some_actions(env.action_space, frames)

    def play() -> None:
        env.reset(seed=0)
        for action in actions:
            if env.step(action)[2]:
                env.reset()
            env.render()

    return seconds(play, 2) / frames
