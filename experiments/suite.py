"""The suite: a fixed, versioned set of tasks, scored from uniform play (0) to no regret (1)."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core import checks
from . import env_ids, jobs, makers, plan
from .comparison import Comparison
from .experiment_file import ASSETS, read_toml
from .makers import AgentSource
from .pools import Pool, open_pool
from .run_file import Failure
from .scores import REFERENCE, Scores, Task
from .store import Store

DEFINITION = ASSETS / "suite.toml"
_MANIFEST = "suite.json"


def run_suite(
    agents: Any,
    out: str | os.PathLike[str],
    size: str = "quick",
    *,
    agent_kwargs: Mapping[str, Mapping[str, Any]] | None = None,
    baselines: bool = True,
    replace: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> Scores:
    """Score agents on every task, and write `report.html`. The other arguments are `compare`'s.

    Args:
        agents: Anything that `compare` takes.
        out: A folder for the report, with a comparison's folder inside it for each task.
        size: `"quick"` or `"full"`.
        baselines: Whether to run our five companion agents beside these.
    """
    definition = read_toml(DEFINITION)
    size = checks.choice("size", size, definition["seeds"])
    tasks = [
        Task(**each | {"episodes": each["episodes"][size], "seeds": definition["seeds"][size]})
        for each in definition["tasks"]
    ]
    own = plan.labelled(agents)
    if REFERENCE in own:
        raise ValueError(f"The label {REFERENCE!r} is the suite's own: choose another.")
    sources = own | {
        name: makers.agent_source(name)
        for name in definition["baselines"] * checks.flag("baselines", baselines)
        if name not in own
    }
    entry = _Entry(sources, plan.by_label("agent_kwargs", agent_kwargs, sources))
    store, identity = Store(out), {"suite": definition["version"], "size": size}
    with open_pool(workers, scheduler) as pool, store.locked(_MANIFEST):
        record = store.read_manifest(_MANIFEST) or identity | {"skipped": {}}
        if any(record[key] != value for key, value in identity.items()):
            raise FileExistsError(
                f"{out} holds the {record['size']} size of suite {record['suite']}: "
                "choose another folder."
            )
        skipped = entry.skipped(tasks, pool)
        work = [
            (task, entry.comparison(task, skipped), Store(Path(out, task.name))) for task in tasks
        ]
        for _, comparison, task_store in work:
            comparison.check(task_store, replace)
        record["skipped"] |= skipped
        store.write_manifest(record, _MANIFEST)
        studies = {}
        for task, comparison, task_store in work:
            with task_store.locked():
                title = task.name if progress else None
                studies[task.name] = comparison.run(task_store, pool, replace, title).whole()
        scores = Scores(record["suite"], size, tasks, studies, record["skipped"])
        scores.write(store)
    return scores


@dataclass
class _Entry:
    """The agents that take part, and their settings."""

    sources: dict[str, AgentSource]
    settings: dict[str, Any]

    def skipped(self, tasks: list[Task], pool: Pool) -> dict[str, dict[str, str]]:
        """For each agent, the tasks that it cannot take, and why.

        Other people's agents declare no spaces, so each plays one episode to find out.
        """
        skipped: dict[str, dict[str, str]] = {label: {} for label in self.sources}
        trials = []
        for label, source in self.sources.items():
            settings = dict(self.settings.get(label, {}))
            makers.check_settings(source.load(), settings)
            for task in tasks:
                arguments = (source, env_ids.env_spec(task.env), 1, task.settings, settings)
                try:
                    plan.check_arm(*arguments)
                except ValueError as error:
                    skipped[label][task.name] = str(error).partition(" Agents that run on")[0]
                    continue
                if not makers.row_name(source.load()):
                    trials.append((label, task.name, jobs.Job(jobs.recipe(*arguments), 0)))
        outcomes = {job.recipe.key: outcome for job, outcome in pool([each[2] for each in trials])}
        for label, name, job in trials:
            if isinstance(outcome := outcomes[job.recipe.key], Failure) and outcome.raised:
                skipped[label][name] = f"Its first episode raised {outcome.cause}"
        for label, reasons in skipped.items():
            if len(reasons) == len(tasks):
                raise ValueError(
                    f"{label} runs on none of the suite's tasks; `regretgym check` may say more. "
                    f"On {tasks[0].name}: {reasons[tasks[0].name]}"
                )
        return skipped

    def comparison(self, task: Task, skipped: dict[str, dict[str, str]]) -> Comparison:
        """The agents that can take a task, beside uniform play."""
        able = {key: each for key, each in self.sources.items() if task.name not in skipped[key]}
        return Comparison(
            able | {REFERENCE: "random"},
            task.env,
            task.episodes,
            task.seeds,
            env_kwargs=task.settings,
            agent_kwargs={label: self.settings.get(label, {}) for label in able},
        )
