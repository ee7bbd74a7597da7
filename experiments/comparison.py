"""`compare`: several agents on many seeds, stored as they finish."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import asdict
from typing import Any

from gymnasium.envs.registration import EnvSpec

from ..core import checks
from ..core.code_cache import SOURCE_DIGEST
from ..envs.lookup import has_oracle
from . import env_ids, plan
from .fingerprint import as_json
from .jobs import Job
from .manifest import Manifest, current_versions
from .outputs import Figure, write_outputs
from .pools import Pool, open_pool
from .progress import counter
from .seeds import evaluation_seeds
from .single_run import checked_episodes, env_for_seed
from .store import Store
from .study import Study
from .tuning import plan_searches


class FailedRunsWarning(UserWarning):
    """Some runs of a comparison failed."""


def compare(
    agents: Any,
    env: str | EnvSpec,
    episodes: int = 1000,
    seeds: int | Iterable[int] = 10,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    agent_kwargs: Mapping[str, Mapping[str, Any]] | None = None,
    agent_seeds: Mapping[str, int | Iterable[int]] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    tune: bool = False,
    grids: Mapping[str, Mapping[str, Iterable[Any]]] | None = None,
    tune_seeds: int = 5,
    tune_episodes: int | None = None,
    out: str | os.PathLike[str] | None = None,
    replace: bool = False,
    figure: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> Study:
    """Run every agent on every seed. At one seed, all face the same problem and the same noise.

    A run that fails does not stop the others: it is warned of, and listed in `study.failures`.

    Args:
        agents: A list of anything that `run` takes, or a mapping from labels to such agents.
        env: One of our ids, with or without `regretgym/`, or any other Gymnasium id.
        episodes: The length of each run.
        seeds: How many seeds, counted from 0, or which.
        env_kwargs: The environment's arguments.
        agent_kwargs: Settings, by label.
        agent_seeds: Other seeds for some agents, by label.
        sweep: Values to try, such as `{"size": [10, 20]}` or `{"lsvi-phe.samples": [1, 8]}`.
            Several entries are crossed; `{"n_states,horizon": [(6, 20), (12, 40)]}` moves together.
        tune: Whether to search each agent's grid first, on other seeds and instances.
        grids: Grids by label, in place of the agents' own. Giving one turns tuning on.
        tune_seeds: The seeds for each candidate of the largest grid.
        tune_episodes: The length of each run in tuning. By default, `episodes`.
        out: A folder for the runs, tables and figures. Runs that it already holds are reused.
        replace: Whether to redo an agent that `out` holds with other settings or other code.
        figure: How the figures in `out` are drawn: `title`, `log`, `measure` and `reference`.
        workers: Local processes; one for each core by default, and 0 to run in this process.
        scheduler: A Dask scheduler's address, or a `distributed.Client`, in place of `workers`.
        progress: Whether to show progress on standard error.
    """
    comparison = Comparison(
        agents,
        env,
        episodes,
        seeds,
        env_kwargs=env_kwargs,
        agent_kwargs=agent_kwargs,
        agent_seeds=agent_seeds,
        sweep=sweep,
        figure=figure,
    )
    if checks.flag("tune", tune) or any((grids or {}).values()):
        comparison.plan_tuning(grids, tune_seeds, tune_episodes)
    store = Store(out)
    with open_pool(workers, scheduler) as pool, store.locked():
        title = env_ids.env_spec(env).name if progress else None
        study = comparison.run(store, pool, checks.flag("replace", replace), title)
        write_outputs(study)
    if study.failures:
        warnings.warn("\n".join(study.failure_notes()), FailedRunsWarning, stacklevel=2)
    return study


class Comparison:
    """A comparison that has been checked and can run. The arguments are those of `compare`."""

    def __init__(
        self,
        agents: Any,
        env: str | EnvSpec,
        episodes: int,
        seeds: Any,
        *,
        env_kwargs: Mapping[str, Any] | None = None,
        agent_kwargs: Mapping[str, Any] | None = None,
        agent_seeds: Mapping[str, Any] | None = None,
        sweep: Mapping[str, Any] | None = None,
        figure: Mapping[str, Any] | None = None,
    ) -> None:
        spec, episodes = env_ids.env_spec(env), checked_episodes(episodes)
        self._sources = sources = plan.labelled(agents)
        own_seeds = plan.by_label("agent_seeds", agent_seeds, sources)
        self._planned = plan.plan_arms(
            sources,
            spec,
            episodes,
            {label: evaluation_seeds(own_seeds.get(label, seeds)) for label in sources},
            dict(env_kwargs or {}),
            plan.by_label("agent_kwargs", agent_kwargs, sources),
            sweep or {},
        )
        self._searches = []
        with closing(env_for_seed(spec, 0, self._planned[0].env_kwargs)) as sample:
            has_regret = has_oracle(sample)
        self._manifest = Manifest(
            env=spec.id,
            env_kwargs=as_json(dict(env_kwargs or {})),
            episodes=episodes,
            has_regret=has_regret,
            arms=[each.arm for each in self._planned],
            versions=[current_versions(SOURCE_DIGEST)],
        )
        self._manifest.figure = asdict(Figure.checked(figure or {}, self._manifest))

    def plan_tuning(self, grids: Mapping[str, Any] | None, seeds: int, episodes: Any) -> None:
        """Search the agents' grids before evaluating them."""
        episodes = self._manifest.episodes if episodes is None else episodes
        self._searches = plan_searches(
            self._planned,
            plan.by_label("grids", grids, self._sources),
            checks.integer("tune_seeds", seeds, 1, 100_000),
            checked_episodes(episodes, "tune_episodes"),
        )

    def check(self, store: Store, replaces: bool) -> None:
        """Raise what `run` would, if the store holds results that this would displace."""
        self._manifest.joined(store, replaces)

    def run(self, store: Store, pool: Pool, replaces: bool, title: str | None) -> Study:
        """Run whatever the store lacks, with progress under `title`. The caller holds the lock."""
        manifest = self._manifest
        manifest.joined(store, replaces).write(store)
        tuning = [job for search in self._searches for job in search.runs()]
        _complete(tuning, store, pool, title and f"Tuning on {title}")
        untunable = set()
        for search in self._searches:
            arm = search.planned.arm
            if failure := search.choose(store, manifest.episodes, manifest.has_regret):
                untunable.add(arm.name)
                for seed in arm.seeds:
                    store.put(arm.key, seed, failure)
        manifest.joined(store, replaces).write(store)
        runnable = [each for each in self._planned if each.arm.name not in untunable]
        jobs = [Job(each.recipe, seed) for each in runnable for seed in each.arm.seeds]
        _complete(jobs, store, pool, title)
        return Study(manifest, store)


def _complete(jobs: list[Job], store: Store, pool: Pool, title: str | None) -> None:
    distinct = {(job.recipe.key, job.seed): job for job in jobs}
    missing = [job for name, job in distinct.items() if not store.has(*name)]
    # Seed by seed, so that the estimate of the time left soon includes every agent.
    missing.sort(key=lambda job: job.seed)
    with counter(title, len(distinct), len(distinct) - len(missing)) as advance:
        for job, outcome in pool(missing):
            store.put(job.recipe.key, job.seed, outcome)
            advance()
