"""The opening book: the positions on the first player's winning lines that are slow to solve."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from plycourt_protocol.games.connect_four import connect_four
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.games.notation import play_moves

BOOK_GAME = connect_four()


class BookMove(NamedTuple):
    """A position's best move, and the plies to the win, counting that move."""

    move: int
    plies_to_win: int


Book = dict[State, BookMove]


def mirrored(moves: list[int]) -> list[int]:
    """Return the same moves with left and right swapped."""
    return [BOOK_GAME.cols - 1 - move for move in moves]


def book_line(moves: list[int], best: BookMove) -> str:
    """Write a line of book.txt: the moves so far and the best one, then the plies to the win."""
    return f"{''.join(map(BOOK_GAME.move_name, [*moves, best.move]))} {best.plies_to_win}"


def parse_book(text: str) -> Book:
    """Read the text of book.txt, adding the mirror image of each position."""
    book = {}
    for line in text.splitlines():
        if not line.startswith("#"):
            names, plies = line.split()
            moves = [BOOK_GAME.parse_move(name) for name in names]
            for *before, best in (mirrored(moves), moves):
                book[play_moves(BOOK_GAME, before)] = BookMove(best, int(plies))
    return book


def book_for(game: Game) -> Book:
    """Return the game's opening book, which is empty except for standard Connect Four."""
    return _shipped_book() if game.spec == BOOK_GAME.spec else {}


@cache
def _shipped_book() -> Book:
    return parse_book(files(__package__).joinpath("book.txt").read_text("ascii"))
