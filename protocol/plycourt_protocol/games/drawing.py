"""A board as text for a terminal or a transcript. Colour only adds to what the marks say."""

import re
from collections.abc import Collection, Sequence
from string import ascii_lowercase

from plycourt_protocol.games.interface import Game, Square, State

LEGAL_MARK = "+"
BOARD_LEGEND = "(X) last move   [X] winning line   + legal move   # blocked"

_MARK_COLOURS = {"X": "1;31", "O": "1;33", "#": "2", ".": "2", LEGAL_MARK: "1;32"}
_FRAME_COLOUR = "34"
_LABEL_COLOUR = "2"
_REVERSED = ";7"
_IN_TEXT = re.compile(r"[─-┼]+|\b[XO]\b")


def draw(
    game: Game,
    state: State,
    *,
    last: Square | None = None,
    show_legal: bool = False,
    colour: bool = False,
) -> str:
    """The labelled board. `last` is where the last move landed; `BOARD_LEGEND` is the key."""
    legal = {game.square(state, move) for move in game.legal_moves(state)} if show_legal else set()
    marks = mark_grid(game.grid(state), last, game.winning_line(state), legal)
    return draw_marks(marks, column_labels(game), row_labels(game), game.text(state), colour)


def column_labels(game: Game) -> list[str]:
    """The label of each column: its number if moves are numbers, and otherwise its letter."""
    if game.traits.has_numbered_moves:
        return [game.move_name(col) for col in range(game.cols)]
    return list(ascii_lowercase[: game.cols])


def row_labels(game: Game) -> range:
    """The number of each row, from the top row down."""
    return range(1, game.rows + 1) if game.traits.counts_rows_down else range(game.rows, 0, -1)


def mark_grid(
    grid: Sequence[str],
    last: Square | None,
    winning: Collection[Square],
    legal: Collection[Square] = (),
) -> list[list[str]]:
    """Each square as three characters, marked as `BOARD_LEGEND` explains."""

    def cell(mark: str, square: Square) -> str:
        mark = LEGAL_MARK if square in legal else mark
        if square in winning:
            return f"[{mark}]"
        return f"({mark})" if square == last else f" {mark} "

    rows = zip(reversed(range(len(grid))), grid, strict=True)
    return [[cell(mark, (col, row)) for col, mark in enumerate(marks)] for row, marks in rows]


def draw_marks(
    marks: list[list[str]], columns: Sequence[str], rows: Sequence[int], text: str, colour: bool
) -> str:
    """The grid in its frame, if there is one, and then the text."""

    def paint(text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if colour else text

    def cell(shown: str) -> str:
        code = _MARK_COLOURS.get(shown[1], "0")
        is_winning = shown[0] == "["
        return paint(shown, code + _REVERSED if is_winning else code)

    text = _IN_TEXT.sub(lambda at: paint(at[0], _MARK_COLOURS.get(at[0], _FRAME_COLOUR)), text)
    if not marks:
        return text
    margin = len(str(len(rows))) + 1
    side = paint("│", _FRAME_COLOUR)
    edge = "─" * 3 * len(columns)
    lines = [" " * margin + paint(f"┌{edge}┐", _FRAME_COLOUR)]
    for row, cells in zip(rows, marks, strict=True):
        label = paint(f"{row:>{margin - 1}}", _LABEL_COLOUR)
        lines.append(f"{label} {side}{''.join(map(cell, cells))}{side}")
    lines.append(" " * margin + paint(f"└{edge}┘", _FRAME_COLOUR))
    labels = "".join(f"{label:>2} " for label in columns)
    lines.append(" " * (margin + 1) + paint(labels.rstrip(), "1"))
    return "\n".join(lines + [" " * (margin + 2) + line for line in text.splitlines()])
