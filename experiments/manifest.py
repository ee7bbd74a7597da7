"""The record of what a study holds, and the rules for adding to it."""

import platform
import sys
from dataclasses import asdict, dataclass, field, replace
from importlib import metadata
from typing import Any, Self

from .store import MANIFEST, Store

_LIBRARIES = ("regretgym", "gymnasium", "numpy", "scipy", "numba", "stable_baselines3", "torch")


@dataclass
class Arm:
    """One agent at one point of a sweep: a row of the table.

    Attributes:
        label: The agent's label.
        agent: The name of its class or function.
        point: The values of the swept settings that apply to it.
        env_kwargs: The environment's arguments, with those of the point.
        agent_kwargs: The agent's settings, with those of the point and of tuning.
        seeds: The seeds that it should have.
        definition: A hash of its code, its settings and how it is tuned.
        key: The name of its runs; the same as `definition` unless tuning has chosen settings.
        knows: What it is told beyond `problem(env)`.
        tuning: The seeds and episodes of tuning, what was tried, the best, and its edges.
    """

    label: str
    agent: str
    point: dict[str, Any]
    env_kwargs: dict[str, Any]
    agent_kwargs: dict[str, Any]
    seeds: list[int]
    definition: str
    key: str
    knows: str = ""
    tuning: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        """The label, followed in a sweep by the point: `rlsvi (size=10)`."""
        return with_point(self.label, self.point)


@dataclass
class Manifest:
    """What all of a study's runs share, and its arms.

    Attributes:
        env: The environment's full id.
        env_kwargs: Its arguments, without those that are swept.
        episodes: The length of every run.
        has_regret: Whether the environment has an oracle. Without one, returns are compared.
        arms: The rows of the table.
        versions: Each set of versions with which a command has added to the study.
        figure: How the folder's figures are drawn: the arguments of `outputs.Figure`.
    """

    env: str
    env_kwargs: dict[str, Any]
    episodes: int
    has_regret: bool
    arms: list[Arm]
    versions: list[dict[str, str]] = field(default_factory=list)
    figure: dict[str, Any] = field(default_factory=dict)

    @property
    def env_sweep(self) -> list[str]:
        """The environment's swept arguments."""
        return sorted({name for arm in self.arms for name in arm.env_kwargs} - {*self.env_kwargs})

    @classmethod
    def read(cls, store: Store) -> Self | None:
        """The store's manifest, if it has one."""
        if (content := store.read_manifest()) is None:
            return None
        try:
            content["arms"] = [Arm(**arm) for arm in content["arms"]]
            return cls(**content)
        except (KeyError, TypeError) as error:
            raise ValueError(f"{MANIFEST} in {store.folder} is damaged: {error}") from None

    def write(self, store: Store) -> None:
        """Make this the store's manifest."""
        store.write_manifest(asdict(self))

    def joined(self, store: Store, replaces: bool = False) -> Self:
        """This, with what the store holds. Results that it would displace are an error."""
        old = self.read(store)
        if old is None or not any(_has_runs(store, arm) for arm in old.arms):
            return self
        for name in ("env", "env_kwargs", "episodes", "env_sweep"):
            if getattr(old, name) != getattr(self, name):
                raise FileExistsError(
                    f"{store.folder} holds results with {name} = {getattr(old, name)}, "
                    f"not {getattr(self, name)}. Choose another folder."
                )
        arms = {arm.name: arm for arm in old.arms}
        for arm in self.arms:
            known = arms.get(arm.name)
            if known and known.definition == arm.definition:
                newest = arm if arm.tuning else known
                arm = replace(newest, seeds=sorted({*known.seeds, *arm.seeds}))
            elif known and not replaces and _has_runs(store, known):
                raise FileExistsError(
                    f"{store.folder} holds results for {arm.name} {_difference(known, arm)}. "
                    "Choose another folder or label, or run it again with --replace "
                    "(in Python, replace=True)."
                )
            arms[arm.name] = arm
        versions = old.versions + [each for each in self.versions if each not in old.versions]
        return replace(self, arms=list(arms.values()), versions=versions)


def with_point(label: str, point: dict[str, Any]) -> str:
    """A label, followed by any settings in brackets."""
    return f"{label} ({in_words(point)})" if point else label


def in_words(settings: dict[str, Any]) -> str:
    """Settings as users type them: `size=10, stochastic=True`."""
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def current_versions(source_digest: str) -> dict[str, str]:
    """Python, the machine's kind, and the libraries in use that numbers can depend on."""
    versions = {"python": platform.python_version(), "platform": platform.platform()}
    for name in _LIBRARIES:
        if name in sys.modules or name == "scipy":
            found = next(iter(metadata.distributions(name=name)), None)
            versions[name] = found.version if found else "not installed"
    return versions | {"regretgym_code": source_digest}


def _has_runs(store: Store, arm: Arm) -> bool:
    return any(store.has(arm.key, seed) for seed in arm.seeds)


def _difference(old: Arm, new: Arm) -> str:
    tuned = (old.tuning or {}).get("best", {})
    settings = {name: value for name, value in old.agent_kwargs.items() if name not in tuned}
    if settings != new.agent_kwargs:
        return f"with other settings ({in_words(settings) or 'the defaults'})"
    return "from other tuning or other code: the agent's, the environment's or regretgym's"
