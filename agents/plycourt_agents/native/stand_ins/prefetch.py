"""The processor's hint that a word of an array will be read soon."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from plycourt_agents.native.stand_ins import stands_in_for
from plycourt_agents.solver.table import prefetch

_INT = ir.IntType(32)
_ADDRESS = ir.IntType(8).as_pointer()
_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA = _INT(0), _INT(3), _INT(1)


def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    words = context.make_array(signature.args[0])(context, builder, args[0])
    address = builder.bitcast(builder.gep(words.data, [args[1]]), _ADDRESS)
    kind = ir.FunctionType(ir.VoidType(), [_ADDRESS, _INT, _INT, _INT])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [address, _FOR_READING, _INTO_EVERY_CACHE, _AS_DATA])
    return context.get_dummy_value()


stands_in_for(prefetch)(
    intrinsic(lambda context, words, index: (types.void(words, types.int64), _prefetch))
)
