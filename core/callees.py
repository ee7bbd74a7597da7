"""Compile a kernel only as far as its callers need.

numba optimises every function and emits its machine code, then does both again inside each caller.
Only entry points are ever run, so skipping that for the rest compiles several times faster.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    attributes: tuple[str, ...]

    def add_ir_module(self, ir_module: Any) -> None:
        for function in ir_module.functions:
            if not (function.is_declaration or function.linkage):  # the kernel, not its helpers
                for attribute in self.attributes:
                    function.attributes.add(attribute)
        super().add_ir_module(ir_module)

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
    """numba's pipeline, for a function that is linked into others and never called from Python.

    It steers inlining with LLVM's attributes. numba has an option for that, but compiles a callee
    anew for each set of options among its callers.
    """

    attributes: tuple[str, ...] = ()

    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        state.library = _LinkOnlyLibrary(state.targetctx.codegen(), func.__qualname__)
        state.library.attributes = self.attributes
        return super().compile_extra(func)


class Inlined(CalleeCompiler):
    attributes = ("alwaysinline",)


class Apart(CalleeCompiler):
    attributes = ("noinline",)


class Compact(CalleeCompiler):
    attributes = ("noinline", "optsize")
