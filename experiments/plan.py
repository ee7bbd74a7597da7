"""From a comparison's arguments to its arms, refusing what cannot work before anything runs."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from gymnasium.envs.registration import EnvSpec

from .. import registry
from ..core import checks
from ..core.code_cache import is_ours
from . import env_ids, jobs, makers
from .fingerprint import as_json
from .makers import AgentSource
from .manifest import Arm
from .settings import split_setting
from .single_run import check_fit, env_for_seed

Settings = dict[str, Any]


@dataclass
class Planned:
    """An arm, with the live objects that its record only describes."""

    arm: Arm
    source: AgentSource
    spec: EnvSpec
    env_kwargs: Settings
    agent_kwargs: Settings
    recipe: jobs.Recipe


def labelled(agents: Any) -> dict[str, AgentSource]:
    """Each agent under its label, from one agent, a list, or a mapping of labels to agents."""
    if isinstance(agents, Mapping):
        pairs = list(agents.items())
    else:
        is_list = isinstance(agents, Iterable) and not isinstance(agents, str | type)
        pairs = [_label_and_agent(each) for each in (agents if is_list else [agents])]
    sources = [(label, makers.agent_source(agent)) for label, agent in pairs]
    labels = [source.name if label is None else str(label).strip() for label, source in sources]
    if not labels:
        raise ValueError("A comparison needs at least one agent.")
    for label, count in Counter(labels).items():
        check_label(label)
        if count > 1:
            raise ValueError(f"Two agents have the label {label!r}. Name them, as in mine=rlsvi.")
    return {label: source for label, (_, source) in zip(labels, sources, strict=True)}


def check_label(label: str) -> None:
    """Refuse a label that no table could show."""
    if not (isinstance(label, str) and label.strip() and label.isprintable()):
        raise ValueError(f"A label must be one line of text, not {label!r}")


def by_label(name: str, given: Mapping[str, Any] | None, labels: Collection[str]) -> Settings:
    """A mapping whose keys must be labels, which may be in any letter case."""
    return {
        label if label in labels else checks.choice(f"label in {name}:", label, labels): value
        for label, value in (given or {}).items()
    }


def plan_arms(
    sources: dict[str, AgentSource],
    spec: EnvSpec,
    episodes: int,
    seeds: dict[str, list[int]],
    env_kwargs: Settings,
    agent_kwargs: dict[str, Settings],
    sweep: Mapping[str, Any],
) -> list[Planned]:
    """Every agent at every point of the sweep that applies to it."""
    _check_owners(sources, spec, [*env_kwargs, *sweep])
    axes = [_axis(name, values, sources) for name, values in sweep.items()]
    planned = []
    for label, source in sources.items():
        settings = agent_kwargs.get(label, {})
        if not isinstance(settings, Mapping):
            raise TypeError(f"The settings of {label} must be a mapping, not {settings!r}")
        for env_point, agent_point, point in _points(axes, label):
            if both := env_point.keys() & env_kwargs.keys() | agent_point.keys() & settings.keys():
                raise ValueError(f"{min(both)} is both set and swept: choose one.")
            env_all, agent_all = env_kwargs | env_point, {**settings, **agent_point}
            check_arm(source, spec, episodes, env_all, agent_all)
            recipe = jobs.recipe(source, spec, episodes, env_all, agent_all)
            arm = Arm(
                label=label,
                agent=source.name,
                point=as_json(point),
                env_kwargs=as_json(env_all),
                agent_kwargs=as_json(agent_all),
                seeds=seeds[label],
                definition=recipe.key,
                key=recipe.key,
                knows=_knows(source.load()),
            )
            planned.append(Planned(arm, source, spec, env_all, agent_all, recipe))
    for name, count in Counter(each.arm.name for each in planned).items():
        if count > 1:
            raise ValueError(f"{name} would run twice: a sweep repeats a value.")
    return planned


def check_arm(
    source: AgentSource, spec: EnvSpec, episodes: int, env_kwargs: Settings, agent_kwargs: Settings
) -> None:
    """Raise what every seed would. Only our own agents are built: others' code runs in workers."""
    maker = source.load()
    makers.check_settings(maker, agent_kwargs)
    with closing(env_for_seed(spec, 0, env_kwargs)) as env:
        check_fit(maker, env, agent_kwargs)
        if makers.is_agent_class(maker) and is_ours(maker):
            makers.make_agent(source, env, 0, agent_kwargs, episodes)


def listed(name: str, values: Any) -> list[Any]:
    """The values of a sweep or a grid."""
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} needs a list of values, not {values!r}")
    if not (found := list(values)):
        raise ValueError(f"{name} needs at least one value")
    return found


def _check_owners(sources: dict[str, AgentSource], spec: EnvSpec, names: list[str]) -> None:
    """Catch an agent's setting that was given without its label, and so to the environment."""
    if known := env_ids.model_settings(spec):
        for name, (label, source) in itertools.product(names, sources.items()):
            if name not in known and name in makers.parameters(source.load()):
                raise ValueError(f"{spec.name} has no setting {name!r}: write {label}.{name}")


def _label_and_agent(agent: Any) -> tuple[str | None, Any]:
    if not isinstance(agent, str) or "=" not in agent:
        return None, agent
    label, _, name = agent.rpartition("=")
    return label, name


def _knows(maker: Any) -> str:
    name = makers.row_name(maker.func if isinstance(maker, partial) else maker)
    return registry.AGENTS[name].knows if name else ""


def _axis(name: str, values: Any, labels: Collection[str]) -> tuple[str | None, list[Settings]]:
    """Whose settings an axis moves (None for the environment's), and their values at each step."""
    label, joined = split_setting(name, labels)
    names = [each.strip() for each in joined.split(",")]
    steps = []
    for value in listed(f"The sweep of {name}", values):
        together = [value] if len(names) == 1 else listed(f"Each step of {name}", value)
        if len(together) != len(names):
            raise ValueError(f"Each step of {name} needs {len(names)} values, not {value!r}")
        steps.append(dict(zip(names, together, strict=True)))
    return label, steps


def _points(
    axes: list[tuple[str | None, list[Settings]]], label: str
) -> Iterator[tuple[Settings, Settings, Settings]]:
    """The environment's and the agent's swept settings at each point, and both in order."""
    own = [[(owner, step) for step in steps] for owner, steps in axes if owner in (None, label)]
    for combination in itertools.product(*own):
        env, agent, point = {}, {}, {}
        for owner, step in combination:
            if twice := point.keys() & step.keys():
                raise ValueError(f"{min(twice)} is swept twice for {label}.")
            (env if owner is None else agent).update(step)
            point.update(step)
        yield env, agent, point
