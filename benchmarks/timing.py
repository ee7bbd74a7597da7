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


def alternating(
    first: Callable[[], Any], second: Callable[[], Any], repeats: int
) -> tuple[float, float]:
    """`seconds` for two jobs that take turns, so that a slow spell hits both."""
    rounds = [(once(first), once(second)) for _ in range(repeats + 1)][1:]
    return min(time for time, _ in rounds), min(time for _, time in rounds)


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


def duration(what: str, taken: float, at_most: float | None = None) -> Row:
    """A time in seconds, in the unit that suits its target, or else itself."""
    unit, size = _unit(at_most or taken)
    return Row(what, taken / size, f" {unit}", at_most=at_most and at_most / size)


def _show(taken: float) -> str:
    unit, size = _unit(taken)
    return f"{taken / size:.3g} {unit}"


def _unit(taken: float) -> tuple[str, float]:
    units = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6))
    return next((each for each in units if taken >= each[1]), ("ns", 1e-9))
