"""`Study`: the results of a comparison, with its tables and plots."""

import itertools
import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core import checks
from ..core.arrays import Floats
from . import statistics, tables
from .manifest import Arm, Manifest, in_words
from .notes import failure_notes, table_notes
from .run_file import Failure
from .statistics import MEASURES, Runs
from .store import MANIFEST, Store

if TYPE_CHECKING:
    import gymnasium as gym
    from matplotlib.axes import Axes


def load(path: str | os.PathLike[str]) -> "Study":
    """Open a results folder. This runs none of the agents' code, and reads runs only on demand."""
    store = Store(path)
    if (manifest := Manifest.read(store)) is None:
        raise FileNotFoundError(f"{path} is not the folder of a comparison: it has no {MANIFEST}.")
    return Study(manifest, store)


class Study:
    """The runs of several agents on one environment.

    Agents are found by label; in a sweep, by label and point, as in `"rlsvi (size=10)"`.

    Attributes:
        regret: For each agent, an array of shape (seeds, episodes). A failed seed's row is NaN.
        realized_regret: The same for `v(0, s0)` minus the return.
        returns: The same for returns, which are all that other packages' environments give.
        manifest: The environment, the episodes, each agent's settings and seeds, and versions.
    """

    def __init__(self, manifest: Manifest, store: Store) -> None:
        self.manifest, self.store = manifest, store
        self.regret = _Arrays(self, "regret")
        self.realized_regret = _Arrays(self, "realized_regret")
        self.returns = _Arrays(self, "returns")
        self._runs: dict[tuple[Any, ...], Runs] = {}

    @property
    def arms(self) -> dict[str, Arm]:
        """The rows of the table, by name."""
        return {arm.name: arm for arm in self.manifest.arms}

    @property
    def quantity(self) -> str:
        """What is compared: "regret", or "return" where the environment has no oracle."""
        return "regret" if self.manifest.has_regret else "return"

    @property
    def title(self) -> str:
        """The environment and its arguments."""
        settings = {name: str(value)[:40] for name, value in self.manifest.env_kwargs.items()}
        return f"{self.manifest.env.removeprefix('regretgym/')} {in_words(settings)}".strip()

    @property
    def swept(self) -> list[str]:
        """The names of the swept settings."""
        return list(dict.fromkeys(name for arm in self.manifest.arms for name in arm.point))

    @property
    def failures(self) -> dict[str, dict[int, Failure]]:
        """For each agent with failed or missing runs, the `cause` and `detail` of each seed."""
        found = {name: self.runs(arm).failures for name, arm in self.arms.items()}
        return {name: failures for name, failures in found.items() if failures}

    def runs(self, arm: Arm) -> Runs:
        """An arm's runs, thinned for statistics."""
        if (name := (arm.key, *arm.seeds)) not in self._runs:
            array = "regret" if self.manifest.has_regret else "returns"
            self._runs[name] = statistics.read_runs(self.store, arm, array, self.manifest.episodes)
        return self._runs[name]

    def whole(self) -> "Study":
        """Everything in the study's folder, with the agents and seeds of other commands."""
        other = Study(Manifest.read(self.store) or self.manifest, self.store)
        other._runs = self._runs
        return other

    def table(self, style: str | None = None) -> Any:
        """One row for each agent: a DataFrame, or `"text"`, `"csv"`, `"markdown"` or `"latex"`.

        An agent with a failed seed has no statistics, since those of the rest would flatter it.
        """
        frame = pd.DataFrame([self._row(arm) for arm in self.manifest.arms])
        return tables.render(self._point_first(frame), style, self.notes())

    def differences(self, style: str | None = None) -> Any:
        """For each two agents on the same problem, the mean difference over their common seeds."""
        rows = []
        for one, other in itertools.combinations(self.manifest.arms, 2):
            common, here, there = np.intersect1d(one.seeds, other.seeds, return_indices=True)
            if one.env_kwargs == other.env_kwargs and len(common):
                first, second = self.runs(one), self.runs(other)
                gaps = first.totals[here] - second.totals[there]
                gaps = gaps * np.nan if first.failures or second.failures else gaps
                row = {"agent": one.name, "minus": other.name, "seeds": len(common)}
                rows.append(row | _columns("mean", statistics.mean(gaps)))
        frame = pd.DataFrame(rows, columns=["agent", "minus", "seeds", "mean", "low", "high"])
        note = f"Differences in total {self.quantity}, paired by seed; {statistics.INTERVAL}."
        return tables.render(frame, style, [note])

    def measure(self, name: str = "total", style: str | None = None) -> Any:
        """One number for each agent and point: total, final, exponent, solve or seconds."""
        name = checked_measure(name, self.manifest.has_regret)
        rows = []
        for arm in self.manifest.arms:
            runs = self.runs(arm)
            row = self._identity(arm) | _columns(name, MEASURES[name].of(runs))
            solved = np.nan if runs.failures else np.isfinite(runs.solved_at).sum()
            rows.append(row | ({"solved": solved} if name == "solve" else {}))
        note = f"{MEASURES[name].title.format(self.quantity)}; {statistics.INTERVAL}."
        return tables.render(self._point_first(pd.DataFrame(rows)), style, [note])

    def tuning(self, style: str | None = None) -> Any:
        """Every candidate that tuning tried, with its mean total on the held-out seeds."""
        rows = [
            {
                "agent": name,
                "settings": in_words(trial["settings"]),
                "seeds": arm.tuning["seeds"][1] - arm.tuning["seeds"][0] + 1,
                "episodes": arm.tuning["episodes"],
                "mean": np.nan if trial["mean"] is None else trial["mean"],
                "chosen": trial["settings"] == arm.tuning["best"],
                "failure": trial["failure"] or "",
            }
            for name, arm in self.arms.items()
            if arm.tuning
            for trial in arm.tuning["tried"]
        ]
        return tables.render(pd.DataFrame(rows), style, [])

    def to_frame(self) -> pd.DataFrame:
        """One row for each agent, seed and episode; episodes count from 1."""
        length, arms = self.manifest.episodes, self.manifest.arms
        arrays = [self.regret, self.realized_regret] * self.manifest.has_regret + [self.returns]
        rows = length * sum(len(arm.seeds) for arm in arms)
        checks.memory(f"A frame of {rows:,} rows", 16 * rows * (6 + len(self.swept)))
        frames = []
        for arm in arms:
            count = len(arm.seeds) * length
            columns = {"agent": arm.label, **self._point(arm)}
            frame = pd.DataFrame([columns]).iloc[np.zeros(count, np.intp)]
            frames.append(
                frame.assign(
                    seed=np.repeat(arm.seeds, length),
                    episode=np.tile(np.arange(1, length + 1), len(arm.seeds)),
                    **{each.name: each[arm.name].ravel() for each in arrays},
                )
            )
        return pd.concat(frames, ignore_index=True)

    def plot(self, ax: "Axes | None" = None, *, log: bool | str = False) -> "Axes":
        """Mean cumulative regret, with 95% bands. `log` is True for both axes, `"x"` or `"y"`."""
        from . import plots

        return plots.curves(self, plots.axes(ax), log)

    def plot_sweep(
        self, measure: str = "total", ax: "Axes | None" = None, *, log: bool | str = False
    ) -> "Axes":
        """A `measure` against the first swept setting, with a line for each agent."""
        from . import plots

        if not self.swept:
            raise ValueError("This study sweeps no setting: use plot().")
        measure = checked_measure(measure, self.manifest.has_regret)
        return plots.sweep(self, plots.axes(ax), measure, log)

    def make_env(self, seed: int, **kwargs: Any) -> "gym.Env[Any, Any]":
        """The environment that this seed faced, under `RecordRegret`, for a loop of your own."""
        from . import own_loop

        return own_loop.make_env(self.manifest, seed, kwargs)

    def add(self, label: str, env: Any, seed: int) -> None:
        """Join one run of your own loop to the study and its folder, from its `RecordRegret`."""
        from . import own_loop

        own_loop.add(self, label, env, seed)

    def notes(self) -> list[str]:
        """What a reader of the table needs to know."""
        return table_notes(self)

    def failure_notes(self) -> list[str]:
        """A line for each agent and cause of failure."""
        return failure_notes(self)

    def __repr__(self) -> str:
        return self.table("text")

    def _point(self, arm: Arm) -> dict[str, Any]:
        return {
            name: str(value) if isinstance(value, list | dict) else value
            for name, value in arm.point.items()
        }

    def _identity(self, arm: Arm) -> dict[str, Any]:
        counts = {"seeds": len(arm.seeds), "failed": len(self.runs(arm).failures)}
        return {"agent": arm.label, **self._point(arm), **counts, "knows": arm.knows}

    def _point_first(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.reindex(columns=list(dict.fromkeys(["agent", *self.swept, *frame])))

    def _row(self, arm: Arm) -> dict[str, Any]:
        runs = self.runs(arm)
        worst = int((np.argmax if self.manifest.has_regret else np.argmin)(runs.totals))
        row = self._identity(arm) | _columns("mean", statistics.mean(runs.totals))
        row |= {"median": np.median(runs.totals), "worst": runs.totals[worst]}
        row |= {"worst_seed": np.nan if runs.failures else arm.seeds[worst]}
        row |= {"final": runs.final.mean()}
        if self.manifest.has_regret:
            row["exponent"] = runs.exponent().value
        return row | {"seconds": np.median(runs.seconds)}


def checked_measure(name: Any, has_regret: bool) -> str:
    """The name of a measure that this kind of environment has."""
    usable = [key for key, each in MEASURES.items() if has_regret or not each.needs_regret]
    return checks.choice("measure", name, usable)


def _columns(name: str, estimate: statistics.Estimate) -> dict[str, float]:
    return dict(zip((name, "low", "high"), map(float, estimate), strict=True))


class _Arrays(Mapping[str, Floats]):
    """Reads an agent's array when it is asked for, and keeps the last one."""

    def __init__(self, study: Study, name: str) -> None:
        self._study, self.name = study, name
        self._last: tuple[Any, Any] = (None, None)

    def __getitem__(self, label: str) -> Floats:
        study, length = self._study, self._study.manifest.episodes
        if self.name != "returns" and not study.manifest.has_regret:
            raise ValueError(f"{study.manifest.env} has no optimal values: use study.returns.")
        if (arm := study.arms.get(label)) is None:
            raise KeyError(f"No agent {label!r}. {checks.suggestion(label, study.arms)}")
        if self._last[0] != (name := (arm.key, *arm.seeds)):
            self._last = (None, None)
            checks.memory(f"The {self.name} of {label}", 8 * len(arm.seeds) * length)
            rows = np.empty((len(arm.seeds), length))
            for row, seed in zip(rows, arm.seeds, strict=True):
                found = study.store.get(arm.key, seed, self.name)
                row[:] = np.nan if isinstance(found, Failure) else found[0]
            self._last = (name, rows)
        return self._last[1]

    def __contains__(self, label: object) -> bool:
        return label in self._study.arms

    def __iter__(self) -> Iterator[str]:
        return iter(self._study.arms)

    def __len__(self) -> int:
        return len(self._study.arms)
