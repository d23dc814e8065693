"""The list of legal moves as two ints, with `len`, truth, iteration, indexing and `in`."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, overload, register_model

from plycourt_agents.native.stand_ins import stands_in_for
from plycourt_protocol.games.bitboards import moves_in


class _MovesIteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    pass


class _MovesType(types.SimpleIterableType):  # type: ignore[misc]
    pass


_ITERATOR = _MovesIteratorType("moves_iterator", types.int64)
_MOVES = _MovesType("moves", _ITERATOR)


def _model(bits: Any) -> Any:
    members = [("bits", bits), ("order", types.int64)]
    return lambda manager, kind: models.StructModel(manager, kind, members)


register_model(_MovesType)(_model(types.int64))
register_model(_MovesIteratorType)(_model(types.EphemeralPointer(types.int64)))


def _pack(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, args)


def _count(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(builder.extract_value(args[0], 0))


_new_moves = intrinsic(lambda context, bits, order: (_MOVES(types.int64, types.int64), _pack))
_count_moves = intrinsic(lambda context, moves: (types.int64(moves), _count))


@stands_in_for(moves_in)
def _moves_in(bits: int, order: int = 0) -> Any:
    return _new_moves(bits, order)


@lower_builtin("getiter", _MovesType)  # type: ignore[untyped-decorator]
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    bits, order = cgutils.unpack_tuple(builder, args[0], 2)
    return cgutils.make_anonymous_struct(builder, [cgutils.alloca_once_value(builder, bits), order])


@lower_builtin("iternext", _MovesIteratorType)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next_move(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    rest, order = cgutils.unpack_tuple(builder, args[0], 2)
    bits = builder.load(rest)
    word = bits.type
    result.set_valid(builder.icmp_signed("!=", bits, word(0)))
    builder.store(builder.and_(bits, builder.sub(bits, word(1))), rest)
    place = builder.cttz(bits, ir.IntType(1)(0))
    shift = builder.and_(builder.mul(place, word(4)), word(63))
    digit = builder.and_(builder.lshr(order, shift), word(15))
    result.yield_(builder.select(builder.icmp_signed("==", order, word(0)), place, digit))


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
