"""Positions that are set up, not played: building one from a grid, and taking its moves back."""

from collections.abc import Iterator
from functools import singledispatch

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted
from plycourt_protocol.games.bitboards import moves_in
from plycourt_protocol.games.connect_four import ConnectFour
from plycourt_protocol.games.interface import MARKS, Game, O, Square, State, X
from plycourt_protocol.games.isolation import Isolation, IsolationState
from plycourt_protocol.games.othello import Othello
from plycourt_protocol.games.squares import square_name
from plycourt_protocol.games.tictactoe import TicTacToe


@singledispatch
def set_up(game: Game, grid: list[str], mover: int | None) -> State:
    """The position with this grid. `mover` is needed only where the grid does not decide it."""
    raise InputError(f"{game.name} cannot be set up from a board; give its moves")


@singledispatch
def take_backs(game: Game, state: State) -> Iterator[tuple[int, State]]:
    """Each move that could have been the last, with the position before it, likeliest first."""
    raise InputError(f"the moves of {game.name} cannot be worked out from a board")


@set_up.register
def _set_up_stones(game: ConnectFour | TicTacToe, grid: list[str], mover: int | None) -> State:
    if blocked := _squares(grid, "#"):
        raise InputError(
            f"{_place(game, blocked[0])} is blocked, but {game.name} blocks no squares"
        )
    if isinstance(game, ConnectFour):
        _check_gravity(game, grid)
    x, o = (_bitboard(game, grid, mark) for mark in "XO")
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


@take_backs.register
def _take_back_stone(game: ConnectFour | TicTacToe, state: State) -> Iterator[tuple[int, State]]:
    # From the top down, which keeps the most columns in play.
    for row in reversed(range(game.rows)):
        for col in range(game.cols):
            stone = game.bit(col, row) & state.theirs
            drops = isinstance(game, ConnectFour)
            covered = drops and (state.mine | state.theirs) & stone << 1
            if stone and not covered and not game.lines(state.theirs ^ stone):
                before = state._make((state.theirs ^ stone, state.mine, state.ply - 1, 0))
                yield col if drops else row * game.cols + col, before


@set_up.register
def _set_up_pieces(game: Isolation, grid: list[str], mover: int | None) -> State:
    for mark in "XO":
        if len(squares := _squares(grid, mark)) > 1:
            names = " and ".join(map(square_name, squares[:2]))
            raise InputError(f"{mark} stands on {names}, but has one piece; write # for blocked")
    x, o, blocked = (_bitboard(game, grid, mark) for mark in "XO#")
    if (o and not x) or (blocked and not o):
        raise InputError(f"{'O' if x else 'X'} is missing, though later moves have been played")
    ply = (x | o | blocked).bit_count()
    if game.trail and blocked:
        if mover is None:
            raise InputError(
                "with trails the board does not show whose turn it is; "
                'add a line "X to move" or "O to move"'
            )
        ply = 4 if mover == X else 3  # the fewest; only whose turn it is matters
    mine, theirs = (o, x) if ply % 2 else (x, o)
    return IsolationState(mine, theirs, game.board ^ (x | o | blocked), ply)


@take_backs.register
def _take_back_piece(game: Isolation, state: State) -> Iterator[tuple[int, State]]:
    move, free = state.theirs.bit_length() - 1, state.free | state.theirs
    blocked = game.board & ~(free | state.mine)
    if not blocked and game.to_move(state) == (X if state.mine else O):
        yield move, IsolationState(0, state.mine, free, 1 if state.mine else 0)
    options = []
    for start in moves_in(game.reach(state.theirs, game.board) & blocked):
        passed = 0 if game.knight else game.between(start, move)
        if passed & ~(blocked if game.trail else free) == 0:
            before = IsolationState(1 << start, state.mine, free | passed, state.ply - 1)
            # Squares with few ways on go first, before they are stranded (Warnsdorff's rule).
            options.append(((game.neighbours(1 << start) & blocked).bit_count(), before))
    for _, before in sorted(options):
        yield move, before


@set_up.register
def _set_up_discs(game: Othello, grid: list[str], mover: int | None) -> State:
    marks = "".join(grid)
    if "#" in marks:
        raise InputError("a square is blocked, but othello blocks no squares")
    if mover is None:
        raise InputError(
            'with passes the board does not show whose turn it is; add a line "X to move" or '
            '"O to move"'
        )
    x, o = (sum(1 << n for n, found in enumerate(marks) if found == mark) for mark in "XO")
    ply = max(0, (x | o).bit_count() - 4)
    ply += ply % 2 != (mover == O)
    return game.state(x, o, ply) if mover == X else game.state(o, x, ply)


def _squares(grid: list[str], mark: str) -> list[Square]:
    rows = enumerate(reversed(grid))
    return [(col, row) for row, marks in rows for col, found in enumerate(marks) if found == mark]


def _bitboard(game: ConnectFour | TicTacToe | Isolation, grid: list[str], mark: str) -> int:
    return sum(game.bit(*square) for square in _squares(grid, mark))


def _place(game: Game, square: Square) -> str:
    if isinstance(game, ConnectFour):
        return f"column {square[0] + 1}, row {square[1] + 1}"
    return square_name(square)


def _floating(grid: list[str]) -> list[Square]:
    empty = set(_squares(grid, MARKS[0]))
    stones = _squares(grid, "X") + _squares(grid, "O")
    return [(col, row) for col, row in stones if (col, row - 1) in empty]


def _check_gravity(game: ConnectFour, grid: list[str]) -> None:
    if floating := _floating(grid):
        hint = (
            "" if _floating(grid[::-1]) else "; if the board is upside down, put its top row first"
        )
        raise InputError(
            f"the stone in {_place(game, floating[0])} floats over an empty square{hint}"
        )
