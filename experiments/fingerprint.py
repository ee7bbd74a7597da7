"""Hashes of agents and settings that change when their code does, and only then."""

import dis
import hashlib
import sys
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from joblib.hashing import NumpyHasher

from .user_code import is_installed, is_the_users

_PACKAGE = __name__.partition(".")[0]
_DESCRIPTORS = {
    staticmethod: "__func__",
    classmethod: "__func__",
    property: "fget",
    cached_property: "func",
}
_LONGEST_LISTED_ARRAY = 1000


class Fingerprint(NumpyHasher):
    """Reads code that has no file, such as a notebook's class, and notes the modules of the rest.

    Attributes:
        digest: The hash.
        modules: The modules that the value refers to by name.
    """

    def __init__(self, value: Any) -> None:
        super().__init__("sha1")
        self.modules: set[str] = set()
        self._opened: list[Any] = []
        self.digest = str(self.hash(value))

    def save(self, obj: Any) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        super().save(self._stand_in(obj))

    def _stand_in(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__
        if isinstance(value, CodeType):  # without its file and lines, which differ between cells
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, frozenset):
            return set(value)
        if type(value) in _DESCRIPTORS:
            return self._stand_in(getattr(value, _DESCRIPTORS[type(value)]))
        if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
            value = value.py_func
        if not isinstance(value, FunctionType | type):
            return value
        if not has_no_file(value):
            self.modules.add(value.__module__)
            return value.__module__, value.__qualname__, _loaded_code(value)
        if value in self._opened:
            return value.__qualname__
        self._opened.append(value)
        return _class_parts(value) if isinstance(value, type) else _function_parts(value)


def has_no_file(definition: FunctionType | type) -> bool:
    """Whether no import reaches it: a notebook's or script's, a lambda, or a local definition."""
    return definition.__module__ in (None, "__main__") or "<" in definition.__qualname__


def installed_code(modules: set[str]) -> dict[str, str]:
    """For each of these modules that is another installed package's, its version and a hash."""
    found = {}
    for name in sorted(modules):
        package = name.partition(".")[0]
        path = getattr(sys.modules.get(name), "__file__", None)
        if package not in (_PACKAGE, *sys.stdlib_module_names) and path and is_installed(path):
            version = getattr(sys.modules[package], "__version__", "")
            found[name] = f"{version} {hashlib.sha256(Path(path).read_bytes()).hexdigest()}"
    return found


def as_json(value: Any) -> Any:
    """A setting for the record: itself where JSON can hold it, otherwise its kind and its hash."""
    if isinstance(value, np.ndarray | np.generic) and value.size <= _LONGEST_LISTED_ARRAY:
        value = value.tolist()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    if isinstance(value, dict) and all(isinstance(name, str) for name in value):
        return {name: as_json(each) for name, each in value.items()}
    return f"<{getattr(value, '__name__', type(value).__name__)} {Fingerprint(value).digest[:12]}>"


def _loaded_code(definition: FunctionType | type) -> list[CodeType]:
    """The code in memory of a user's class or function, which may be older than its file."""
    members = vars(definition).values() if isinstance(definition, type) else [definition]
    codes = [each.__code__ for each in members if isinstance(each, FunctionType)]
    return [code for code in codes if is_the_users(code.co_filename)]


def _class_parts(definition: type) -> Any:
    # Python's own entries hold caches and line numbers; methods such as __init__ do matter.
    members = {
        name: member
        for name, member in vars(definition).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
        if not hasattr(member, "__set__") or isinstance(member, property)
    }
    return definition.__name__, definition.__bases__, members


def _function_parts(function: FunctionType) -> Any:
    names = _global_names(function.__code__) & function.__globals__.keys()
    return (
        function.__code__,
        function.__defaults__,
        function.__kwdefaults__,
        vars(function),
        [cell.cell_contents for cell in function.__closure__ or ()],
        {name: function.__globals__[name] for name in names},
    )


def _global_names(code: CodeType) -> set[str]:
    steps = dis.get_instructions(code)
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return names.union(*(_global_names(each) for each in code.co_consts if type(each) is CodeType))
