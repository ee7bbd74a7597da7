"""Grid search with equal budgets, on seeds and instances that evaluation never uses."""

import itertools
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..agents import sb3
from ..core.code_cache import short_hash
from . import jobs
from .fingerprint import as_json
from .plan import Planned, Settings, check_arm, listed
from .run_file import Failure
from .seeds import FIRST_TUNING_SEED
from .store import Store


@dataclass
class Search:
    """The tuning of one arm."""

    planned: Planned
    episodes: int
    candidates: list[tuple[Settings, jobs.Recipe]] = field(default_factory=list)
    refused: list[dict[str, Any]] = field(default_factory=list)
    seeds: range = range(0)

    def runs(self) -> list[jobs.Job]:
        """Every candidate on every seed."""
        return [jobs.Job(recipe, seed) for _, recipe in self.candidates for seed in self.seeds]

    def choose(self, store: Store, episodes: int, has_regret: bool) -> Failure | None:
        """Give the arm the candidate with the best mean. One with a failed seed cannot win."""
        planned, arm = self.planned, self.planned.arm
        tried = [self._trial(store, *each, has_regret) for each in self.candidates]
        arm.tuning = {
            "seeds": [self.seeds[0], self.seeds[-1]],
            "episodes": self.episodes,
            "tried": tried,
            "refused": self.refused,
            "best": {},
            "edges": [],
        }
        finished = [index for index, trial in enumerate(tried) if trial["mean"] is not None]
        if not finished:
            return Failure(f"Every candidate failed in tuning. {tried[0]['failure']}")
        winner = (min if has_regret else max)(finished, key=lambda index: tried[index]["mean"])
        best = self.candidates[winner][0]
        offered = [settings for settings, _ in self.candidates]
        edges = [name for name in best if _is_edge(best[name], [each[name] for each in offered])]
        arm.tuning |= {"best": as_json(best), "edges": edges}
        settings = planned.agent_kwargs | best
        planned.recipe = jobs.recipe(
            planned.source, planned.spec, episodes, planned.env_kwargs, settings
        )
        arm.key, arm.agent_kwargs = planned.recipe.key, as_json(settings)
        return None

    def _trial(
        self, store: Store, settings: Settings, recipe: jobs.Recipe, has_regret: bool
    ) -> dict[str, Any]:
        totals, trial = [], {"settings": as_json(settings), "key": recipe.key}
        for seed in self.seeds:
            found = store.get(recipe.key, seed, "regret" if has_regret else "returns")
            if isinstance(found, Failure):
                return trial | {"mean": None, "failure": found.cause}
            totals.append(found[0].sum())
        return trial | {"mean": float(np.mean(totals)), "failure": None}


def plan_searches(
    arms: list[Planned], grids: Mapping[str, Any], seeds: int, episodes: int
) -> list[Search]:
    """A search for each arm with a grid. A smaller grid gets more seeds, for the same runs."""
    searches = [
        _search(each, grid, episodes, is_declared=each.arm.label not in grids)
        for each in arms
        if (grid := _grid(each, grids.get(each.arm.label)))
    ]
    if not searches:
        raise ValueError(
            "There is nothing to tune: no agent has a grid of settings that are still free. "
            "Give one with --grid LABEL.SETTING=A,B,C, or a class attribute named grid."
        )
    budget = seeds * max(len(search.candidates) for search in searches)
    for search in searches:
        arm, keys = search.planned.arm, [recipe.key for _, recipe in search.candidates]
        search.seeds = range(FIRST_TUNING_SEED, FIRST_TUNING_SEED + budget // len(keys))
        # This key names no runs, until the search has chosen.
        arm.definition = arm.key = short_hash(arm.key, keys, search.seeds)
    return searches


def _search(
    planned: Planned, grid: dict[str, list[Any]], episodes: int, is_declared: bool
) -> Search:
    # A pinned instance is the one that evaluation uses, so tuning must not.
    env_kwargs = {key: value for key, value in planned.env_kwargs.items() if key != "instance"}
    search = Search(planned, episodes)
    for values in itertools.product(*grid.values()):
        settings = dict(zip(grid, values, strict=True))
        arguments = (planned.source, planned.spec, episodes, env_kwargs)
        try:
            check_arm(*arguments, planned.agent_kwargs | settings)
        except ValueError as error:
            # An agent's own grid serves every problem, so some of it may be too large for this one.
            if not is_declared:
                raise
            search.refused.append({"settings": as_json(settings), "failure": str(error)})
            continue
        recipe = jobs.recipe(*arguments, planned.agent_kwargs | settings)
        search.candidates.append((settings, recipe))
    if not search.candidates:
        cause = search.refused[0]["failure"]
        raise ValueError(f"{planned.arm.name} refuses every candidate of its grid. {cause}")
    return search


def _grid(planned: Planned, given: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    label, fixed = planned.arm.label, planned.agent_kwargs
    if given is None:
        maker = planned.source.load()
        declared = getattr(maker, "grid", sb3.GRID if sb3.is_algorithm(maker) else {})
        given = {name: values for name, values in declared.items() if name not in fixed}
    elif both := given.keys() & fixed.keys():
        raise ValueError(f"{label}.{min(both)} is both fixed and in the grid: choose one.")
    return {name: listed(f"The grid of {label}.{name}", values) for name, values in given.items()}


def _is_edge(best: Any, values: list[Any]) -> bool:
    ordered = all(isinstance(each, numbers.Real) and not isinstance(each, bool) for each in values)
    return ordered and len(set(values)) > 1 and best in (min(values), max(values))
