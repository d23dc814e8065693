"""What the games on a board of squares share. Their moves count the squares: a1 is 0, b1 is 1."""

from plycourt_protocol.common.text import printable, shorten
from plycourt_protocol.games.checks import checked_move_text
from plycourt_protocol.games.interface import MalformedMove, Square

COLUMN_LETTERS = "abcdefghijkl"
MAX_BOARD_SIDE = len(COLUMN_LETTERS)

_SQUARES_BY_NAME = {
    f"{letter}{row + 1}": (col, row)
    for col, letter in enumerate(COLUMN_LETTERS)
    for row in range(MAX_BOARD_SIDE)
}


def square_name(square: Square) -> str:
    """A square as people write it, like `b2`."""
    return f"{COLUMN_LETTERS[square[0]]}{square[1] + 1}"


def square_of(move: int, cols: int) -> Square:
    """The square that a move stands for, on a board with so many columns."""
    return move % cols, move // cols


def parse_square(text: str, cols: int, rows: int) -> int:
    """The move for a square's name like `b2`, in either case. Raises `MalformedMove`."""
    col, row = _SQUARES_BY_NAME.get(checked_move_text(text).strip().lower(), (cols, rows))
    if col >= cols or row >= rows:
        last = square_name((cols - 1, rows - 1))
        shown = printable(shorten(text, 20))
        raise MalformedMove(f'"{shown}" is not a square; the squares are a1 to {last}')
    return row * cols + col


def square_grid(marks: str, cols: int) -> list[str]:
    """Cut one mark for each square, from a1, into rows, with the top row first."""
    return [marks[start : start + cols] for start in range(len(marks) - cols, -1, -cols)]


def least_rotation(grid: list[str]) -> tuple[str, ...]:
    """The first in sorted order of a grid's rotations and reflections that keep its shape."""
    images = []
    for rows in (grid, ["".join(column) for column in zip(*grid, strict=True)]):
        mirrored = [row[::-1] for row in rows]
        images += [rows, rows[::-1], mirrored, mirrored[::-1]]
    return tuple(min(image for image in images if len(image) == len(grid)))
