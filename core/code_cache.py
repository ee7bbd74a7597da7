"""Keep machine code on disk between processes.

numba's own cache watches only the file of the cached function, so it would run stale code after an
upgrade. This one is keyed on all the package's sources, and a lock lets one process compile while
the others wait for its result.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import types
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

_ROOT = Path(__file__).parent.parent
_PACKAGE = __name__.partition(".")[0]


def _hash_sources() -> str:
    digest = hashlib.sha256()
    for part in ("core", "envs", "agents"):
        for path in sorted((_ROOT / part).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


# Taken at import, so that it describes the code that this process runs.
SOURCE_DIGEST = _hash_sources()


def fetch(function: Callable[..., Any], signature: tuple[Any, ...], make: Callable[[], Any]) -> Any:
    """The stored code of a function for this signature, made and stored first if need be."""
    if not (is_ours(function) and _all_ours(signature)):
        return make()  # nothing watches the sources of other people's code
    key = hashlib.sha256(repr((function.__module__, signature)).encode()).hexdigest()[:24]
    path = _folder() / f"{function.__qualname__}-{key}"
    if stored := _load(path):
        return stored
    from filelock import FileLock

    with ExitStack() as locked:
        with suppress(OSError):  # with nowhere to write, every process compiles for itself
            path.parent.mkdir(parents=True, exist_ok=True)
            locked.enter_context(FileLock(f"{path}.lock"))
        return _load(path) or _store(path, make())


def short_hash(*parts: Any) -> str:
    """A name for plain values, fit for a folder or a symbol."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def is_ours(definition: Any) -> bool:
    """Whether a function or class was defined in this package."""
    return definition.__module__.partition(".")[0] == _PACKAGE


def _all_ours(numba_types: Iterable[Any]) -> bool:
    tuples: list[Any] = [each for each in numba_types if isinstance(each, types.BaseTuple)]
    classes = (each.instance_class for each in tuples if hasattr(each, "instance_class"))
    return all(map(is_ours, classes)) and all(_all_ours(each.types) for each in tuples)


@cache
def _folder() -> Path:
    context: Any = cpu_target.target_context
    processor = context.codegen().magic_tuple()
    switches = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    switches = [item for item in switches if item[0] != "NUMBA_NUM_THREADS"]  # workers set it
    platform = repr((sys.version, numba.__version__, np.__version__, processor, switches))
    base = Path(os.environ.get("REGRETGYM_CACHE") or user_cache_path(_PACKAGE))
    return base / f"{SOURCE_DIGEST}-{hashlib.sha256(platform.encode()).hexdigest()[:8]}"


def _load(path: Path) -> Any:
    try:
        payload = pickle.loads(path.read_bytes())
    except (OSError, EOFError, pickle.UnpicklingError):
        return None
    with global_compiler_lock:
        rtsys.initialize(cpu_target.target_context)
        return CompileResult._rebuild(cpu_target.target_context, *payload)


def _store(path: Path, result: Any) -> Any:
    # Code that holds addresses of this process cannot run in another.
    if not result.library.has_dynamic_globals:
        with suppress(OSError), global_compiler_lock:
            draft = path.with_name(f"{path.name}.{os.getpid()}")
            draft.write_bytes(dumps(result._reduce()))
            draft.replace(path)
    return result
