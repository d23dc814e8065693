"""numba's compiler, set up for functions that only other compiled functions call.

numba would optimise each one and make machine code of it, and again in each of its callers. That
takes a third longer, and loops unrolled for any count no longer fold once a game's size is known.
"""

from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _LinkedLater(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _CompilerWithoutMachineCode(Compiler):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.state.flags.no_compile = True
        self.state.library = _LinkedLater(self.state.targetctx.codegen(), "callee")


class Callee(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Any, **options: bool) -> None:
        options |= {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(
            function, targetoptions=options, pipeline_class=_CompilerWithoutMachineCode
        )

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # A literal argument would get a specialisation of its own. That is slow to compile, and in
        # a recursive function it leaves a call that cached code cannot resolve.
        plain = {name: types.unliteral(kind) for name, kind in kws.items()}
        return super().get_call_template(tuple(map(types.unliteral, args)), plain)

    def add_overload(self, result: Any) -> None:
        # Callers find a function by its entry point, and any unique object will do for one.
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result

    def _make_finalizer(self) -> Any:
        return lambda: None  # callees last as long as the process
