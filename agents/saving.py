"""The file of a saved agent: a NumPy `.npz` of arrays, and one JSON tree that refers to them.

Reading builds only the package's own data classes, so it never runs code from the file.
"""

import dataclasses
import json
import os
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from zipfile import BadZipFile

import numpy as np
from gymnasium import spaces

from ..core import encodings
from ..core.compiled import saved_names
from ..core.episodes import Episodes
from ..core.problem import Problem
from ..core.traits import Trait
from ..registry import ENVIRONMENTS
from .training import Bookmark

FORMAT_VERSION = 1
# Stands for a value that was code.
LEFT_OUT = object()

_SPACE_FIELDS = {
    spaces.Box: ("low", "high", "shape", "dtype"),
    spaces.Discrete: ("n", "start"),
    spaces.MultiDiscrete: ("nvec", "start"),
    spaces.Tuple: ("spaces",),
}
_ENCODINGS = [each for each in vars(encodings).values() if dataclasses.is_dataclass(each)]
_PLAIN_NAMES: dict[Any, str] = {
    each: each.__name__  # pyright: ignore[reportAttributeAccessIssue]
    for each in (Problem, Bookmark, Episodes, *_ENCODINGS, *_SPACE_FIELDS)
}


def write(path: str | os.PathLike[str], content: dict[str, Any]) -> None:
    """Save the content, replacing the file only once the new one is complete."""
    arrays: dict[int, tuple[str, Any]] = {}
    tree = json.dumps({"format": FORMAT_VERSION, "content": _encode(content, arrays)})
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    with draft.open("wb") as file:
        np.savez_compressed(file, tree=tree, **dict(arrays.values()))
    draft.replace(target)


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The content that `write` saved."""
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        tree = json.loads(arrays["tree"].item())
        version = tree["format"]
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise ValueError(f"{path} is not a saved regretgym agent, or it is damaged") from None
    if version != FORMAT_VERSION:
        raise ValueError(f"{path} has format {version}; this release reads {FORMAT_VERSION}")
    return _decode(tree["content"], arrays)


def _encode(value: Any, arrays: dict[int, tuple[str, Any]]) -> Any:
    """A JSON value, or [kind, payload]. An array that is shared stays shared."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return ["array", arrays.setdefault(id(value), (f"array_{len(arrays)}", value))[0]]
    if isinstance(value, np.dtype):
        return value.name
    if isinstance(value, Trait):
        return ["traits", [trait.name for trait in value]]
    if type(value) in (list, tuple):
        return [type(value).__name__, [_encode(each, arrays) for each in value]]
    if isinstance(value, dict):
        return ["dict", {name: _encode(each, arrays) for name, each in value.items()}]
    if kind := _PLAIN_NAMES.get(type(value)) or saved_names().get(type(value)):
        parts = {name: _encode(getattr(value, name), arrays) for name in _field_names(value)}
        return [kind, parts]
    return ["code", None]


def _field_names(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return [each.name for each in dataclasses.fields(value)]
    return _SPACE_FIELDS.get(type(value)) or value._fields


def _decode(node: Any, arrays: dict[str, Any]) -> Any:
    if not isinstance(node, list):
        return node
    kind, payload = node
    if kind == "code":
        return LEFT_OUT
    if kind == "array":
        return arrays[payload]
    if kind == "traits":
        return Trait(sum(Trait[name].value for name in payload))
    if kind in ("list", "tuple"):
        items = [_decode(each, arrays) for each in payload]
        return items if kind == "list" else tuple(items)
    parts = {name: _decode(each, arrays) for name, each in payload.items()}
    return parts if kind == "dict" else _class_named(kind)(**parts)


def _class_named(name: str) -> Any:
    # A feature map may belong to a family that this process has not used yet.
    families = iter(ENVIRONMENTS.values())
    while (found := _classes().get(name)) is None:
        if (row := next(families, None)) is None:
            own_name = name.rpartition(".")[2]
            raise ValueError(
                f"The saved agent needs the class {own_name}: import its module first."
            )
        resolve_name(row.model)
    return found


def _classes() -> dict[str, Any]:
    """By name. Where a notebook has defined a class twice, the newer one."""
    return {name: each for each, name in {**_PLAIN_NAMES, **saved_names()}.items()}
