"""From what users type, such as `riverswim`, `ppo` or `my_agent.py:MyAgent`, to the object."""

import inspect
import sys
from dataclasses import dataclass, field
from functools import partial, reduce
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from .. import registry
from ..agents import sb3
from ..core import checks
from .user_code import Bundle


def env_spec(env_id: str | EnvSpec) -> EnvSpec:
    """The registration for a short or full id, in any letter case, or for `module:id`."""
    if isinstance(env_id, EnvSpec):
        return env_id
    if not isinstance(env_id, str):
        raise TypeError(
            f"The environment must be an id such as 'RiverSwim-v0', not a {type(env_id).__name__}: "
            "every run makes its own. Give an environment of yours an id with gym.register."
        )
    module, _, name = env_id.strip().rpartition(":")
    if module:
        _search_here()
        import_module(module)
    # Later entries win: a short id is ours, and gymnasium/MountainCar-v0 is Gymnasium's.
    specs = {f"gymnasium/{spec.id}": spec for spec in gym.registry.values() if not spec.namespace}
    specs |= gym.registry
    specs |= {short: specs[f"{registry.NAMESPACE}/{short}"] for short in registry.ENVIRONMENTS}
    unversioned = {short.removesuffix("-v0"): specs[short] for short in registry.ENVIRONMENTS}
    if spec := {key.lower(): each for key, each in (specs | unversioned).items()}.get(name.lower()):
        return spec
    nearest = checks.suggestion(name, specs).partition("Choose from")[0]
    raise ValueError(
        f"Unknown environment {name!r}. {nearest}"
        f"Choose from: {', '.join(registry.ENVIRONMENTS)}, or any Gymnasium id."
    )


def make_env(env_id: str | EnvSpec, **kwargs: Any) -> gym.Env[Any, Any]:
    """`gym.make` for any id that `env_spec` takes."""
    return gym.make(env_spec(env_id), **kwargs)


def model_settings(spec: EnvSpec) -> dict[str, Any]:
    """The arguments of an environment's model, with their defaults; none if it has no model."""
    if spec.entry_point != f"{registry.__package__}.envs.env:ModelEnv":
        return {}
    model = spec.kwargs["model"]
    taken = inspect.signature(resolve_name(model) if isinstance(model, str) else model)
    return {name: each.default for name, each in taken.parameters.items()}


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
    is_the_row = row and getattr(named, "__module__", "").startswith(
        (f"{registry.__package__}.", sb3.MODULE)
    )
    return AgentSource(row if row and is_the_row else name.strip("<>"), agent)


def row_name(maker: Any) -> str | None:
    """The registry's name for this class, or for the nearest class that it derives from."""
    if not isinstance(maker, type):
        return None
    ours = (each for each in maker.__mro__ if each.__module__.startswith(f"{sb3.MODULE}."))
    names = (each.__name__.lower() for each in ours)
    return registry.agent_name(maker) or next((n for n in names if n in registry.AGENTS), None)


def parameters(maker: Any) -> dict[str, inspect.Parameter]:
    """The parameters of an agent's class or function."""
    return dict(inspect.signature(maker.__init__ if _is_ours(maker) else maker).parameters)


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


def _is_ours(maker: Any) -> bool:
    from ..agents.base import Agent

    return isinstance(maker, type) and issubclass(maker, Agent)


def _from_text(text: str) -> AgentSource:
    place, _, name = text.rpartition(":")
    if text.lower().endswith(".py"):
        raise ValueError(f"Name the class or function in that file, as in {text}:MyAgent")
    if not place:
        name = checks.choice("agent", text.replace("_", "-"), registry.AGENTS)
        path = registry.AGENTS[name].path
        is_extra = path.startswith(sb3.MODULE)
        return AgentSource(name, path if is_extra else f"{registry.__package__}.{path}")
    bundle = Bundle()
    if place.lower().endswith(".py"):
        path = Path(place).expanduser().resolve()
        # The prefix keeps a file named like a library, such as random.py, from replacing it.
        place = f"agent_file_{path.stem.replace('.', '_')}"
        bundle.add_file(place, path, [str(path.parent), *sys.path])
    else:
        _search_here()
        bundle.add_modules([place], sys.path)
    return AgentSource(name, f"{place}:{name}", bundle)


def _search_here() -> None:
    """Let imports find modules in the current folder, as they do under `python -m`."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
