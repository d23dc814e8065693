"""Connect Four's test for a line, with its four directions side by side in one vector."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from plycourt_agents.native.stand_ins import stands_in_for
from plycourt_protocol.games.connect_four import fours

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, 4)
_STEPS = types.UniTuple(types.int64, 4)


def _vector(builder: Any, words: list[Any]) -> Any:
    vector = _VECTOR(None)
    for lane, word in enumerate(words):
        vector = builder.insert_element(vector, word, _WORD(lane))
    return vector


def _fours(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    stones = _vector(builder, [args[0]] * 4)
    steps = _vector(builder, cgutils.unpack_tuple(builder, args[1]))
    pairs = builder.and_(stones, builder.lshr(stones, steps))
    starts = builder.and_(pairs, builder.lshr(pairs, builder.add(steps, steps)))
    kind = ir.FunctionType(_WORD, [_VECTOR])
    any_lane = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.or.v4i64")
    return builder.call(any_lane, [starts])


stands_in_for(fours)(
    intrinsic(lambda context, stones, steps: (types.int64(types.int64, _STEPS), _fours))
)
