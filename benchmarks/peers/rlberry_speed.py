"""Seconds of rlberry's agents: an episode of an MDP sent as JSON, or a step of a Gymnasium id."""

import json
import sys
import time
from typing import Any

import gymnasium
import numpy as np
from rlberry import agents
from rlberry.agents.features import FeatureMap
from rlberry.agents.linear import LSVIUCBAgent
from rlberry.envs import FiniteMDP, Wrapper

request = json.load(sys.stdin)


class Table(FeatureMap):
    def __init__(self, env: Any = None) -> None:
        self.phi = np.array(request["phi"])
        self.shape = self.phi.shape[-1:]

    def map(self, observation: int, action: int) -> Any:
        return self.phi[observation, action]


class CountSteps(gymnasium.Wrapper):
    steps = 0

    def step(self, action: int) -> Any:
        CountSteps.steps += 1
        return self.env.step(action)


def seconds(name: str, episodes: int) -> float:
    if "env_id" in request:
        env = Wrapper(CountSteps(gymnasium.make(request["env_id"])), wrap_spaces=True)
        CountSteps.steps = 0
    else:
        env = FiniteMDP(*(np.array(request[key]) for key in ("rewards", "transitions", "initial")))
    if name == "LSVIUCB":
        agent = LSVIUCBAgent(env, request["horizon"], Table, gamma=1.0)
    else:
        agent = getattr(agents, f"{name}Agent")(env, horizon=request["horizon"])
    agent.set_writer(None)  # its logging is no part of the method
    started = time.perf_counter()
    agent.fit(episodes)
    return (time.perf_counter() - started) / (CountSteps.steps or episodes)


times = {}
for agent_name in request["agents"]:
    seconds(agent_name, 2)  # compiles
    times[agent_name] = min(seconds(agent_name, request["episodes"]) for _ in range(2))
print(json.dumps(times))
