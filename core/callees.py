"""Compile a kernel only as far as its callers need.

numba optimises every function and emits its machine code, then does both again inside each caller.
Only entry points are ever run, so skipping that for the rest compiles several times faster.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    # numba asks the library's code generator to attach an environment to the machine code.
    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, *_: Any) -> None:
        pass


class CalleeCompiler(Compiler):
    """numba's pipeline, for a function that is linked into others and never called from Python."""

    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        state.library = _LinkOnlyLibrary(state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)
