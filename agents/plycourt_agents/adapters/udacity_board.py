"""The board that Udacity's Isolation agents expect, over Plycourt's rules.

It also answers to `import isolation`, for an agent that comes without the course's package.
"""

import math
import sys
from copy import copy
from typing import TypeAlias

from plycourt_agents.adapters.answers import index_within
from plycourt_protocol.games import isolation as rules
from plycourt_protocol.games.bitboards import moves_in
from plycourt_protocol.games.interface import X

Location: TypeAlias = tuple[int, int]
"""(row, column), with row 0 at the top."""

isolation = sys.modules[__name__]


class Board:
    """Players are any two objects. `game` and `state` are the position in Plycourt's terms."""

    BLANK = 0
    NOT_MOVED = None

    def __init__(self, player_1: object, player_2: object, width: int = 7, height: int = 7) -> None:
        if width != height:
            raise ValueError("Plycourt's Isolation is played on a square board")
        self.width, self.height = width, height
        self._player_1, self._player_2 = player_1, player_2
        self.game = rules.isolation(width, "knight")
        self.state = self.game.initial()

    @property
    def move_count(self) -> int:
        return self.state.ply

    @property
    def active_player(self) -> object:
        return self._player_1 if self.game.to_move(self.state) == X else self._player_2

    @property
    def inactive_player(self) -> object:
        return self._player_2 if self.game.to_move(self.state) == X else self._player_1

    _active_player, _inactive_player = active_player, inactive_player

    def get_opponent(self, player: object) -> object:
        return self.inactive_player if self._is_active(player) else self.active_player

    def get_player_location(self, player: object) -> Location | None:
        return next(iter(self._locations(self._piece(player))), self.NOT_MOVED)

    def get_legal_moves(self, player: object = None) -> list[Location]:
        piece = self.state.mine if player is None else self._piece(player)
        return self._locations(self.game.reach(piece, self.state.free))

    def get_blank_spaces(self) -> list[Location]:
        return self._locations(self.state.free)

    def move_is_legal(self, move: Location) -> bool:
        """As in the course: whether the square is on the board and free, in reach or not."""
        square = self.square_at(move)
        return square is not None and bool(self.state.free >> square & 1)

    def apply_move(self, move: Location) -> None:
        if (square := self.square_at(move)) is None:
            raise ValueError(f"{move} is not a (row, column) on the board")
        self.state = self.game.result(self.state, square)

    def forecast_move(self, move: Location) -> "Board":
        board = self.copy()
        board.apply_move(move)
        return board

    def copy(self) -> "Board":
        return copy(self)

    def __copy__(self) -> "Board":
        board = object.__new__(type(self))  # searches copy at every node, and this is the quick way
        board.__dict__.update(self.__dict__)
        return board

    def is_winner(self, player: object) -> bool:
        return player == self.inactive_player and self.game.is_over(self.state)

    def is_loser(self, player: object) -> bool:
        return player == self.active_player and self.game.is_over(self.state)

    def utility(self, player: object) -> float:
        return math.inf if self.is_winner(player) else -math.inf if self.is_loser(player) else 0.0

    def hash(self) -> int:
        # Not of the ints themselves: their hashes wrap round at 61 bits, short of an 8x8 board.
        return hash(str(self.state))

    def to_string(self, symbols: tuple[str, str] = ("1", "2")) -> str:
        marks = {".": " ", "#": "-", "X": symbols[0], "O": symbols[1]}
        lines = ["     " + "   ".join(map(str, range(self.width)))]
        for number, row in enumerate(self.game.grid(self.state)):
            lines.append(f"{number:<2} | " + " | ".join(marks[mark] for mark in row) + " |")
        return "\n".join(lines) + "\n"

    print_board = to_string

    @property
    def _board_state(self) -> list[int | None]:
        """The course's private list, which many heuristics read all the same.

        It has a flag for each used square, column by column, then who is to move, and then the
        second and the first player's places in it.
        """
        blank = set(self.get_blank_spaces())
        squares = [(row, col) for col in range(self.width) for row in range(self.height)]
        pieces = map(self.get_player_location, (self._player_2, self._player_1))
        return [
            *(int(square not in blank) for square in squares),
            self.move_count % 2,
            *(None if piece is None else squares.index(piece) for piece in pieces),
        ]

    def square_at(self, move: object) -> int | None:
        """Plycourt's move for a location; None for anything that is not one."""
        try:
            row, col = (index_within(part, self.width) for part in move)  # type: ignore[attr-defined]
        except (TypeError, ValueError):
            return None
        return None if row is None or col is None else (self.height - 1 - row) * self.width + col

    def _locations(self, squares: int) -> list[Location]:
        size = self.width
        return [(size - 1 - square // size, square % size) for square in moves_in(squares)]

    def _is_active(self, player: object) -> bool:
        if player != self._player_1 and player != self._player_2:
            raise RuntimeError(f"{player!r} is not a player in this game")
        return player == self.active_player

    def _piece(self, player: object) -> int:
        return self.state.mine if self._is_active(player) else self.state.theirs
