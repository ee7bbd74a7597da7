"""Whole studies: a second worker, the quick suite, and the memory of long and of many runs."""

import tempfile
from collections.abc import Iterator
from functools import partial

from .processes import python
from .timing import Row, duration, once, speedup

COMPANIONS = ("optlsvi", "rlsvi", "lsvi-phe", "adopt-ql", "lqr-ts")
_COMPARE = "-m regretgym compare RiverSwim-v0 rlsvi --set n_states=12 --set horizon=40"
# Linux's VmHWM, since a process inherits its parent's ru_maxrss.
_PEAK = "; print(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"
_LONG_RUN = "import regretgym; regretgym.run('optlsvi', 'RiverSwim-v0', episodes=1_000_000)"
_LOAD_AND_PLOT = (
    "import sys, regretgym; study = regretgym.load(sys.argv[1]); study.table(); "
    "study.plot().figure.savefig(sys.argv[1] + '/plot.png'); study.regret['random'].sum()"
)


def measure() -> Iterator[Row]:
    python(*f"{_COMPARE} --episodes 1 --seeds 1".split())
    one, two = (
        once(partial(python, *f"{_COMPARE} --episodes 50000 --seeds 80 --workers {count}".split()))
        for count in (1, 2)
    )
    yield speedup("Two workers against one: 80 seeds of 50,000 episodes", two, one, 1.7)

    with tempfile.TemporaryDirectory() as folder:
        for cache in ("no cache", "warm cache"):
            suite = ("-m", "regretgym", "suite", *COMPANIONS, "--out", f"{folder}/{cache}")
            taken = once(partial(python, *suite, REGRETGYM_CACHE=f"{folder}/cache"))
            yield duration(f"The quick suite for the five companions: {cache}", taken, 180)
    yield from memory()


def memory() -> Iterator[Row]:
    python("-c", _LONG_RUN.replace("1_000_000", "1"))  # compiling has a peak of its own
    yield _peak("Memory: one run of a million episodes", 200, _LONG_RUN)
    with tempfile.TemporaryDirectory() as folder:
        many = (
            "-m regretgym compare RiverSwim-v0 random --set horizon=2 --episodes 1e5 --seeds 1000"
        )
        python(*many.split(), "--out", folder)
        what = "Memory: loading and plotting 1,000 seeds of 100,000 episodes"
        yield _peak(what, 2000, _LOAD_AND_PLOT, folder)


def _peak(what: str, at_most: float, code: str, *arguments: str) -> Row:
    kilobytes = int(python("-c", code + _PEAK, *arguments, MPLBACKEND="Agg"))
    return Row(what, kilobytes * 1024 / 1e6, " MB", at_most=at_most)
