"""Reading a user's suite of tests: a position on each line, with the moves that are right there."""

import re
from typing import NamedTuple

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.games.notation import legal_move, play_moves
from plycourt_protocol.games.position_files import (
    DELIMITERS,
    UNCLEAR_CELL,
    TableRow,
    find_rows,
    names_moves,
    naming_line,
    read_position,
    split_cells,
)

MAX_POSITIONS = 10_000
FORM = 'write the moves so far and then the right ones, as in "4453: 4 5"'

_ARROW = re.compile(r"->|=>|→|:(?!//)|\||\bbm\b")
_BETWEEN_MOVES = re.compile(r"""[\s,;/"']+|\bor\b""")


class Case(NamedTuple):
    """One test of a suite: its line's number, the moves so far, and the moves that are right."""

    line: int
    moves: list[str]
    right: list[str]


def read_suite(game: Game, text: str, source: str) -> list[Case]:
    """Return the cases in a file's text. An `InputError` names `source` as the file at fault."""
    cases: list[Case] = []
    try:
        for row in find_rows(game, text, MAX_POSITIONS, with_answers=True):
            with naming_line(row.line):
                position, answers = _halves(game, row)
                cases.append(Case(row.line, *_read(game, position, answers)))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if not cases:
        raise InputError(f"{source} must hold from 1 to {MAX_POSITIONS:,} positions; {FORM}")
    return cases


def _halves(game: Game, row: TableRow) -> tuple[str, str]:
    """Split a row into its position and its right moves.

    Unless headings have said where they are, they stand on either side of an arrow, or in the first
    two cells, or are the line's two words.
    """
    if row.answers is not None:
        return row.text, row.answers
    if len(halves := _ARROW.split(row.text)) == 2:
        return halves[0].strip('" ,;\t'), halves[1]
    for delimiter in DELIMITERS:
        cells = split_cells(row.text, delimiter)
        # Later cells are notes, unless they are moves: 4,4,5,3 could be split anywhere.
        if cells[0] and any(names_moves(game, cell) for cell in cells[2:]):
            raise InputError(UNCLEAR_CELL)
        if len(cells) >= 2:
            return cells[0], cells[1]
    if len(words := row.text.split()) == 2:
        return words[0], words[1]
    raise InputError(FORM)


def _read(game: Game, position: str, answers: str) -> tuple[list[str], list[str]]:
    moves = read_position(game, position)
    if game.is_over(state := play_moves(game, moves)):
        raise InputError("the game is over there")
    right = [_name(game, state, word) for word in _BETWEEN_MOVES.split(answers) if word]
    if not right:
        raise InputError(f"it has no right move; {FORM}")
    return [*map(game.move_name, moves)], right


def _name(game: Game, state: State, word: str) -> str:
    return game.move_name(legal_move(game, state, word.removesuffix(".0")))
