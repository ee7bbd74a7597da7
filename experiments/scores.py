"""The suite's scores, as tables and as one self-contained page."""

import base64
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import statistics, tables
from .experiment_file import ASSETS
from .manifest import Arm, in_words
from .outputs import image
from .store import Store
from .study import Study

REFERENCE = "uniform play"
_RULE = (
    "A score is 1 - (mean regret) / (mean regret of uniform play on the same seeds). "
    "A mean counts scores under 0 as 0, and covers only the tasks that the agent could take."
)


@dataclass
class Task:
    """One problem of the suite, at one size."""

    name: str
    probes: str
    why: str
    env: str
    episodes: int
    seeds: int
    settings: dict[str, Any] = field(default_factory=dict)


class Score(NamedTuple):
    """An agent on a task. Its status is "scored", "skipped" or "failed"."""

    status: str
    score: float = np.nan
    low: float = np.nan
    high: float = np.nan
    reason: str = ""

    def __str__(self) -> str:
        if self.status != "scored":
            return self.status
        return _decimals(self.score)

    @property
    def interval(self) -> str:
        """The 95% interval in words, if there is one."""
        return "" if np.isnan(self.low) else f"{_decimals(self.low)} to {_decimals(self.high)}"


def _decimals(score: float) -> str:
    return f"{score:z.3f}" if score > -100 else f"{score:.0e}"


@dataclass
class Scores:
    """The results of the suite.

    Attributes:
        version: The suite's. Scores are comparable within one version and size.
        size: "quick" or "full".
        tasks: What was run.
        studies: Each task's comparison, by name.
        skipped: For each agent, the tasks that it could not take, with the reasons.
    """

    version: int
    size: str
    tasks: list[Task]
    studies: dict[str, Study]
    skipped: dict[str, dict[str, str]]

    @cached_property
    def by_agent(self) -> dict[str, dict[str, Score]]:
        """Each agent's score on each task."""
        return {
            label: {task.name: self._score(label, task.name) for task in self.tasks}
            for label in self.skipped
        }

    def to_frame(self) -> pd.DataFrame:
        """One row for each agent and task, with the score's 95% bootstrap interval."""
        return pd.DataFrame(
            {"agent": label, "task": task.name, "probes": task.probes} | scores[task.name]._asdict()
            for label, scores in self.by_agent.items()
            for task in self.tasks
        )

    def mean(self, label: str, probes: str | None = None) -> Score:
        """An agent's mean over the tasks that it could take, or those that probe one thing."""
        tasks = [task for task in self.tasks if probes in (None, task.probes)]
        taken = [self.by_agent[label][task.name] for task in tasks]
        taken = [each for each in taken if each.status != "skipped"]
        if not taken or any(each.status == "failed" for each in taken):
            return Score("failed" if taken else "skipped")
        mean = float(np.mean([max(each.score, 0) for each in taken]))
        return Score("scored", mean, reason=f"{len(taken)} of {len(tasks)}")

    def table(self, style: str = "text") -> str:
        """Tasks against agents, as `"text"`, `"markdown"` or `"latex"`; `"csv"` is `to_frame`."""
        if style == "csv":
            return tables.render(self.to_frame(), style, [])
        labels = list(self.by_agent)
        rows = [["task", "probes", *(label + " *" * bool(self.knows(label)) for label in labels)]]
        for task in self.tasks:
            rows.append(
                [task.name, task.probes, *(str(self.by_agent[x][task.name]) for x in labels)]
            )
        means = [self.mean(label) for label in labels]
        rows += [["mean", "", *map(str, means)], ["tasks", "", *(each.reason for each in means)]]
        return tables.layout(rows, [True, True, *[False] * len(labels)], style, self.notes())

    def arm(self, label: str) -> Arm | None:
        """The agent's record in the first task that it took."""
        return next((x.arms[label] for x in self.studies.values() if label in x.arms), None)

    def knows(self, label: str) -> str:
        """What the agent is told beyond `problem(env)`."""
        return arm.knows if (arm := self.arm(label)) else ""

    def notes(self) -> list[str]:
        """What a reader of the table needs to know."""
        notes = [f"Suite {self.version}, {self.size} size. {_RULE}"]
        for label in self.by_agent:
            if knows := self.knows(label):
                notes.append(f"* {label} knows more than the others: {knows}.")
        for name, study in self.studies.items():
            notes += [f"On {name}, {note}" for note in study.failure_notes()]
        return notes

    def write(self, store: Store) -> None:
        """Write the tables and `report.html`."""
        for style, suffix in tables.SUFFIXES.items():
            store.write(f"scores.{suffix}", self.table(style).encode())
        store.write("report.html", self.html().encode())

    def html(self) -> str:
        """The report: scores, curves and settings in one page that loads nothing else."""
        import jinja2

        template = jinja2.Template(
            (ASSETS / "report.html").read_text(encoding="utf-8"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )
        return template.render(
            suite=self, curves=self._curves, cells=tables.cells, in_words=in_words
        )

    def _curves(self, study: Study) -> str:
        from . import plots

        order = [*self.by_agent, REFERENCE]
        ax = plots.curves(study, plots.file_axes((7.0, 3.5)), "xy", order)
        return f"data:image/svg+xml;base64,{base64.b64encode(image(ax, 'svg')).decode()}"

    def _score(self, label: str, task: str) -> Score:
        study = self.studies[task]
        if task in self.skipped[label]:
            return Score("skipped", reason=self.skipped[label][task])
        if label not in study.arms:  # an earlier command was interrupted
            return Score("failed", reason="It has not run yet")
        runs = [study.runs(study.arms[name]) for name in (label, REFERENCE)]
        if failures := [failure for each in runs for failure in each.failures.values()]:
            return Score("failed", reason=failures[0].cause)
        totals = np.column_stack([each.totals for each in runs])
        score, low, high = statistics.mean(totals, lambda means: 1 - means[..., 0] / means[..., 1])
        return Score("scored", float(score), float(low), float(high))
