"""Turn what users type into clean values, or into errors that name the argument."""

import difflib
import inspect
import math
import numbers
import os
from collections.abc import Callable, Collection, Iterable
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_HORIZON = 1_000_000
_MEMORY_VARIABLE = "REGRETGYM_MEMORY_GB"
# Probabilities that were rounded to float32 are off by less than this.
ROUNDING = 1e-5


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def integer(name: str, value: Any, low: int = 1, high: float = math.inf) -> int:
    """A whole number in [low, high]; 1e4 counts as one."""
    if _is_number(value) and low <= value <= high and value < math.inf and value == int(value):
        return int(value)
    allowed = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
    raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}")


def horizon(value: Any) -> int:
    """The number of steps in an episode."""
    return integer("horizon", value, 1, MAX_HORIZON)


def instance(value: Any) -> int:
    """The number that picks a problem from its family."""
    return integer("instance", value, 0, 2**32 - 1)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number in [low, high]."""
    if _is_number(value) and math.isfinite(value) and low <= value <= high:
        return float(value)
    raise ValueError(f"{name} must be a finite number in [{low:g}, {high:g}], not {value!r}")


def positive(name: str, value: Any) -> float:
    """A finite number above zero."""
    if _is_number(value) and 0 < value < math.inf:
        return float(value)
    raise ValueError(f"{name} must be a finite number above 0, not {value!r}")


def chance(name: str, value: Any) -> float:
    """A probability above zero."""
    return number(name, positive(name, value), 0, 1)


def flag(name: str, value: Any) -> bool:
    """True or False. Text is refused, because "false" would count as true."""
    if isinstance(value, bool | np.bool_ | int) and value in (0, 1):
        return bool(value)
    raise ValueError(f"{name} must be True or False, not {value!r}")


def suggestion(word: object, known: Iterable[str]) -> str:
    """The end of an error message: the nearest known word, then all of them."""
    by_lower = {each.lower(): each for each in known}
    nearest = difflib.get_close_matches(str(word).lower(), by_lower, n=1)
    hint = f"Did you mean {by_lower[nearest[0]]!r}? " if nearest else ""
    return f"{hint}Choose from: {', '.join(by_lower.values()) or '(none)'}."


def choice(name: str, value: Any, options: Collection[str]) -> str:
    """One of the options, in any letter case."""
    for option in options:
        if isinstance(value, str) and value.strip().lower() == option.lower():
            return option
    raise ValueError(f"Unknown {name} {value!r}. {suggestion(value, options)}")


def keywords(owner: str, given: Iterable[str], *takers: Callable[..., Any]) -> None:
    """Refuse settings that none of the functions or classes names as a parameter."""
    parameters = [each for taker in takers for each in inspect.signature(taker).parameters.values()]
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    known = [each.name for each in parameters if each.kind in named and each.name != "self"]
    for name in given:
        if name not in known:
            raise TypeError(f"{owner} has no setting {name!r}. {suggestion(name, known)}")


def place(name: str, faults: NDArray[np.bool_]) -> str:
    """`name[i, j]` for the first entry that is true."""
    index = ", ".join(str(i) for i in np.argwhere(faults)[0]) if faults.ndim else ""
    return f"{name}[{index}]" if index else name


def finite_array(name: str, value: Any) -> NDArray[np.float64]:
    """A new C-ordered float array, from an array, nested lists or a scalar."""
    try:
        array = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if (faults := ~np.isfinite(array)).any():
        raise ValueError(f"{place(name, faults)} is {array[faults][0]}; it must be a finite number")
    return array


def indices(name: str, value: Any, count: int) -> NDArray[np.int64]:
    """Whole numbers from 0 to count - 1, of any shape."""
    array = finite_array(name, value)
    if (faults := (array < 0) | (array >= count) | (array != np.floor(array))).any():
        raise ValueError(
            f"{place(name, faults)} must be a whole number from 0 to {count - 1}, "
            f"not {array[faults][0]:g}"
        )
    return array.astype(np.int64)


def distributions(name: str, value: Any) -> NDArray[np.float64]:
    """Probabilities along the last axis, rescaled to undo rounding."""
    array = np.atleast_1d(finite_array(name, value))
    if (faults := array < 0).any():
        raise ValueError(f"{place(name, faults)} is {array[faults][0]:g}; it must be at least 0")
    totals = array.sum(axis=-1)
    if (faults := np.abs(totals - 1) > ROUNDING).any():
        raise ValueError(
            f"{place(name, faults)} sums to {totals[faults][0]:.7g}; probabilities must sum to 1"
        )
    array /= totals[..., None]
    return array


def memory(what: str, size: float) -> None:
    """Refuse, before allocating, something of `size` bytes that is beyond the limit."""
    limit = float(os.environ.get(_MEMORY_VARIABLE, 4))
    if size > limit * 1e9:
        raise ValueError(
            f"{what} would need {size / 1e9:,.1f} GB of memory; the limit is {limit:g} GB. "
            f"Choose a smaller size, or raise the limit with the variable {_MEMORY_VARIABLE}."
        )


def extra(module: str, name: str) -> ModuleType:
    """Import a module that comes with an optional extra."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is not installed. It comes with regretgym's {name} extra: "
            f'run  pip install ".[{name}]"  in the regretgym clone.',
            name=error.name,
        ) from None
