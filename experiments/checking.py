"""`check_agent`: try an agent briefly, and say in plain words what is wrong with it."""

import copy
import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import gymnasium as gym
import numpy as np

from .. import registry
from ..agents import sb3
from ..agents.base import Agent
from . import env_ids, jobs, makers
from .plan import listed
from .single_run import METHODS, Result, run

_FIRST_CHOICE = "RiverSwim-v0"


class AgentError(ValueError):
    """What `check_agent` found."""


def check_agent(
    agent: Any,
    env: str | None = None,
    *,
    env_kwargs: dict[str, Any] | None = None,
    agent_kwargs: dict[str, Any] | None = None,
    episodes: int = 20,
) -> None:
    """Raise an `AgentError` unless the agent can take part in a comparison.

    It must build from `(env, seed)`, take the right arguments, act within the action space, leave
    the stepping to the harness, repeat itself for one seed, tune only settings that it has, and
    survive the journey to a worker. Whether it learns is not checked.

    Args:
        agent: Anything that `run` takes.
        env: An environment with the spaces that the agent is meant for. By default, RiverSwim.
        env_kwargs: The environment's arguments.
        agent_kwargs: The agent's settings.
        episodes: The length of each of the two trial runs.
    """
    source, settings = makers.agent_source(agent), agent_kwargs or {}
    maker = source.load()
    spec = env_ids.env_spec(env or _default_env(maker))
    env_ids.make_env(spec, **env_kwargs or {}).close()  # its faults are not the agent's

    def trial() -> tuple[Result, list[Any]]:
        actions: list[Any] = []

        def watched(given: gym.Env[Any, Any], seed: int) -> Any:
            with _explained(f"Building {source.name} as {source.name}(env, seed=0) on {spec.id}"):
                learner = makers.make_agent(source, given, seed, settings, episodes)
            is_own_kind = learner is None or isinstance(learner, Agent)
            if is_own_kind or sb3.is_algorithm(type(learner)):
                return learner
            return _Watched(learner, given, actions)

        watched.__name__ = source.name
        with source.bundle.importable(), _explained(f"Training {source.name} on {spec.id}"):
            return run(watched, spec, episodes, 0, env_kwargs), actions

    (first, first_actions), (second, second_actions) = trial(), trial()
    pairs = [(first_actions, second_actions), (first.returns, second.returns)]
    if not all(np.array_equal(*pair) for pair in [*pairs, (first.regret, second.regret)]):
        raise AgentError(
            f"{source.name} played differently twice with the same seed. Draw from "
            "np.random.default_rng(seed), and keep what it learns on self: a class attribute or a "
            "global carries over to the next run."
        )
    with _explained(f"Reading the grid of {source.name}"):
        grid = getattr(maker, "grid", {})
        if not isinstance(grid, Mapping):
            raise TypeError(f"grid must map settings to lists of values, not be {grid!r}")
        makers.check_settings(maker, {key: listed(key, values) for key, values in grid.items()})
    with _explained(f"Packing {source.name} for a worker (a file, FILE.py:NAME, always travels)"):
        jobs.recipe(source, spec, episodes, env_kwargs or {}, settings)


def _default_env(maker: Any) -> str:
    if name := makers.row_name(maker):
        needs = registry.AGENTS[name].needs
        return next(env for env, row in registry.ENVIRONMENTS.items() if needs in row.traits)
    return _FIRST_CHOICE


@contextmanager
def _explained(doing: str, hint: str = "") -> Iterator[None]:
    try:
        yield
    except AgentError:
        raise
    except Exception as error:
        raise AgentError(f"{doing} raised {type(error).__name__}: {error}{hint}") from error


class _Watched:
    """Stands between the harness and an agent's two methods."""

    def __init__(self, learner: Any, env: gym.Env[Any, Any], actions: list[Any]) -> None:
        self._learner, self._env, self._actions = learner, env, actions
        self._name = type(learner).__name__
        self._spaces = (
            f"\nHere observations are {env.observation_space} and actions are {env.action_space}. "
            "If the agent is meant for other spaces, check it on another environment."
        )
        for name, signature in METHODS.items():
            if not callable(method := getattr(learner, name, None)):
                raise AgentError(f"{self._name} needs a method {signature}.")
            try:
                inspect.signature(method).bind(*signature.split(","))
            except TypeError:
                takes = f"{name}{inspect.signature(method)}"
                raise AgentError(
                    f"{self._name} has {takes}, but is called as {signature}."
                ) from None
        vars(env).update(step=self._refuse, reset=self._reset_once)

    def act(self, observation: Any) -> Any:
        with _explained(f"{self._name}.act({observation!r})", self._spaces):
            action = self._learner.act(observation)
        if not _is_action(action, self._env.action_space):
            hints = {
                type(None): " Is a return statement missing?",
                tuple: " Return the action alone, without a state or a log-probability.",
            }
            raise AgentError(
                f"{self._name}.act returned {action!r}, which is not in the action space, "
                f"{self._env.action_space}.{hints.get(type(action), '')}"
            )
        self._actions.append(np.ravel(copy.deepcopy(action)))
        return action

    def observe(self, *step: Any) -> None:
        last = "\nThis was an episode's last step, after which the observation's step is H."
        with _explained(f"{self._name}.observe{step!r}", last * bool(step[-1]) + self._spaces):
            self._learner.observe(*step)

    def _reset_once(self) -> Any:
        """The harness's own first reset. Its later calls go beneath this environment."""
        vars(self._env)["reset"] = self._refuse
        return type(self._env).reset(self._env)

    def _refuse(self, *_: Any, **__: Any) -> None:
        raise AgentError(
            f"{self._name} calls env.step or env.reset from act or observe. The harness does that: "
            "keep env only for its spaces, or write a function (env, seed) that owns the loop."
        )


def _is_action(action: Any, space: Any) -> bool:
    if not isinstance(space, gym.spaces.Box | gym.spaces.Discrete):
        return space.contains(action)
    try:
        numbers = np.asarray(action, np.float64).reshape(space.shape)
    except (TypeError, ValueError, RuntimeError):
        return False
    if isinstance(space, gym.spaces.Box):
        return bool(np.isfinite(numbers).all()) and space.contains(numbers.astype(space.dtype))
    return float(numbers).is_integer() and space.contains(int(numbers))
