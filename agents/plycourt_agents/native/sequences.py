"""Stand-ins that hold a list of moves in registers, where numba would allocate it.

The legal moves are three ints, with `len`, truth, iteration, indexing and `in`. A path is a vector
with room for the longest line of its game: each byte is a move plus 1, the rest are 0, and Python
receives it as `bytes`.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import (
    box,
    intrinsic,
    lower_builtin,
    models,
    overload,
    register_model,
    type_callable,
)

from plycourt_agents.native.interface import stands_in_for
from plycourt_agents.native.numba_internals import RefType, cgutils, iternext_impl
from plycourt_agents.native.paths import empty_path, prepend
from plycourt_protocol.games.bitboards import moves_in


class _MovesIteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    pass


class _MovesType(types.SimpleIterableType):  # type: ignore[misc]
    pass


_ITERATOR = _MovesIteratorType("moves_iterator", types.int64)
_MOVES = _MovesType("moves", _ITERATOR)


def _model(bits: Any) -> Any:
    members = [("bits", bits), ("order", types.int64), ("first", types.int64)]
    return lambda manager, kind: models.StructModel(manager, kind, members)


register_model(_MovesType)(_model(types.int64))
register_model(_MovesIteratorType)(_model(types.EphemeralPointer(types.int64)))


def _pack(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, args)


def _count(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(builder.extract_value(args[0], 0))


_new_moves = intrinsic(lambda context, bits, order, first: (_MOVES(*[types.int64] * 3), _pack))
_count_moves = intrinsic(lambda context, moves: (types.int64(moves), _count))


@stands_in_for(moves_in)
def _moves_in(bits: int, order: int = 0, first: int = 0) -> Any:
    return _new_moves(bits, order, first)


@lower_builtin("getiter", _MovesType)  # type: ignore[untyped-decorator]
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    bits, *rest = cgutils.unpack_tuple(builder, args[0], 3)
    return cgutils.make_anonymous_struct(builder, [cgutils.alloca_once_value(builder, bits), *rest])


@lower_builtin("iternext", _MovesIteratorType)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next_move(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    rest, order, first = cgutils.unpack_tuple(builder, args[0], 3)
    bits = builder.load(rest)
    word = bits.type
    result.set_valid(builder.icmp_signed("!=", bits, word(0)))
    builder.store(builder.and_(bits, builder.sub(bits, word(1))), rest)
    place = builder.cttz(bits, ir.IntType(1)(0))
    shift = builder.and_(builder.mul(place, word(4)), word(63))
    digit = builder.and_(builder.lshr(order, shift), word(15))
    is_plain = builder.icmp_signed("==", order, word(0))
    result.yield_(builder.select(is_plain, builder.add(first, place), digit))


def _nth_move(moves: Any, index: int) -> Any:
    if index < 0:
        index += len(moves)
    for move in moves:
        if index == 0:
            return move
        index -= 1
    raise IndexError("list index out of range")


def _has_move(moves: Any, wanted: int) -> bool:
    found = False
    for move in moves:
        found |= move == wanted
    return found


@overload(len)
def _overload_len(moves):  # type: ignore[no-untyped-def]
    return (lambda moves: _count_moves(moves)) if moves == _MOVES else None


@overload(bool)
def _overload_bool(moves):  # type: ignore[no-untyped-def]
    return (lambda moves: _count_moves(moves) != 0) if moves == _MOVES else None


@overload(operator.not_)
def _overload_not(moves):  # type: ignore[no-untyped-def]
    return (lambda moves: _count_moves(moves) == 0) if moves == _MOVES else None


@overload(operator.getitem)  # type: ignore[untyped-decorator]
def _overload_getitem(moves: Any, index: int) -> Any:
    return _nth_move if moves == _MOVES and isinstance(index, types.Integer) else None


@overload(operator.contains)  # type: ignore[untyped-decorator]
def _overload_contains(moves: Any, wanted: int) -> Any:
    return _has_move if moves == _MOVES else None


_SHORTEST = 64  # a length must be a power of two, or it is ten times as slow
_BYTE, _INDEX = ir.IntType(8), ir.IntType(32)


class _PathType(types.Type):  # type: ignore[misc]
    in_use: "_PathType"

    def __init__(self, length: int) -> None:
        self.length = length
        super().__init__(f"path{length}")


def fit_paths_to(plies: int) -> None:
    """Set the longest path for the next compilation, since `empty_path()` is not told the game."""
    _PathType.in_use = _PathType(max(_SHORTEST, 1 << (plies - 1).bit_length()))


register_model(_PathType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(_BYTE, kind.length))
)


@stands_in_for(empty_path)
class _EmptyPath:
    """Only a name to call. Unlike an intrinsic's, its type is worked out afresh for each caller."""


type_callable(_EmptyPath)(lambda context: lambda: _PathType.in_use)


@lower_builtin(_EmptyPath)  # type: ignore[untyped-decorator]
def _empty(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.get_value_type(signature.return_type)(None)


def _prepend(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (move, path), length = args, signature.return_type.length
    one_along = ir.VectorType(_INDEX, length)([length, *range(length - 1)])
    first = builder.add(builder.trunc(move, _BYTE), _BYTE(1))
    return builder.or_(
        builder.shuffle_vector(path, path.type(None), one_along),
        builder.insert_element(path.type(None), first, _INDEX(0)),
    )


stands_in_for(prepend)(intrinsic(lambda context, move, path: (path(types.int64, path), _prepend)))


@box(_PathType)  # type: ignore[untyped-decorator]
def _as_bytes(kind: Any, path: Any, boxing: Any) -> Any:
    start = boxing.builder.bitcast(
        cgutils.alloca_once_value(boxing.builder, path), cgutils.voidptr_t
    )
    return boxing.pyapi.bytes_from_string_and_size(start, cgutils.intp_t(kind.length))
