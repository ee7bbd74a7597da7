"""Write logic once, as plain functions and `NamedTuple` methods; run it compiled.

`@kernel` and `@compiled` make functions and methods callable from compiled code. `bind` and `call`
enter compiled code from Python.
"""

import inspect
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any, ParamSpec, TypeVar

import numba
from numba.core import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, register_jitable

from . import code_cache
from .callees import CalleeCompiler

P = ParamSpec("P")
R = TypeVar("R")
Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

# Counting references to every array of a tuple at every call would cost more than the work itself,
# so kernels run without numba's allocator unless they ask for it.
_INLINED = {"error_model": "numpy", "_nrt": False, "forceinline": True}
_APART = {**_INLINED, "forceinline": False}
_ALLOCATING = {**_APART, "_nrt": True}

_options: dict[Callable[..., Any], dict[str, Any]] = {}
COMPILED_CLASSES: dict[str, type] = {}


def _register(function: Function, options: dict[str, Any]) -> Function:
    if not code_cache.is_ours(function):  # much of NumPy allocates, and users expect it to work
        options = {**options, "_nrt": True}
    _options[function] = options
    register_jitable(**options, pipeline_class=CalleeCompiler)(function)  # pyright: ignore[reportCallIssue]
    return function


def kernel(function: Function) -> Function:
    """A function that compiled code inlines. It cannot create arrays, only views."""
    return _register(function, _INLINED)


def large_kernel(function: Function) -> Function:
    """A kernel that is called, not inlined: for long bodies and rare branches."""
    return _register(function, _APART)


def vector_kernel(function: Function) -> Function:
    """A large kernel whose sums may be reordered, which lets them use vector instructions."""
    return _register(function, {**_APART, "fastmath": {"reassoc", "contract", "nsz"}})


def allocating_kernel(function: Function) -> Function:
    """A large kernel that may create arrays. It must not hand one to a kernel as its result."""
    return _register(function, _ALLOCATING)


def compiled(cls: Class) -> Class:
    """Make a `NamedTuple`'s methods kernels; the tuple's class decides which one runs.

    Methods are inlined, unless they carry one of the other kernel decorators.
    """
    COMPILED_CLASSES[cls.__name__] = cls
    for name, member in vars(cls).items():
        if (
            inspect.isfunction(member)
            and not name.startswith("__")
            and member.__module__ == cls.__module__
        ):
            _lower_calls_of(name)
            if member not in _options:
                kernel(member)
    return cls


def is_compiled(value: object) -> bool:
    """Whether this is an instance of a `@compiled` class."""
    return COMPILED_CLASSES.get(type(value).__name__) is type(value)


def decorator_of(definition: Any) -> Callable[[Any], Any] | None:
    """What made this function a kernel or this class compiled: a pickled copy needs it again."""
    if definition in _options:
        return partial(_register, options=_options[definition])
    return compiled if COMPILED_CLASSES.get(definition.__name__) is definition else None


@infer_getattr
class _MethodTypes(AttributeTemplate):
    """Types `owner.name(...)` as the kernel `type(owner).name(owner, ...)`."""

    key = types.BaseNamedTuple

    def generic_resolve(self, owner: Any, name: str) -> Any:
        function = getattr(owner.instance_class, name, None)
        if function not in _options:
            return None

        class Call(AbstractTemplate):
            key = (types.BaseNamedTuple, name)

            def generic(self, arguments: Any, keywords: Any) -> Any:
                typed = self.context.resolve_value_type(function)
                return typed.get_call_type(self.context, (owner, *arguments), keywords).as_method()

        return types.BoundFunction(Call, owner)


@cache
def _lower_calls_of(name: str) -> None:
    @lower_builtin((types.BaseNamedTuple, name), types.BaseNamedTuple, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if not signature.args[0]:  # numba does not pass an owner without fields
            arguments = [context.get_constant_null(signature.args[0]), *arguments]
        typing = context.typing_context
        typed = typing.resolve_value_type(getattr(signature.args[0].instance_class, name))
        exact = typed.get_call_type(typing, signature.args, {})
        return context.get_function(typed, exact)(builder, arguments)


def bind(function: Callable[P, R], *examples: P.args, **_: P.kwargs) -> Callable[P, R]:
    """The machine code of a kernel or method for arguments of exactly these types.

    The result checks nothing, which is why it is quick: every later call must pass arrays of the
    same type, dimension and layout.
    """
    return _machine_code(function, tuple(numba.typeof(value) for value in examples)).entry_point


def call(function: Callable[P, R], *arguments: P.args, **unused: P.kwargs) -> R:
    """Run a kernel or method once, compiled. Typing the arguments takes tens of microseconds."""
    return bind(function, *arguments, **unused)(*arguments, **unused)


@cache
def _machine_code(function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    def compile_now() -> Any:
        options: Any = {**_options.get(function, _INLINED), "no_cfunc_wrapper": True}
        dispatcher: Any = numba.njit(**options)(function)
        dispatcher.compile(signature)
        return dispatcher.overloads[signature]

    return code_cache.fetch(function, signature, compile_now)


class Rebindable:
    """Leaves cached properties (bound code, views, windows) out of pickles and copies."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
