"""Enter compiled code from Python."""

import struct
from collections.abc import Callable, Hashable, Sequence
from functools import cache, cached_property, partial
from typing import Any, ParamSpec, TypeVar

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from . import code_cache
from .compiled import OPTIONS, is_compiled

P = ParamSpec("P")
R = TypeVar("R")

# What is laid out in memory. numba converts anything else, such as a string, at every call.
_LAID_OUT = (types.Array, types.Integer, types.Float, types.Boolean)
_WORD = 8

_entries: dict[Any, Callable[..., Any]] = {}


def call(function: Callable[P, R], *arguments: P.args, **_: P.kwargs) -> R:
    """Run a kernel or method once, compiled. Typing the arguments takes tens of microseconds."""
    return bind(function, *arguments)()


def bind(function: Callable[..., R], *fixed: Any, later: Sequence[Any] = ()) -> Callable[..., R]:
    """A kernel or method with its first arguments fixed, for calling again and again.

    The fixed arguments are laid out in memory once, since converting their arrays would cost more
    than most calls do. The others are not even checked: each call must pass values of the types of
    `later`, and arrays of the same dimension and layout.
    """
    words, rest = [], []
    key = (function, _lay_out(fixed, words, rest), _lay_out(tuple(later), [], []))
    if key not in _entries:  # numba takes a millisecond to type a large learner
        passed = tuple(map(numba.typeof, (tuple(rest), *later)))
        _entries[key] = _entry(function, numba.typeof(fixed), passed)
    memory = np.frombuffer(b"".join(words), np.int64)
    bound = partial(_entries[key], memory.ctypes.data, tuple(rest))
    vars(bound)["keeps"] = (memory, fixed)  # compiled code has only their addresses
    return bound


def bind_if_compiled(
    function: Callable[..., R], owner: Any, *fixed: Any, later: Sequence[Any] = ()
) -> Callable[..., R]:
    """`bind`, where the first argument may be a plain object: the kernel then runs in Python."""
    if is_compiled(owner):
        return bind(function, owner, *fixed, later=later)
    return partial(function, owner, *fixed)


class Rebindable:
    """Leaves cached properties (bound code, views, windows) out of pickles and copies."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }


@cache
def _entry(function: Callable[..., Any], fixed: Any, passed: tuple[Any, ...]) -> Any:
    def compile_now() -> Any:
        read = _reader(fixed)
        entry = (
            lambda at, rest: function(*read(at, rest)),
            lambda at, rest, a: function(*read(at, rest), a),
            lambda at, rest, a, b: function(*read(at, rest), a, b),
            lambda at, rest, a, b, c: function(*read(at, rest), a, b, c),
            lambda at, rest, a, b, c, d: function(*read(at, rest), a, b, c, d),
        )[len(passed) - 1]
        # Symbols of machine code come from names and argument types, and must not clash.
        identity = code_cache.short_hash(function.__module__, function.__qualname__, fixed)
        entry.__qualname__ = f"entry_{identity}"
        dispatcher: Any = numba.njit(**OPTIONS)(entry)
        dispatcher.compile(signature := (types.uintp, *passed))
        return dispatcher.overloads[signature]

    return code_cache.fetch(function, (fixed, *passed), compile_now).entry_point


def _lay_out(value: Any, words: list[bytes], rest: list[Any]) -> Hashable:
    """Add the value's parts to `words`, or else to `rest`; return all that decides its type."""
    if isinstance(value, tuple):
        return type(value), *[_lay_out(part, words, rest) for part in value]
    if isinstance(value, np.ndarray):  # numba's `arystruct_t`, with no owner to count references to
        record = (0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides)
        words.append(struct.pack(f"{len(record)}q", *record))
        return value.dtype, value.ndim, value.flags.num
    if isinstance(kind := numba.typeof(value), _LAID_OUT):
        words.append(np.array(value).tobytes().ljust(_WORD))
    else:
        rest.append(value)
    return kind


def _reader(fixed: Any) -> Any:
    """A compiled function that puts the fixed arguments together again."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address, rest = arguments[0], iter(cgutils.unpack_tuple(builder, arguments[1]))

        def read(kind: Any) -> Any:
            nonlocal address
            if isinstance(kind, types.BaseTuple):
                parts: Any = kind
                return context.make_tuple(builder, kind, [read(part) for part in parts])
            if not isinstance(kind, _LAID_OUT):
                return next(rest)
            held = context.get_value_type(kind)
            value = builder.load(builder.inttoptr(address, held.as_pointer()))
            address = builder.add(address, address.type(max(context.get_abi_sizeof(held), _WORD)))
            return value

        return read(fixed)

    return intrinsic(lambda _, address, rest: (fixed(address, rest), generate))
