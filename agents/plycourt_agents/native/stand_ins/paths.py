"""Paths as six ints, which hold the 63 moves of the longest game that can be compiled."""

from plycourt_agents.native.calls import MOVE_BITS, WIDEST_BOARD, PackedPath
from plycourt_agents.native.stand_ins import stands_in_for
from plycourt_agents.search.paths import empty_path, prepend

_WORD = (1 << WIDEST_BOARD) - 1
_CARRY = WIDEST_BOARD - MOVE_BITS


@stands_in_for(empty_path)
def _empty_path() -> PackedPath:
    return PackedPath(0, 0, 0, 0, 0, 0)


@stands_in_for(prepend)
def _prepend(move: int, path: PackedPath) -> PackedPath:
    return PackedPath(
        path.w0 << MOVE_BITS & _WORD | move + 1,
        path.w1 << MOVE_BITS & _WORD | path.w0 >> _CARRY,
        path.w2 << MOVE_BITS & _WORD | path.w1 >> _CARRY,
        path.w3 << MOVE_BITS & _WORD | path.w2 >> _CARRY,
        path.w4 << MOVE_BITS & _WORD | path.w3 >> _CARRY,
        path.w5 << MOVE_BITS & _WORD | path.w4 >> _CARRY,
    )
