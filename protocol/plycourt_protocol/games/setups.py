"""What games share in order to build a position from a grid, and to take its moves back.

A game that can do either has its own `set_up` and `take_backs`, which its entry in `GAMES` names.
"""

from collections.abc import Callable, Iterator
from typing import Any, Protocol, TypeAlias

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted
from plycourt_protocol.games.interface import Game, Square, State

SetUp: TypeAlias = Callable[[Any, list[str], int | None], State]
"""Builds a position from the game, a grid, and the player to move if the user has named one."""

TakeBacks: TypeAlias = Callable[[Any, State], Iterator[tuple[int, State]]]
"""Gives each move that could have been the last, with the position before it, likeliest first."""


class BitboardGame(Game, Protocol):
    """A game that keeps sets of squares in bitboards."""

    def bit(self, col: int, row: int) -> int:
        """The bitboard of one square."""


class LineGame(BitboardGame, Protocol):
    """A game that is won by a line of stones. Its state is `(mine, theirs, ply, lines)`."""

    def lines(self, stones: int, /) -> int:
        """A bitboard that marks the winning lines among `stones`, and is 0 if there are none."""


def squares_marked(grid: list[str], mark: str) -> list[Square]:
    """The squares of a grid that hold this mark, from the bottom row up."""
    rows = enumerate(reversed(grid))
    return [(col, row) for row, marks in rows for col, found in enumerate(marks) if found == mark]


def bitboard_of(game: BitboardGame, grid: list[str], mark: str) -> int:
    """The squares of a grid that hold this mark, as one of the game's bitboards."""
    return sum(game.bit(*square) for square in squares_marked(grid, mark))


def refuse_blocked_squares(game: Game, grid: list[str], name_of: Callable[[Square], str]) -> None:
    """Raise `InputError` if the grid has a blocked square, in a game that blocks none."""
    if blocked := squares_marked(grid, "#"):
        raise InputError(f"{name_of(blocked[0])} is blocked, but {game.name} blocks no squares")


def set_up_stones(game: LineGame, grid: list[str], take_backs: TakeBacks) -> State:
    """The position with these stones. Raises `InputError` if their numbers or lines cannot be."""
    x, o = (bitboard_of(game, grid, mark) for mark in "XO")
    lead = x.bit_count() - o.bit_count()
    if lead not in (0, 1):
        raise InputError(
            f"X has {counted(x.bit_count(), 'stone')} and O has {o.bit_count()}, which cannot "
            "happen: X moves first, so it has as many as O or one more"
        )
    mine, theirs = (o, x) if lead else (x, o)
    if game.lines(mine):
        winner, other = "OX" if lead else "XO"
        raise InputError(f"{winner} has a line, yet {other} moved after the game had ended")
    state = type(game.initial())(mine, theirs, (x | o).bit_count(), game.lines(theirs))
    if state.lines and not any(take_backs(game, state)):
        raise InputError("no last move completes every line, so play went on after the game ended")
    return state


def removable_stones(game: LineGame, state: State) -> Iterator[tuple[Square, State]]:
    """Each of the last mover's stones without which nobody has won, and the position without it.

    They come from the top row down, which in Connect Four keeps the most columns in play.
    """
    for row in reversed(range(game.rows)):
        for col in range(game.cols):
            stone = game.bit(col, row) & state.theirs
            if stone and not game.lines(state.theirs ^ stone):
                yield (col, row), state._make((state.theirs ^ stone, state.mine, state.ply - 1, 0))
