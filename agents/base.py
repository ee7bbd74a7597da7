"""What all our agents share: `act` and `observe`, and Stable-Baselines3's habits."""

import copy
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from os import PathLike
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np

from .. import registry
from ..core import checks
from ..core.binding import Rebindable
from ..core.describe import problem as describe
from ..core.problem import Problem
from ..core.random import new_stream
from . import saving
from .bounds import checked_range, new_bounds
from .policy import Policy
from .stepper import actor, new_tally, observer
from .training import Bookmark, Training

# The chance with which the proofs' guarantees may fail.
DELTA = 0.05
# Keeps an agent's draws apart from those of an environment that was given the same seed.
_AGENT_STREAM = 1


@dataclass_transform(kw_only_default=True, eq_default=False)
@dataclass(eq=False, repr=False)
class _HasSettings:
    """Makes each subclass a dataclass, whose own fields are the agent's settings."""

    env: Any
    seed: int | None = None

    def __init_subclass__(cls) -> None:
        dataclass(cls, eq=False, repr=False, kw_only=True)

    def __new__(cls, *_: Any, **settings: Any) -> Self:
        checks.keywords(cls.__name__, settings, cls.__init__)
        return super().__new__(cls)


class Agent(_HasSettings, Rebindable, ABC):
    """The base of our agents. A subclass lists its settings as fields, and defines `build`.

    Args:
        env: The environment, or a `Problem` for an agent that will only `act` and `observe`.
        seed: Seeds the agent, and the environment in the first call of `learn`.
        horizon: For an environment that is not ours. By default, its time limit.
        reward_range: (low, high), in place of the problem's. With neither range known, the agent
            starts from [0, 1] and widens both to what it sees.
        return_range: (low, high) of the return from any step, in place of the problem's.
    """

    horizon: int | None = None
    reward_range: tuple[float, float] | None = None
    return_range: tuple[float, float] | None = None

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {}
    """The values of each setting that tuning tries."""
    repeats_predictions: ClassVar[bool] = True
    """Whether `predict` breaks ties in the same way every time."""

    def __post_init__(self) -> None:
        if self.seed is not None:
            self.seed = checks.integer("seed", self.seed, 0)
        self.problem = self._describe(self.env)
        if name := registry.agent_name(type(self)):
            registry.require_fit(name, self.problem.traits)
        self.bounds = new_bounds(self.problem)
        self.tally = new_tally(self.problem, self.bounds)
        self.bookmark: Bookmark | None = None
        stream = new_stream(np.random.SeedSequence(self.seed, spawn_key=(_AGENT_STREAM,)))
        self.learner = self.build(stream)

    @abstractmethod
    def build(self, stream: Any) -> Any:
        """Check the settings, and make the `Learner` from `self.problem` and `self.bounds`."""

    def grown(self) -> Any:
        """The learner with more room, after its `observe` asked for it."""
        raise NotImplementedError

    def exploiter(self) -> Any:
        """A learner that plays what has been learned, and whose use leaves this one unchanged."""
        return copy.deepcopy(self.learner)

    def true_model(self) -> Any:
        """The environment's model, for the few agents whose row in the registry declares it."""
        if not registry.knows_more(type(self)):
            raise PermissionError(f"{type(self).__name__} is a learner: it may not see the model.")
        if isinstance(self.env, Problem):
            raise ValueError(f"{type(self).__name__} needs the environment itself: pass env.")
        return self.env.unwrapped.model

    @property
    def learner(self) -> Any:
        """The agent's state: a `@compiled` tuple, or any object with the same three methods."""
        return self._learner

    @learner.setter
    def learner(self, learner: Any) -> None:
        self._learner = learner
        for bound in ("_act", "_observe"):
            vars(self).pop(bound, None)

    @property
    def num_timesteps(self) -> int:
        """The steps observed so far."""
        return self.tally.total.item()

    @property
    def settings(self) -> dict[str, Any]:
        """The constructor's keyword arguments."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.kw_only}  # pyright: ignore[reportArgumentType]

    @property
    def needs_each_step(self) -> bool:
        """Whether `act` and `observe` do something that the compiled loop would skip."""
        overridden = type(self).act is not Agent.act or type(self).observe is not Agent.observe
        return overridden or (self.tally.widens and _holds(self.learner, self.bounds.limits))

    def act(self, observation: Any) -> Any:
        """The action to take while learning. An episode's first call also plans."""
        return self._act(observation)

    def observe(
        self, observation: Any, action: Any, reward: float, next_observation: Any, terminated: bool
    ) -> None:
        """Learn from one step. `terminated` is the environment's own flag."""
        if self._observe(observation, action, reward, next_observation, terminated):
            self.grow()

    def start_episode(self) -> None:
        """Call this after abandoning an episode, if observations do not include the step."""
        self.tally.step[0] = 0

    def grow(self) -> None:
        """Give the learner the memory that it asked for."""
        self.learner = self.grown()

    def learn(self, total_timesteps: int | None = None, *, episodes: int | None = None) -> Self:
        """Play exactly this many more steps, or episodes. Several calls equal one long call."""
        if (total_timesteps is None) == (episodes is None):
            raise ValueError("learn takes either total_timesteps or episodes")
        if isinstance(self.env, Problem):
            raise ValueError("This agent has no environment: pass env to load, or call set_env.")
        steps, count = (
            sys.maxsize if value is None else checks.integer(name, value, 0)
            for name, value in (("total_timesteps", total_timesteps), ("episodes", episodes))
        )
        Training(self, self.env, steps, count).run()
        return self

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
    ) -> tuple[Any, Any]:
        """The learned policy's action, for one observation or a batch. It learns nothing.

        The policy does not explore, whatever `deterministic` says. Where observations lack the
        step, pass back the returned `state`, which counts it, with `episode_start`, as SB3 does.
        """
        if self._policy[0] != self.num_timesteps:
            self._policy[:] = self.num_timesteps, Policy(self)
        return self._policy[1].predict(observation, state, episode_start)

    def set_env(self, env: Any) -> None:
        """Go on learning in another environment with the same spaces and horizon."""
        new, old = self._describe(env), self.problem
        for name in ("observation_space", "action_space", "horizon"):
            if getattr(new, name) != getattr(old, name):
                raise ValueError(
                    f"env has {name} {getattr(new, name)}; the agent's is {getattr(old, name)}"
                )
        self.env = env

    def save(self, path: str | PathLike[str]) -> None:
        """Write everything that the agent knows to one file, which holds data and no code."""
        progress = {
            "bounds": self.bounds,
            "num_timesteps": self.num_timesteps,
            "step_in_episode": self.tally.step.item(),
            "bookmark": self.bookmark,
            "_sums": tuple(self.tally.sums),
        }
        saving.write(
            path,
            {
                "agent": type(self).__name__,
                "seed": self.seed,
                "settings": self.settings,
                "problem": self.problem,
                "progress": progress,
                "learner": self.export_learner(),
            },
        )

    @classmethod
    def load(cls, path: str | PathLike[str], env: Any = None, **code: Any) -> Self:
        """Read a saved agent. With an environment, it goes on as if it had never stopped.

        Settings that were code, such as a feature function, are not in the file: pass them again.
        """
        saved = saving.read(path)
        if saved["agent"] != cls.__name__:
            raise ValueError(f"{path} holds a {saved['agent']}, not a {cls.__name__}")
        settings = saved["settings"] | code
        for name, value in settings.items():
            if value is saving.LEFT_OUT:
                raise ValueError(f"{name} was code, which is never saved: pass it to load again")
        source = env if registry.knows_more(cls) and env is not None else saved["problem"]
        agent = cls(source, saved["seed"], **settings)
        progress = saved["progress"]
        agent.bounds, agent.bookmark = progress["bounds"], progress["bookmark"]
        agent.tally = tally = new_tally(agent.problem, agent.bounds)
        tally.total[0], tally.step[0] = progress["num_timesteps"], progress["step_in_episode"]
        tally.sums[:] = progress["_sums"]
        agent.learner = agent.import_learner(saved["learner"])
        if env is not None:
            agent.set_env(env)
        return agent

    def export_learner(self) -> Any:
        """The learner as data for `save`: itself, unless it has a method `export`."""
        return self.learner.export() if hasattr(self.learner, "export") else self.learner

    def import_learner(self, data: Any) -> Any:
        """The inverse of `export_learner`, by the learner's method `restore` if it exports."""
        return self.learner.restore(data) if hasattr(self.learner, "export") else data

    def _describe(self, env: Any) -> Problem:
        found = env if isinstance(env, Problem) else describe(env, self.horizon)
        if self.reward_range is not None:
            rewards = checked_range("reward_range", self.reward_range)
            found = replace(found, reward_range=rewards, return_range=None)
        if self.return_range is not None:
            found = replace(found, return_range=checked_range("return_range", self.return_range))
        return found

    @cached_property
    def _act(self) -> Callable[[Any], Any]:
        return actor(self.problem, self.learner, self.tally, plans=True)

    @cached_property
    def _observe(self) -> Callable[..., bool]:
        return observer(self.problem, self.learner, self.tally)

    @cached_property
    def _policy(self) -> list[Any]:
        return [None, None]


def _holds(value: Any, array: Any) -> bool:
    """Whether the array is inside these nested tuples, where compiled code can read it."""
    return value is array or (isinstance(value, tuple) and any(_holds(x, array) for x in value))
