"""The sentences beneath a study's table."""

from collections import defaultdict
from typing import TYPE_CHECKING

from . import statistics
from .manifest import in_words

if TYPE_CHECKING:
    from .study import Study

_SEEDS_NAMED = 8


def table_notes(study: "Study") -> list[str]:
    """What the columns mean, who knows more, what tuning chose, and what failed."""
    summary = f"Total {study.quantity} over {study.manifest.episodes:,} episodes of {study.title}."
    summary += f" In brackets, a {statistics.INTERVAL}. Final: per episode in the last tenth."
    if study.manifest.has_regret:
        summary += " Exponent: of mean regret in K, from K/10 to K."
    notes = [f"{summary} Seconds: the median run."]
    tuned = any(arm.tuning for arm in study.manifest.arms)
    for name, arm in study.arms.items():
        if arm.knows:
            notes.append(f"* {arm.label} knows more than the others: {arm.knows}.")
        if arm.tuning and arm.tuning["best"]:
            edges = " and ".join(arm.tuning["edges"])
            verb = "are" if len(arm.tuning["edges"]) > 1 else "is"
            warning = f"; {edges} {verb} at the edge of the grid" if edges else ""
            notes.append(f"{name} was tuned to {in_words(arm.tuning['best'])}{warning}.")
        elif tuned and not arm.tuning:
            notes.append(f"{arm.label} was not tuned.")
        for each in arm.tuning["refused"] if arm.tuning else ():
            left_out = f"Tuning {name} left out {in_words(each['settings'])}"
            notes.append(f"{left_out}: {each['failure']}")
    return list(dict.fromkeys(notes)) + failure_notes(study)


def failure_notes(study: "Study") -> list[str]:
    """The seeds that have no result, by agent and cause."""
    notes = []
    for name, failures in study.failures.items():
        by_cause = defaultdict(list)
        for seed, failure in failures.items():
            by_cause[failure.cause].append(str(seed))
        for cause, seeds in by_cause.items():
            more = f" and {len(seeds) - _SEEDS_NAMED} more" * (len(seeds) > _SEEDS_NAMED)
            which = f"seed{'s' * (len(seeds) > 1)} {', '.join(seeds[:_SEEDS_NAMED])}{more}"
            notes.append(f"{name} has no result for {which}. {cause}")
    return notes
