"""Write logic once, as plain functions and `NamedTuple` methods; run it compiled.

`@kernel` and `@compiled` make functions and methods callable from compiled code. `core.binding`
enters compiled code from Python.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, TypeVar

from numba.core import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, register_jitable

from . import callees, code_cache

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

# Counting references to every array of a tuple at every call would cost more than the work itself,
# so kernels run without numba's allocator unless they ask for it.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

_options: dict[Callable[..., Any], dict[str, Any]] = {}
_saved_names: dict[type, str] = {}


def _register(function: Function, **options: Any) -> Function:
    if not code_cache.is_ours(function):  # much of NumPy allocates, and users expect it to work
        options["_nrt"] = True
    _options[function] = options
    register_jitable(**OPTIONS | options)(function)  # pyright: ignore[reportCallIssue]
    return function


def kernel(function: Function) -> Function:
    """A function that compiled code inlines. It cannot create arrays, only views."""
    return _register(function, pipeline_class=callees.Inlined)


def large_kernel(function: Function) -> Function:
    """A kernel that is called, not inlined: for long bodies and rare branches."""
    return _register(function, pipeline_class=callees.Apart)


def compact_kernel(function: Function) -> Function:
    """A large kernel with many short loops, for which vector code only takes long to compile."""
    return _register(function, pipeline_class=callees.Compact)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, which lets them use vector instructions."""
    reordering = {"reassoc", "contract", "nsz"}
    return _register(function, pipeline_class=callees.CalleeCompiler, fastmath=reordering)


def allocating_kernel(function: Function) -> Function:
    """A large kernel that may create arrays. It must not hand one to a kernel as its result."""
    return _register(function, pipeline_class=callees.Apart, _nrt=True)


def compiled(cls: Class) -> Class:
    """Make a `NamedTuple`'s methods kernels; the tuple's class decides which one runs.

    Methods are inlined, unless they carry one of the other kernel decorators.
    """
    # The prefix lets a user's class have the name of one of ours.
    _saved_names[cls] = cls.__name__ if code_cache.is_ours(cls) else f"user.{cls.__name__}"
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
    return type(value) in _saved_names


def saved_names() -> Mapping[type, str]:
    """Every `@compiled` class so far, from the oldest, with its name in saved files."""
    return _saved_names


def decorator_of(definition: Any) -> Callable[[Any], Any] | None:
    """What made this function a kernel or this class compiled: a pickled copy needs it again."""
    if definition in _options:
        return partial(_register, **_options[definition])
    return compiled if definition in _saved_names else None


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
