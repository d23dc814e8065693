"""Reading a board that somebody has pasted, and finding moves that lead to it."""

import re

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games.external.game import ExternalGame
from plycourt_protocol.games.interface import MARKS, Game, O, State, X
from plycourt_protocol.games.isolation import Isolation
from plycourt_protocol.games.pasted import read_grid
from plycourt_protocol.games.setups import set_up, take_backs

LONGEST_BOARD_TEXT = 20_000
MAX_POSITIONS_TRIED = 200_000

_MOVER = re.compile(
    r"\b([XO])(?: is)? to (?:move|play)\b|\b(?:turn|to move|to play): ?([XO])\b", re.IGNORECASE
)


def read_board(game: Game, text: str) -> State:
    """The position on a pasted board, top row first. An `InputError` names what is wrong."""
    if not game.cols or isinstance(game, ExternalGame):
        raise InputError(f"{game.name} cannot be set up from a board; give its moves")
    if len(text) > LONGEST_BOARD_TEXT:
        raise InputError(f"a board may take up to {LONGEST_BOARD_TEXT:,} characters")
    minus_one = "#" if isinstance(game, Isolation) else "O"
    grid = read_grid(text, game.cols, game.rows, minus_one=minus_one)
    said = _MOVER.search(text)
    mover = None if said is None else X if (said[1] or said[2]) in "Xx" else O
    state = set_up(game, grid, mover)
    if mover and mover != game.to_move(state):
        raise InputError(
            f"the text says that {MARKS[mover]} is to move, but X moves first, "
            f"so on this board it is {MARKS[game.to_move(state)]}'s turn"
        )
    return state


def moves_to(game: Game, state: State) -> list[int]:
    """Legal moves from the start that reach this board with the same player to move."""
    start = game.initial()
    seen: set[State] = set()
    moves: list[int] = []
    branches = [take_backs(game, state)]
    while state != start:
        if not branches:
            raise InputError("no order of legal moves leads to this board")
        if len(seen) > MAX_POSITIONS_TRIED:
            raise InputError(
                f"found no order of moves that leads to this board in {MAX_POSITIONS_TRIED:,} "
                "tries; give the moves instead"
            )
        step = next(branches[-1], None)
        if step is None:
            del branches[-1], moves[-1:]
        elif step[1] not in seen:
            move, state = step
            seen.add(state)
            moves.append(move)
            branches.append(take_backs(game, state))
    return moves[::-1]
