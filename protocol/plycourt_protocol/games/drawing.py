"""A board as text for a terminal or a transcript. Colour only adds to what the marks say."""

from plycourt_protocol.games.interface import Game, Square, State
from plycourt_protocol.games.notation import moves_are_columns
from plycourt_protocol.games.squares import COLUMN_LETTERS

LEGAL_MARK = "+"
BOARD_LEGEND = "(X) last move   [X] winning line   + legal move   # blocked"

_MARK_COLOURS = {"X": "1;31", "O": "1;33", "#": "2", ".": "2", LEGAL_MARK: "1;32"}
_FRAME_COLOUR = "34"
_LABEL_COLOUR = "2"
_REVERSED = ";7"


def draw(
    game: Game,
    state: State,
    *,
    last: Square | None = None,
    show_legal: bool = False,
    colour: bool = False,
) -> str:
    """The labelled board. `last` is where the last move landed; `BOARD_LEGEND` is the key."""
    legal = {game.square(state, move) for move in game.legal_moves(state) if show_legal}
    winning = set(game.winning_line(state))

    def paint(text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if colour else text

    def cell(mark: str, square: Square) -> str:
        mark = LEGAL_MARK if square in legal else mark
        if square in winning:
            return paint(f"[{mark}]", _MARK_COLOURS[mark] + _REVERSED)
        return paint(f"({mark})" if square == last else f" {mark} ", _MARK_COLOURS[mark])

    margin = len(str(game.rows)) + 1
    side, edge = paint("│", _FRAME_COLOUR), "─" * 3 * game.cols
    lines = [" " * margin + paint(f"┌{edge}┐", _FRAME_COLOUR)]
    for row, marks in zip(reversed(range(game.rows)), game.grid(state), strict=True):
        cells = "".join(cell(mark, (col, row)) for col, mark in enumerate(marks))
        lines.append(f"{paint(f'{row + 1:>{margin - 1}}', _LABEL_COLOUR)} {side}{cells}{side}")
    lines.append(" " * margin + paint(f"└{edge}┘", _FRAME_COLOUR))
    labels = "".join(f"{label:>2} " for label in column_labels(game))
    lines.append(" " * (margin + 1) + paint(labels.rstrip(), "1"))
    return "\n".join(lines)


def column_labels(game: Game) -> list[str]:
    if moves_are_columns(game):
        return [game.move_name(col) for col in range(game.cols)]
    return list(COLUMN_LETTERS[: game.cols])
