"""One table of environments and one of agents. Classes are named by path, so reading is free."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

import gymnasium as gym

from .core.traits import Trait

NAMESPACE = "regretgym"
ENTRY_POINT = "regretgym.envs.env:ModelEnv"


class EnvRow(NamedTuple):
    """An environment: its model's class, and what it offers with default arguments."""

    model: str
    summary: str
    traits: Trait


class AgentRow(NamedTuple):
    """An agent: its class, what it needs, and anything it is told beyond `problem(env)`."""

    path: str
    summary: str
    needs: Trait = Trait(0)
    knows: str = ""


_DISCRETE = Trait.DISCRETE_ACTIONS | Trait.BOUNDED_ACTIONS
_STEERED = Trait.BOX_ACTIONS | Trait.BOUNDED_ACTIONS
_BOX = Trait.BOX_STATES | Trait.BOUNDED_STATES
_FINITE = Trait.FINITE_STATES | Trait.BOUNDED_STATES | _DISCRETE | Trait.ORACLE
_FACTORED = _FINITE | Trait.FEATURES | Trait.NEXT_FEATURES
_METRIC = _BOX | _STEERED | Trait.ORACLE
_CAR = _BOX | _DISCRETE | Trait.ORACLE
_CONTROL = Trait.BOX_STATES | _STEERED | Trait.QUADRATIC_COST | Trait.ORACLE

_TABLE = Trait.FINITE_STATES | Trait.DISCRETE_ACTIONS
_COMPACT = Trait.BOUNDED_STATES | Trait.BOUNDED_ACTIONS
_CHOICE = Trait.DISCRETE_ACTIONS

# fmt: off
ENVIRONMENTS: dict[str, EnvRow] = {
    "RiverSwim-v0": EnvRow(
        "regretgym.envs.finite.river_swim:RiverSwim",
        "swim upstream, against the current", _FINITE),
    "DeepSea-v0": EnvRow(
        "regretgym.envs.finite.deep_sea:DeepSea",
        "one path in 2^N finds the treasure", _FINITE),
    "Tabular-v0": EnvRow(
        "regretgym.envs.finite.tabular:Tabular",
        "your own arrays, or a toy-text table", _FINITE),
    "LowRank-v0": EnvRow(
        "regretgym.envs.low_rank.low_rank:LowRank",
        "a linear MDP with known factors", _FACTORED),
    "LowRankLock-v0": EnvRow(
        "regretgym.envs.low_rank.lock:LowRankLock",
        "a combination lock hidden in the factors", _FACTORED),
    "ContinuousLowRank-v0": EnvRow(
        "regretgym.envs.low_rank.continuous:ContinuousLowRank",
        "a linear MDP on a box of states", _CAR | Trait.FEATURES),
    "HardTree-v0": EnvRow(
        "regretgym.envs.low_rank.hard_tree:HardTree",
        "good features that do not help", _FINITE | Trait.FEATURES),
    "Oil-v0": EnvRow(
        "regretgym.envs.metric.oil:Oil",
        "survey a line for the well", _METRIC),
    "Ambulance-v0": EnvRow(
        "regretgym.envs.metric.ambulance:Ambulance",
        "wait near the next call", _METRIC),
    "SineBandit-v0": EnvRow(
        "regretgym.envs.metric.sine_bandit:SineBandit",
        "a noisy function with many peaks", _METRIC | Trait.ONE_STEP),
    "SmoothMDP-v0": EnvRow(
        "regretgym.envs.metric.smooth_mdp:SmoothMDP",
        "a Lipschitz MDP in any dimension", _METRIC),
    "LQR-v0": EnvRow(
        "regretgym.envs.lqr.lqr:LQR",
        "linear dynamics, quadratic cost", _CONTROL),
    "MountainCar-v0": EnvRow(
        "regretgym.envs.mountain_car.mountain_car:MountainCar",
        "rock out of the valley, -1 a step", _CAR),
    "SparseMountainCar-v0": EnvRow(
        "regretgym.envs.mountain_car.mountain_car:SparseMountainCar",
        "the same, 1 at the goal", _CAR),
}

AGENTS: dict[str, AgentRow] = {
    "lsvi": AgentRow(
        "regretgym.agents.least_squares.lsvi:LSVI",
        "greedy or ε-greedy least squares", _CHOICE),
    "optlsvi": AgentRow(
        "regretgym.agents.least_squares.optlsvi:OptLSVI",
        "least squares with a bonus", _CHOICE),
    "rlsvi": AgentRow(
        "regretgym.agents.least_squares.rlsvi:RLSVI",
        "randomised least squares", _CHOICE),
    "opt-rlsvi": AgentRow(
        "regretgym.agents.least_squares.opt_rlsvi:OptRLSVI",
        "RLSVI with an optimistic default", _CHOICE),
    "lsvi-phe": AgentRow(
        "regretgym.agents.least_squares.lsvi_phe:LSVIPHE",
        "the best of M perturbed fits", _CHOICE),
    "opt-ql": AgentRow(
        "regretgym.agents.q_learning.opt_ql:OptQL",
        "optimistic Q-learning on a table", _TABLE),
    "net-ql": AgentRow(
        "regretgym.agents.q_learning.net_ql:NetQL",
        "optimistic Q-learning on an ε-net", _COMPACT | Trait.BOX_STATES),
    "adopt-ql": AgentRow(
        "regretgym.agents.q_learning.adopt_ql:AdOptQL",
        "optimistic Q-learning on an adaptive partition", _COMPACT | Trait.BOX_STATES),
    "ucbvi": AgentRow(
        "regretgym.agents.counted.ucbvi:UCBVI",
        "a counted model with a bonus", _TABLE),
    "psrl": AgentRow(
        "regretgym.agents.counted.psrl:PSRL",
        "posterior sampling, on a table or an ε-net", _COMPACT),
    "net-ucbvi": AgentRow(
        "regretgym.agents.counted.net_ucbvi:NetUCBVI",
        "UCBVI on an ε-net", _COMPACT | Trait.BOX_STATES),
    "lqr-ce": AgentRow(
        "regretgym.agents.lqr.lqr_ce:LQRCE",
        "certainty equivalence with input noise", Trait.QUADRATIC_COST),
    "lqr-ts": AgentRow(
        "regretgym.agents.lqr.lqr_ts:LQRTS",
        "Thompson sampling of the dynamics", Trait.QUADRATIC_COST),
    "lqr-ofu": AgentRow(
        "regretgym.agents.lqr.lqr_ofu:LQROFU",
        "optimism in the confidence ellipsoid", Trait.QUADRATIC_COST),
    "hoo": AgentRow(
        "regretgym.agents.hoo:HOO",
        "hierarchical optimistic optimisation", _STEERED | Trait.ONE_STEP),
    "matrix-rl": AgentRow(
        "regretgym.agents.matrix_rl:MatrixRL",
        "an optimistic core matrix", _TABLE | Trait.FEATURES | Trait.NEXT_FEATURES,
        knows="features of the next state"),
    "api": AgentRow(
        "regretgym.agents.api:API",
        "approximate policy iteration, a planner", _TABLE | Trait.FEATURES | Trait.ORACLE,
        knows="a simulator"),
    "boot-dqn": AgentRow(
        "regretgym.agents.boot_dqn:BootDQN",
        "bootstrapped DQN with prior networks", _CHOICE),
    "random": AgentRow(
        "regretgym.agents.uniform:Random",
        "uniform play", Trait.BOUNDED_ACTIONS),
    "optimal": AgentRow(
        "regretgym.agents.optimal:Optimal",
        "the oracle's policy", Trait.ORACLE, knows="the optimal policy"),
    "dqn": AgentRow("stable_baselines3:DQN", "Stable-Baselines3's DQN", _CHOICE),
    "ppo": AgentRow("stable_baselines3:PPO", "Stable-Baselines3's PPO", Trait.BOUNDED_ACTIONS),
    "a2c": AgentRow("stable_baselines3:A2C", "Stable-Baselines3's A2C", Trait.BOUNDED_ACTIONS),
    "sac": AgentRow("stable_baselines3:SAC", "Stable-Baselines3's SAC", _STEERED),
    "td3": AgentRow("stable_baselines3:TD3", "Stable-Baselines3's TD3", _STEERED),
}
# fmt: on


def agents_for(traits: Trait) -> list[str]:
    """The agents that run on a problem with these traits."""
    return [name for name, row in AGENTS.items() if row.needs in traits]


def require_fit(name: str, traits: Trait) -> None:
    """Refuse an agent that cannot run on a problem, and name those that can."""
    if missing := AGENTS[name].needs & ~traits:
        raise ValueError(
            f"{name} needs {missing.in_words()}, which this environment lacks. "
            f"Agents that run on it: {', '.join(agents_for(traits)) or 'none of ours'}."
        )


def agent_name(agent_class: type) -> str | None:
    """The name of the row that holds this class, or the nearest class that it derives from."""
    names = {row.path: name for name, row in AGENTS.items()}
    paths = (f"{each.__module__}:{each.__name__}" for each in agent_class.__mro__)
    return next((names[path] for path in paths if path in names), None)


def knows_more(agent_class: type) -> str:
    """What this agent is told beyond `problem(env)`, if anything."""
    name = agent_name(agent_class)
    return AGENTS[name].knows if name else ""


def register(env_id: str, model: type | str) -> None:
    """Register a `Model` subclass, or its `"module:Class"` path, for `make` and `make_vec`."""
    gym.register(
        env_id,
        entry_point=ENTRY_POINT,
        vector_entry_point="regretgym.envs.vector:ModelVectorEnv",
        kwargs={"model": model},
        # The environment makes both checks itself, without the cost of two wrappers.
        order_enforce=False,
        disable_env_checker=True,
    )


def register_built_in() -> None:
    """Register every row of `ENVIRONMENTS`."""
    for name, row in ENVIRONMENTS.items():
        register(f"{NAMESPACE}/{name}", row.model)


def lazy_attributes(package: str, modules: Mapping[str, str]) -> Callable[[str], Any]:
    """A package's `__getattr__` that imports each name from its module when it is asked for."""

    def attribute(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(modules[name], package), name)

    return attribute
