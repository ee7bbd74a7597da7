"""The cumulative regret of one of rlberry's agents, on an MDP that arrives as JSON."""

import json
import sys
from typing import Any

import numpy as np
from rlberry import agents, spaces
from rlberry.envs.interface import Model

request = json.load(sys.stdin)
CUMULATIVE = np.cumsum(request["transitions"], axis=-1)
GAPS = np.array(request["gaps"])
HORIZON, N_STATES, N_ACTIONS = GAPS.shape
# PSRL needs rewards in [0, 1]. With a fixed horizon, no policy's rank changes.
REWARDS = np.array(request["rewards"])
REWARDS = (REWARDS - REWARDS.min()) / np.ptp(REWARDS)


class Scored(Model):
    """rlberry's own FiniteMDP cannot change with the step."""

    def __init__(self, largest_reward: float) -> None:
        super().__init__()
        self.observation_space = spaces.Discrete(N_STATES)
        self.action_space = spaces.Discrete(N_ACTIONS)
        self.reward_range = (0.0, largest_reward)  # the agents bound values by H times this
        self.regret = 0.0

    def reset(self, seed: Any = None, options: Any = None) -> Any:
        self.steps, self.state = 0, 0
        return self.state, {}

    def step(self, action: int) -> Any:
        place = self.steps, self.state, action
        self.regret += GAPS[place]
        self.state = int(CUMULATIVE[place][:-1].searchsorted(self.rng.random(), "right"))
        self.steps += 1
        return self.state, REWARDS[place], False, False, {}


def regret(settings: dict[str, Any], seed: int) -> float:
    settings = dict(settings)
    env = Scored(settings.pop("largest_reward", 1.0))
    agent = getattr(agents, request["agent"])(
        env, horizon=HORIZON, stage_dependent=request["stage_dependent"], **settings
    )
    agent.reseed(seed)
    agent.set_writer(None)
    agent.fit(request["episodes"])
    return agent.env.unwrapped.regret


print(json.dumps([[regret(each, seed) for seed in request["seeds"]] for each in request["grid"]]))
