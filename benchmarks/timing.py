"""What every timing script shares."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Row(NamedTuple):
    """One line of the table: a measured value, and the bound that it should respect."""

    what: str
    value: float
    unit: str
    detail: str = ""  # the raw times behind a ratio
    at_least: float | None = None
    at_most: float | None = None


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    """The shortest of several timings, after one call that pays for any compilation."""
    work()
    return min(once(work) for _ in range(repeats))


def once(work: Callable[[], Any]) -> float:
    """The time of one call."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def speedup(what: str, ours: float, theirs: float, at_least: float | None = None) -> Row:
    """How many times faster we are, from two times in seconds."""
    return Row(what, theirs / ours, "×", f"{_show(ours)} against {_show(theirs)}", at_least)


def slowdown(what: str, slow: float, base: float, at_most: float | None = None) -> Row:
    """How many times longer something takes than its base, from two times in seconds."""
    return Row(what, slow / base, "×", f"{_show(slow)} against {_show(base)}", at_most=at_most)


def _show(duration: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if duration >= size:
            return f"{duration / size:.3g} {unit}"
    return f"{duration * 1e9:.3g} ns"
