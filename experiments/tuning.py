"""Grid search with equal budgets, on seeds and instances that evaluation never uses."""

import hashlib
import itertools
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..agents import sb3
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
    grid: dict[str, list[Any]]
    candidates: list[tuple[Settings, jobs.Recipe]]
    seeds: range
    episodes: int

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
            "best": {},
            "edges": [],
        }
        finished = [index for index, trial in enumerate(tried) if trial["mean"] is not None]
        if not finished:
            return Failure(f"Every candidate failed in tuning. {tried[0]['failure']}")
        winner = (min if has_regret else max)(finished, key=lambda index: tried[index]["mean"])
        best = self.candidates[winner][0]
        edges = [name for name, values in self.grid.items() if _is_edge(best[name], values)]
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
    with_grids = [(each, _grid(each, grids.get(each.arm.label))) for each in arms]
    with_grids = [(each, grid, _combinations(grid)) for each, grid in with_grids if grid]
    if not with_grids:
        raise ValueError(
            "There is nothing to tune: no agent has a grid of settings that are still free. "
            "Give one with --grid LABEL.SETTING=A,B,C, or a class attribute named grid."
        )
    budget = seeds * max(len(combinations) for _, _, combinations in with_grids)
    searches = []
    for planned, grid, combinations in with_grids:
        # A pinned instance is the one that evaluation uses, so tuning must not.
        env_kwargs = {key: value for key, value in planned.env_kwargs.items() if key != "instance"}
        candidates = []
        for settings in combinations:
            arguments = (planned.source, planned.spec, episodes, env_kwargs)
            check_arm(*arguments, planned.agent_kwargs | settings)
            candidates.append((settings, jobs.recipe(*arguments, planned.agent_kwargs | settings)))
        held_out = range(FIRST_TUNING_SEED, FIRST_TUNING_SEED + budget // len(candidates))
        identity = repr((planned.arm.key, [recipe.key for _, recipe in candidates], held_out))
        planned.arm.definition = hashlib.sha256(identity.encode()).hexdigest()[:16]
        planned.arm.key = planned.arm.definition  # names no runs, until the search has chosen
        searches.append(Search(planned, grid, candidates, held_out, episodes))
    return searches


def _grid(planned: Planned, given: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    label, fixed = planned.arm.label, planned.agent_kwargs
    if given is None:
        maker = planned.source.load()
        declared = getattr(maker, "grid", sb3.GRID if sb3.is_algorithm(maker) else {})
        given = {name: values for name, values in declared.items() if name not in fixed}
    elif both := given.keys() & fixed.keys():
        raise ValueError(f"{label}.{min(both)} is both fixed and in the grid: choose one.")
    return {name: listed(f"The grid of {label}.{name}", values) for name, values in given.items()}


def _combinations(grid: dict[str, list[Any]]) -> list[Settings]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def _is_edge(best: Any, values: list[Any]) -> bool:
    ordered = all(isinstance(each, numbers.Real) and not isinstance(each, bool) for each in values)
    return ordered and len(values) > 1 and best in (min(values), max(values))
