"""An author's own suite: a position on each line, with the moves that are right there."""

import csv
import re
from typing import NamedTuple

from plycourt_protocol.errors import InputError
from plycourt_protocol.games.boards import is_heading, without_remarks
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.games.notation import legal_move, play_moves, read_moves

MOST_POSITIONS = 10_000
FORM = 'write the moves so far and then the right ones, as in "4453: 4 5"'

_ARROW = re.compile(r"->|=>|→|:(?!//)|\||\bbm\b")
_BETWEEN_MOVES = re.compile(r"""[\s,;/"']+|\bor\b""")


class Case(NamedTuple):
    line: int
    moves: list[str]
    right: list[str]


def read_suite(game: Game, text: str, source: str) -> list[Case]:
    """Raises `InputError`."""
    cases: list[Case] = []
    for number, written in enumerate(text.split("\n"), start=1):
        if not (line := without_remarks(written)):
            continue
        try:
            position, answers = _halves(line)
            if cases or not is_heading(position):
                cases.append(Case(number, *_read(game, position, answers)))
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None
    if not 0 < len(cases) <= MOST_POSITIONS:
        raise InputError(f"{source} must hold from 1 to {MOST_POSITIONS:,} positions; {FORM}")
    return cases


def _halves(line: str) -> tuple[str, str]:
    """Either side of an arrow, or a spreadsheet's first two columns."""
    if len(halves := _ARROW.split(line)) == 2:
        return halves[0].strip('" ,;\t'), halves[1]
    for delimiter in "\t;,":
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        # 4,4,5,3 could be split anywhere.
        if len(cells) == 2 or (len(cells) > 2 and delimiter != ","):
            return cells[0], cells[1]
    if len(words := line.split()) == 2:
        return words[0], words[1]
    raise InputError(FORM)


def _read(game: Game, position: str, answers: str) -> tuple[list[str], list[str]]:
    moves = read_moves(game, position)
    if game.is_over(state := play_moves(game, moves)):
        raise InputError("the game is over there")
    right = [_name(game, state, word) for word in _BETWEEN_MOVES.split(answers) if word]
    if not right:
        raise InputError(f"it has no right move; {FORM}")
    return [*map(game.move_name, moves)], right


def _name(game: Game, state: State, word: str) -> str:
    return game.move_name(legal_move(game, state, word.removesuffix(".0")))
