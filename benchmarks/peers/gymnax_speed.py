"""Seconds a step of one copy in gymnax, in a compiled scan and call by call."""

import json
import sys
import time
from typing import Any

import gymnax
import jax
from gymnax.environments.bsuite import DeepSea

request = json.load(sys.stdin)
COPIES, STEPS = request["copies"], 400


def seconds(env: Any) -> dict[str, float]:
    params, key = env.default_params, jax.random.key(0)
    _, start = jax.vmap(env.reset, (0, None))(jax.random.split(key, COPIES), params)
    actions = jax.random.randint(key, (STEPS, COPIES), 0, env.num_actions)
    keys = jax.random.split(key, (STEPS, COPIES))

    @jax.jit
    def step(state: Any, inputs: Any) -> Any:
        keys, actions = inputs
        seen, state, rewards, *_ = jax.vmap(env.step, (0, 0, 0, None))(keys, state, actions, params)
        return state, (seen, rewards)

    @jax.jit
    def scan(state: Any) -> Any:
        # Only rewards are kept, which spares gymnax the observations: its best case.
        def rewards_only(state: Any, inputs: Any) -> Any:
            state, (_, rewards) = step(state, inputs)
            return state, rewards

        return jax.lax.scan(rewards_only, state, (keys, actions))

    inputs = list(zip(keys, actions, strict=True))

    def calls(state: Any) -> Any:
        for each in inputs:
            state, _ = step(state, each)
        return state

    def once(work: Any) -> float:
        started = time.perf_counter()
        jax.block_until_ready(work(start))
        return (time.perf_counter() - started) / STEPS / COPIES

    return {work.__name__: min(once(work) for _ in range(4)) for work in (scan, calls)}


envs = {"DeepSea-v0": DeepSea(size=10), "MountainCar-v0": gymnax.make("MountainCar-v0")[0]}
print(json.dumps({name: seconds(env) for name, env in envs.items()}))
