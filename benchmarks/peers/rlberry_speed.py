"""Seconds an episode of rlberry's agents, on an MDP that arrives as JSON."""

import json
import sys
import time
from typing import Any

import numpy as np
from rlberry import agents
from rlberry.agents.features import FeatureMap
from rlberry.agents.linear import LSVIUCBAgent
from rlberry.envs import FiniteMDP

request = json.load(sys.stdin)


class Table(FeatureMap):
    def __init__(self, env: Any = None) -> None:
        self.phi = np.array(request["phi"])
        self.shape = self.phi.shape[-1:]

    def map(self, observation: int, action: int) -> Any:
        return self.phi[observation, action]


def seconds(name: str, episodes: int) -> float:
    env = FiniteMDP(*(np.array(request[key]) for key in ("rewards", "transitions", "initial")))
    if name == "LSVIUCB":
        agent = LSVIUCBAgent(env, request["horizon"], Table, gamma=1.0)
    else:
        agent = getattr(agents, f"{name}Agent")(env, horizon=request["horizon"])
    agent.set_writer(None)  # its logging is no part of the method
    started = time.perf_counter()
    agent.fit(episodes)
    return (time.perf_counter() - started) / episodes


times = {}
for agent_name in request["agents"]:
    seconds(agent_name, 2)  # compiles
    times[agent_name] = min(seconds(agent_name, request["episodes"]) for _ in range(2))
print(json.dumps(times))
