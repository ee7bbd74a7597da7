"""From an agent as users give it, such as `ppo` or `my_agent.py:MyAgent`, to one that is built."""

import inspect
import sys
from dataclasses import dataclass, field
from functools import partial, reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import gymnasium as gym

from .. import registry
from ..agents import sb3
from ..agents.base import Agent
from ..core import checks
from ..core.code_cache import is_ours
from .user_code import Bundle, search_here


@dataclass(frozen=True)
class AgentSource:
    """Where an agent's class or function comes from.

    Attributes:
        name: The default label.
        target: The class or function, or its `module:name` path.
        bundle: The user's modules behind a path.
    """

    name: str
    target: Any
    bundle: Bundle = field(default_factory=Bundle)

    def load(self) -> Any:
        """The class or function."""
        if not isinstance(self.target, str):
            return self.target
        module_name, _, name = self.target.partition(":")
        with self.bundle.importable():
            is_extra = module_name == sb3.MODULE
            module = checks.extra(module_name, "sb3") if is_extra else import_module(module_name)
        if not hasattr(module, name.partition(".")[0]):
            defined = [key for key, each in vars(module).items() if callable(each)]
            where = getattr(module, "__file__", module_name)
            raise ValueError(f"{where} has no {name!r}. {checks.suggestion(name, defined)}")
        return reduce(getattr, name.split("."), module)


def agent_source(agent: Any) -> AgentSource:
    """The source of a name, `file.py:Name`, `package.module:Name`, a class or a function."""
    if isinstance(agent, AgentSource):
        return agent
    if isinstance(agent, str):
        return _from_text(agent.strip())
    if not callable(agent):
        kind = type(agent).__name__
        raise TypeError(
            f"An agent is a name, a class or a function (env, seed), not a {kind} object: "
            "every run builds its own."
        )
    named = agent.func if isinstance(agent, partial) else agent
    name = getattr(named, "__name__", type(named).__name__)
    row = row_name(named)
    is_the_row = row and (is_ours(named) or named.__module__.startswith(sb3.MODULE))
    return AgentSource(row if row and is_the_row else name.strip("<>"), agent)


def row_name(maker: Any) -> str | None:
    """The registry's name for this class, or for the nearest class that it derives from."""
    if not isinstance(maker, type):
        return None
    sb3_bases = (each for each in maker.__mro__ if each.__module__.startswith(f"{sb3.MODULE}."))
    names = (each.__name__.lower() for each in sb3_bases)
    return registry.agent_name(maker) or next((n for n in names if n in registry.AGENTS), None)


def is_agent_class(maker: Any) -> bool:
    """Whether this is a subclass of our `Agent`."""
    return isinstance(maker, type) and issubclass(maker, Agent)


def parameters(maker: Any) -> dict[str, inspect.Parameter]:
    """The parameters of an agent's class or function."""
    return dict(inspect.signature(maker.__init__ if is_agent_class(maker) else maker).parameters)


def check_settings(maker: Any, settings: dict[str, Any]) -> None:
    """Refuse settings that the agent does not take."""
    if "seed" in settings:
        raise ValueError("seed is not a setting of an agent: each run passes its own.")
    taken = parameters(maker)
    if not any(each.kind is each.VAR_KEYWORD for each in taken.values()):
        known = [name for name in taken if name not in ("self", "env", "seed")]
        for name in settings.keys() - known:
            owner = agent_source(maker).name
            raise TypeError(f"{owner} has no setting {name!r}. {checks.suggestion(name, known)}")


def make_agent(
    agent: Any,
    env: gym.Env[Any, Any],
    seed: int | None,
    kwargs: dict[str, Any] | None = None,
    episodes: int | None = None,
) -> Any:
    """Build any kind of agent. One with a setting named `episodes` is told the budget."""
    maker, settings = agent_source(agent).load(), dict(kwargs or {})
    check_settings(maker, settings)
    if sb3.is_algorithm(maker):
        return sb3.build(maker, env, seed, settings)
    taken = parameters(maker)
    if episodes is not None and "episodes" in taken:
        settings.setdefault("episodes", episodes)
    kinds = [each.kind for each in taken.values()]
    if "seed" in taken or inspect.Parameter.VAR_KEYWORD in kinds:
        return maker(env, seed=seed, **settings)
    if len(taken) < 2 and inspect.Parameter.VAR_POSITIONAL not in kinds:
        raise TypeError(
            f"{agent_source(agent).name} must take the environment and a seed, as (env, seed); "
            f"it takes ({', '.join(taken)})."
        )
    return maker(env, seed, **settings)


def _from_text(text: str) -> AgentSource:
    place, _, name = text.rpartition(":")
    if text.lower().endswith(".py"):
        raise ValueError(f"Name the class or function in that file, as in {text}:MyAgent")
    if not place:
        name = checks.choice("agent", text.replace("_", "-"), registry.AGENTS)
        return AgentSource(name, registry.AGENTS[name].path)
    bundle = Bundle()
    if place.lower().endswith(".py"):
        path = Path(place).expanduser().resolve()
        # The prefix keeps a file named like a library, such as random.py, from replacing it.
        place = f"agent_file_{path.stem.replace('.', '_')}"
        bundle.add_file(place, path, [str(path.parent), *sys.path])
    else:
        search_here()
        bundle.add_modules([place], sys.path)
    return AgentSource(name, f"{place}:{name}", bundle)
