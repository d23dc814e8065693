"""A path is the moves that a search expects from a position on, both sides playing their best.

Compiled code replaces these two functions with ones that hold a path in vector registers.
"""

from typing import TypeAlias

MovePath: TypeAlias = tuple[int, ...]

MAX_PATH_PLIES = 400
"""The deepest search, 144 plies, with all its extensions, and a forced pass after each move."""


def empty_path() -> MovePath:
    """Return the path with no moves."""
    return ()


def prepend(move: int, path: MovePath) -> MovePath:
    """Return the path that begins with `move` and goes on with `path`."""
    return (move, *path)
