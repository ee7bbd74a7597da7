"""What tables and plots say about runs. Intervals are percentile bootstraps over seeds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints
from .manifest import Arm
from .run_file import Failure
from .store import Store

RESAMPLES = 2000
INTERVAL = "95% bootstrap interval over seeds"
# On DeepSea, exactly the episodes that turn left on the diagonal lose more than this.
_BAD_REGRET = 0.1
_CHECKPOINTS = 200


class Estimate(NamedTuple):
    """A statistic and its 95% interval, which is NaN with a single seed."""

    value: Floats
    low: Floats
    high: Floats


@dataclass
class Runs:
    """An arm's runs, one row a seed, thinned so that memory does not grow with the episodes.

    Rows of failed seeds are NaN, and so is every statistic over them.
    """

    episodes: Ints  # the counts of episodes at which `cumulative` is kept
    cumulative: Floats
    final: Floats  # per episode, over the last tenth
    solved_at: Floats  # infinite if never
    seconds: Floats
    failures: dict[int, Failure]

    @property
    def totals(self) -> Floats:
        """Each seed's sum over all episodes."""
        return self.cumulative[:, -1]

    def exponent(self) -> Estimate:
        """The slope of log mean cumulative regret against log K, over the last factor of ten."""
        last = self.episodes[-1]
        columns = np.unique(np.searchsorted(self.episodes, np.geomspace(last / 10, last, 20) - 0.5))
        centred = np.log(self.episodes[columns]) - np.log(self.episodes[columns]).mean()

        def slope(curves: Floats) -> Floats:
            logs = np.log(np.where(curves > 0, curves, np.nan))
            return (logs - logs[..., :1]) @ centred / (centred @ centred or np.nan)

        return mean(self.cumulative[:, columns], slope)


def read_runs(store: Store, arm: Arm, array: str, length: int) -> Runs:
    """Read an arm's runs, one at a time."""
    spaced = [space(1, length, _CHECKPOINTS) for space in (np.linspace, np.geomspace)]
    episodes = np.unique(np.rint(spaced).astype(np.int64))
    cumulative = np.full((len(arm.seeds), len(episodes)), np.nan)
    final, solved_at, seconds = np.full((3, len(arm.seeds)), np.nan)
    failures = {}
    for row, seed in enumerate(arm.seeds):
        found = store.get(arm.key, seed, array, "seconds")
        if isinstance(found, Failure):
            failures[seed] = found
            continue
        values, seconds[row] = found
        cumulative[row] = np.cumsum(values)[episodes - 1]
        final[row] = values[-max(length // 10, 1) :].mean()
        solved_at[row] = episodes_to_solve(values, bool(arm.env_kwargs.get("stochastic")))
    return Runs(episodes, cumulative, final, solved_at, seconds, failures)


def episodes_to_solve(regret: Floats, stochastic: bool = False) -> float:
    """bsuite's rule for DeepSea: the first K at which under 90% of the K episodes were bad.

    In the stochastic form a slip is not bad, so there the rule is 80%, from K = 100 on.
    """
    share, first = (0.8, 100) if stochastic else (0.9, 1)
    counts = np.arange(1, len(regret) + 1)
    solved = (np.cumsum(regret > _BAD_REGRET) / counts < share) & (counts >= first)
    return float(solved.argmax() + 1) if solved.any() else np.inf


def mean(rows: Floats, then: Callable[[Floats], Floats] = np.asarray) -> Estimate:
    """The mean over the first axis, or a function of it."""
    count = len(rows)
    return _estimate(then(rows.mean(axis=0)), then(_draws(count) @ rows / count), count)


def median(values: Floats) -> Estimate:
    """The median of values that may be infinite."""
    resampled = np.random.default_rng(0).choice(values, (RESAMPLES, len(values)))
    return _estimate(np.median(values), np.median(resampled, axis=1), len(values))


@lru_cache(2)
def _draws(count: int) -> Floats:
    """How often each resample holds each seed. The same for every table, so that it repeats."""
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return draws.astype(np.float64)


def _estimate(value: Any, resampled: Floats, count: int) -> Estimate:
    # No interpolation, which would turn infinite values into NaN.
    ends = np.quantile(resampled, [0.025, 0.975], axis=0, method="closest_observation")
    low, high = ends if count > 1 else ends * np.nan
    return Estimate(np.asarray(value)[()], low, high)


class Measure(NamedTuple):
    """A number for each arm that a sweep can plot. `{}` in its title is "regret" or "return"."""

    title: str
    of: Callable[[Runs], Estimate]
    needs_regret: bool = False


MEASURES = {
    "total": Measure("Mean total {}", lambda runs: mean(runs.totals)),
    "final": Measure("Mean {} per episode, last tenth", lambda runs: mean(runs.final)),
    "exponent": Measure("Fitted exponent of {} in K", Runs.exponent, True),
    "solve": Measure("Median episodes to solve", lambda runs: median(runs.solved_at), True),
    "seconds": Measure("Median seconds a run", lambda runs: median(runs.seconds)),
}
