"""What needs a new process to measure: start-up, the main job, and memory."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from .timing import Row, duration, once, seconds

MAIN_JOB = (
    "compare RiverSwim-v0 optlsvi rlsvi lsvi-phe --set n_states=12 --set horizon=40 "
    "--episodes 10000 --seeds 50"
)
FIRST_STEP = (
    "import gymnasium as gym, regretgym; "
    "env = gym.make('regretgym/RiverSwim-v0'); env.reset(); env.step(1)"
)
FIRST_PAIRS = [
    ("rlsvi", "RiverSwim-v0"),
    ("rlsvi", "LowRank-v0"),
    ("adopt-ql", "Oil-v0"),
    ("lqr-ts", "LQR-v0"),
    ("lqr-ofu", "LQR-v0"),
]
# The id, its arguments, and the numbers in the answer.
LARGE = {
    "10,000 states, H=1,000": ("RiverSwim-v0", {"n_states": 10_000, "horizon": 1000}, 3e7),
    "rank 50, 100,000 states": ("LowRank-v0", {"n_states": 100_000, "rank": 50}, 6e6),
    "LQR, 100 states, H=1,000": (
        "LQR-v0",
        {"system": "random", "state_dim": 100, "action_dim": 100, "horizon": 1000},
        3e7,
    ),
}
_SOLVE = """
import json, sys, time, tracemalloc, gymnasium as gym, regretgym
name, settings = json.loads(sys.argv[1])
regretgym.oracle(gym.make(name))
started = time.perf_counter()
env = gym.make(name, **settings)
tracemalloc.start()
regretgym.oracle(env)
print(json.dumps([time.perf_counter() - started, tracemalloc.get_traced_memory()[1]]))
"""


def measure() -> Iterator[Row]:
    import_time = "import time, gymnasium; t = time.perf_counter(); import regretgym; "
    import_time += "print(time.perf_counter() - t)"
    extra = min(float(python("-c", import_time)) for _ in range(5))
    yield duration("Start-up: `import regretgym` beyond Gymnasium", extra, 0.02)
    for command in ("list", "--help"):
        taken = seconds(lambda command=command: python("-m", "regretgym", command), 5)
        yield duration(f"Start-up: `regretgym {command}`", taken, 0.5)
    firsts = [("`step`", FIRST_STEP, 1.0)]
    for agent, env in FIRST_PAIRS:
        code = f"import regretgym; regretgym.run('{agent}', '{env}', episodes=100, seed=0)"
        firsts.append((f"result of `run`, {agent} on {env}", code, 1.5))
    for what, code, limit in firsts:
        warm = seconds(lambda code=code: python("-c", code))
        yield duration(f"Start-up: first {what}, warm cache", warm, limit)
        with tempfile.TemporaryDirectory() as empty:
            cold = once(lambda code=code, empty=empty: python("-c", code, REGRETGYM_CACHE=empty))
        yield duration(f"Start-up: first {what}, no cache", cold, 10)

    yield from _main_job()
    for what, (name, settings, numbers) in LARGE.items():
        taken, peak = json.loads(python("-c", _SOLVE, json.dumps([f"regretgym/{name}", settings])))
        yield duration(f"Building and solving: {what}", taken, 10)
        detail = f"{peak / 1e6:.0f} MB against {8 * numbers / 1e6:.0f} MB"
        yield Row(
            f"Memory of solving against the answer's: {what}", peak / 8 / numbers, "×", detail
        )


def _main_job() -> Iterator[Row]:
    import psutil

    for cache in ("no cache", "warm cache"):
        with tempfile.TemporaryDirectory() as folder:
            cold = {"REGRETGYM_CACHE": f"{folder}/cache"} if cache == "no cache" else {}
            command = [sys.executable, "-m", "regretgym", *MAIN_JOB.split(), "--out", f"{folder}/a"]
            peaks = [0]

            def watch(command: Any = command, cold: Any = cold, peaks: Any = peaks) -> None:
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                job = psutil.Popen(command, env=os.environ | cold, **quiet)
                while not psutil.wait_procs([job], timeout=0.1)[0]:
                    family = [job, *job.children(recursive=True)]
                    used = (each.as_dict(["memory_info"])["memory_info"] for each in family)
                    peaks.append(sum(memory.rss for memory in used if memory))
                if job.returncode:
                    raise RuntimeError("The main job failed.")

            yield duration(f"The README's comparison: {cache}", once(watch), 60)
            what = f"The README's comparison: memory of all processes, {cache}"
            yield Row(what, max(peaks) / 1e6, " MB", at_most=1000)


def python(*arguments: str, **variables: str) -> str:
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=os.environ | variables, text=True)
