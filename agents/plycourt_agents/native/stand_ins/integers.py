"""`int.bit_count` and `int.bit_length`, each as one machine instruction."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate, bound_function, signature
from numba.extending import infer_getattr, lower_builtin


@infer_getattr
class _IntegerMethods(AttributeTemplate):  # type: ignore[misc]
    key = types.Integer

    @bound_function("int.bit_count")  # type: ignore[untyped-decorator]
    def resolve_bit_count(self, this: Any, args: Any, kws: Any) -> Any:
        return signature(types.int64)

    @bound_function("int.bit_length")  # type: ignore[untyped-decorator]
    def resolve_bit_length(self, this: Any, args: Any, kws: Any) -> Any:
        return signature(types.int64)


# Both read a negative number as its 64 bits, where Python would take its absolute value.


@lower_builtin("int.bit_count", types.Integer)  # type: ignore[untyped-decorator]
def _bit_count(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.ctpop(context.cast(builder, args[0], sig.args[0], types.int64))


@lower_builtin("int.bit_length", types.Integer)  # type: ignore[untyped-decorator]
def _bit_length(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    number = context.cast(builder, args[0], sig.args[0], types.int64)
    return builder.sub(number.type(64), builder.ctlz(number, ir.IntType(1)(0)))
