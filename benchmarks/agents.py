"""Episodes of every agent, through each interface, beside rlberry."""

from collections.abc import Iterator
from functools import partial
from pkgutil import resolve_name
from typing import Any

import gymnasium as gym
import numpy as np

import regretgym
from regretgym.registry import AGENTS

from . import peer
from .sizes import arguments, make
from .timing import Row, duration, once, seconds, slowdown, speedup

RIVER = {"n_states": 12, "horizon": 40}
# Ours: rlberry's nearest agent, and the ratio that we aim for.
NEAREST = {
    "optlsvi": ("UCBVI", 100),
    "ucbvi": ("UCBVI", 100),
    "opt-ql": ("OptQL", 100),
    "rlsvi": ("RLSVI", 75),
    "psrl": ("PSRL", 40),
}
# Where each agent is timed at three sizes.
HOMES = {
    "RiverSwim-v0": (
        "lsvi",
        "optlsvi",
        "rlsvi",
        "opt-rlsvi",
        "lsvi-phe",
        "opt-ql",
        "ucbvi",
        "psrl",
    ),
    "LowRank-v0": ("optlsvi", "rlsvi", "lsvi-phe", "matrix-rl", "api", "random", "optimal"),
    "DeepSea-v0": ("boot-dqn",),
    "Oil-v0": ("net-ql", "adopt-ql", "net-ucbvi"),
    "SineBandit-v0": ("hoo",),
    "LQR-v0": ("lqr-ce", "lqr-ts", "lqr-ofu"),
}


def measure() -> Iterator[Row]:
    yield from _beside_rlberry()
    for env_name, names in HOMES.items():
        for name in names:
            for size, settings in arguments(env_name).items():
                for way, each in _episode_times(name, env_name, settings).items():
                    yield duration(f"An episode by {way}: {name} on {env_name}, {size}", each)


def _beside_rlberry() -> Iterator[Row]:
    rivals = sorted({rival for rival, _ in NEAREST.values()})
    river = _rlberry(make("RiverSwim-v0", **RIVER), rivals, episodes=1000)
    lake = peer.ask("rlberry", env_id="FrozenLake-v1", horizon=100, agents=rivals, episodes=1000)
    ours = {}
    for name, (rival, target) in NEAREST.items():
        versus = f"{name} against {rival}"
        learned = _learn_time(name, make("RiverSwim-v0", **RIVER), 10_000)
        yield speedup(f"`learn` against rlberry: {versus}", learned, river[rival], target)
        ours[name] = _run_time(name)
        yield speedup(f"`run` against rlberry: {versus}", ours[name], river[rival], target)
        wrapped = gym.Wrapper(make("RiverSwim-v0", **RIVER))
        stepped = _step_time(name, wrapped) * RIVER["horizon"]
        what = "`act` and `observe` against rlberry"
        yield speedup(f"{what}: {versus}, wrapped RiverSwim", stepped, river[rival], 2)
        stepped = _step_time(name, gym.make("FrozenLake-v1"))
        yield speedup(f"{what}: {versus}, a step of FrozenLake-v1", stepped, lake[rival], 2)
    yield slowdown("LSVI-PHE with 8 samples against RLSVI", _run_time("lsvi-phe"), ours["rlsvi"], 4)

    low_rank = make("LowRank-v0")
    phi = low_rank.unwrapped.model.phi[0].tolist()
    theirs = _rlberry(low_rank, ["LSVIUCB"], episodes=200, phi=phi)["LSVIUCB"]
    what = "`learn` against rlberry: optlsvi against LSVI-UCB, LowRank-v0 at K=200"
    yield speedup(what, _learn_time("optlsvi", low_rank, 200), theirs, 500)


def _rlberry(env: Any, agents: list[str], **request: Any) -> dict[str, float]:
    model = env.unwrapped.model
    return peer.ask(
        "rlberry",
        agents=agents,
        horizon=model.horizon,
        transitions=model.transitions(0).tolist(),
        rewards=model.rewards(0).tolist(),
        initial=np.asarray(model.initial).tolist(),
        **request,
    )


def _agent(name: str, env: Any) -> Any:
    return resolve_name(AGENTS[name].path)(env, seed=0)


def _learn_time(name: str, env: Any, episodes: int) -> float:
    """Like rlberry's `fit`, this leaves out building the agent."""
    agents = [_agent(name, env) for _ in range(6)]
    return seconds(lambda: agents.pop().learn(episodes=episodes), 5) / episodes


def _run_time(name: str, episodes: int = 10_000) -> float:
    def work() -> None:
        regretgym.run(name, "RiverSwim-v0", episodes=episodes, seed=0, env_kwargs=RIVER)

    return seconds(work, 5) / episodes


def _step_time(name: str, env: Any, steps: int = 20_000) -> float:
    return seconds(lambda: _play(_agent(name, env), env, steps)) / steps


def _play(agent: Any, env: Any, steps: int) -> None:
    observation, _ = env.reset(seed=0)
    for _ in range(steps):
        action = agent.act(observation)
        reached, reward, terminated, truncated, _ = env.step(action)
        agent.observe(observation, action, reward, reached, terminated)
        observation = env.reset()[0] if terminated or truncated else reached


def _episode_times(name: str, env_name: str, settings: dict[str, Any]) -> dict[str, float]:
    """The first episodes of a new agent: as many as `learn` plays in about a tenth of a second."""
    env, episodes = make(env_name, **settings), 2
    _play(_agent(name, env).learn(episodes=episodes), env, 1)  # compiles
    while (taken := once(partial(_agent(name, env).learn, episodes=episodes))) < 0.05:
        episodes *= 2
    run = partial(regretgym.run, name, env_name, episodes, 0, settings)
    stepped = min(episodes, 2000)
    steps = stepped * regretgym.problem(env).horizon
    return {
        "`learn`": taken / episodes,
        "`run`, which builds it": seconds(run, 1) / episodes,
        "`act` and `observe`": once(partial(_play, _agent(name, env), env, steps)) / stepped,
    }
