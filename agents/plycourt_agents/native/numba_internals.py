"""All that is used of numba's private API, which is why pyproject.toml holds numba to one release.

Two things need it. numba's own cache misses edits to imported files, so machine code is saved and
loaded here. And numba would optimise each function and make machine code of it, and again in each
of its callers; that takes a third longer, and loops unrolled for any count no longer fold once a
game's size is known. A `Callee` leaves that to its caller.
"""

import pickle
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import TypingError
from numba.core.imputils import RefType, impl_ret_borrowed, iternext_impl, lower_constant
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import rtsys
from numba.core.typing.templates import AttributeTemplate, bound_function, signature
from numba.np.arrayobj import populate_array

# The tools for writing a type or an intrinsic that `numba.extending` does not offer.
__all__ = [
    "AttributeTemplate",
    "RefType",
    "TypingError",
    "bound_function",
    "cgutils",
    "global_compiler_lock",
    "impl_ret_borrowed",
    "iternext_impl",
    "lower_constant",
    "populate_array",
    "signature",
]


def processor() -> object:
    """Describe this machine's processor, on which the machine code made here depends."""
    return cpu_target.target_context.codegen().magic_tuple()


def link_environments(result: Any) -> None:
    """Give each function that compiled code calls its numba environment, which `print` needs."""
    for environment in result._find_referenced_environments():
        result.codegen.set_env(environment.env_name, environment)


def save_code(result: Any) -> bytes | None:
    """Return compiled code as bytes, or None if it holds addresses good only in this process."""
    library = result.library
    if library.has_dynamic_globals or ".numba.unresolved" in library.get_llvm_str():
        return None
    return bytes(serialize.dumps(result._reduce()))


def load_code(saved: bytes) -> Any:
    """Load the compiled code that `save_code` returned."""
    rtsys.initialize(cpu_target.target_context)
    return CompileResult._rebuild(cpu_target.target_context, *pickle.loads(saved))


def struct_value(proxy: Any) -> Any:
    """Return the LLVM value of a struct that was built through one of numba's proxies."""
    return proxy._getvalue()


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
    """A function that only compiled code calls. It gets no machine code of its own."""

    def __init__(self, function: Any, **options: bool) -> None:
        options |= {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(
            function, targetoptions=options, pipeline_class=_CompilerWithoutMachineCode
        )

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Compile for the arguments' general types, and tell numba how to make the call."""
        # A literal argument would get a specialisation of its own. That is slow to compile, and in
        # a recursive function it leaves a call that cached code cannot resolve.
        plain = {name: types.unliteral(kind) for name, kind in kws.items()}
        return super().get_call_template(tuple(map(types.unliteral, args)), plain)

    def add_overload(self, result: Any) -> None:
        """Register one compiled form, so that callers can link to it."""
        # Callers find a function by its entry point, and any unique object will do for one.
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result

    def _make_finalizer(self) -> Any:
        return lambda: None  # callees last as long as the process


class Forwarder(Callee):
    """Stands for a function whose body depends on the types that it is called with."""

    def __init__(self, function: Any, callee_for: Callable[[tuple[Any, ...]], Callee]) -> None:
        super().__init__(function)
        self._callee_for = callee_for
        self._callees: dict[tuple[Any, ...], Callee] = {}

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Make the body for these argument types, once, and tell numba how to call that."""
        args = tuple(map(types.unliteral, args))
        if args not in self._callees:
            self._callees[args] = self._callee_for(args)
        return self._callees[args].get_call_template(args, kws)

    def get_overload(self, signature: Any) -> Any:
        """Return the compiled form of the body for these argument types."""
        return self._callees[tuple(signature)].get_overload(signature)
