"""What the games on a square board share. Their moves count the squares: a1 is 0, b1 is 1."""

from plycourt_protocol.games.interface import MalformedMove, Square
from plycourt_protocol.text import printable, shorten

COLUMN_LETTERS = "abcdefghijkl"
LONGEST_SIDE = len(COLUMN_LETTERS)

_SQUARES_BY_NAME = {
    f"{letter}{row + 1}": (col, row)
    for col, letter in enumerate(COLUMN_LETTERS)
    for row in range(LONGEST_SIDE)
}


def square_name(square: Square) -> str:
    return f"{COLUMN_LETTERS[square[0]]}{square[1] + 1}"


def square_of(move: int, size: int) -> Square:
    return move % size, move // size


def parse_square(text: str, size: int) -> int:
    col, row = _SQUARES_BY_NAME.get(text.strip().lower(), (size, size))
    if col >= size or row >= size:
        last = square_name((size - 1, size - 1))
        shown = printable(shorten(text, 20))
        raise MalformedMove(f'"{shown}" is not a square; the squares are a1 to {last}')
    return row * size + col


def square_grid(marks: str, size: int) -> list[str]:
    return [marks[start : start + size] for start in range(size * (size - 1), -1, -size)]


def least_rotation(grid: list[str]) -> tuple[str, ...]:
    """The first in sorted order of a square grid's eight rotations and reflections."""
    images = []
    for rows in (grid, ["".join(column) for column in zip(*grid, strict=True)]):
        mirrored = [row[::-1] for row in rows]
        images += [rows, rows[::-1], mirrored, mirrored[::-1]]
    return tuple(min(images))
