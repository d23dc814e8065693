"""A path as a vector of 64 bytes, which holds the longest game that can be compiled.

Each byte is a move plus 1, and the rest are 0. Python receives it as `bytes`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import box, intrinsic, models, register_model

from plycourt_agents.native.stand_ins import stands_in_for
from plycourt_agents.search.paths import empty_path, prepend

_LENGTH = 64
_BYTE, _INDEX = ir.IntType(8), ir.IntType(32)
_VECTOR = ir.VectorType(_BYTE, _LENGTH)


class _PathType(types.Type):  # type: ignore[misc]
    pass


_PATH = _PathType("path")
register_model(_PathType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _empty(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _VECTOR(None)


def _prepend(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    move, path = args
    one_along = ir.VectorType(_INDEX, _LENGTH)([_LENGTH, *range(_LENGTH - 1)])
    first = builder.add(builder.trunc(move, _BYTE), _BYTE(1))
    return builder.or_(
        builder.shuffle_vector(path, _VECTOR(None), one_along),
        builder.insert_element(_VECTOR(None), first, _INDEX(0)),
    )


stands_in_for(empty_path)(intrinsic(lambda context: (_PATH(), _empty)))
stands_in_for(prepend)(intrinsic(lambda context, move, path: (_PATH(types.int64, path), _prepend)))


@box(_PathType)  # type: ignore[untyped-decorator]
def _as_bytes(kind: Any, path: Any, boxing: Any) -> Any:
    start = boxing.builder.bitcast(
        cgutils.alloca_once_value(boxing.builder, path), cgutils.voidptr_t
    )
    return boxing.pyapi.bytes_from_string_and_size(start, cgutils.intp_t(_LENGTH))
