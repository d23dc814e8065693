"""The board that Udacity's `get_move` agents expect.

It also answers to `import isolation`, for an agent that comes without the course's package.
Heuristics read and write the course's private attributes, so the position is held in those alone.
"""

import inspect
import math
import sys
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import Any, TypeAlias

from plycourt_client.adapters.answers import index_within
from plycourt_protocol.games import isolation as rules
from plycourt_protocol.games.interface import EMPTY, O, X

Location: TypeAlias = tuple[int, int]
"""(row, column), with row 0 at the top."""

TIME_LIMIT_MILLIS = 150

# From the bottom row up, and from the left: the order of Plycourt's own moves.
_JUMPS = ((2, -1), (2, 1), (1, -2), (1, 2), (-1, -2), (-1, 2), (-2, -1), (-2, 1))
_DIRECTIONS = ((1, -1), (1, 0), (1, 1), (0, -1), (0, 1), (-1, -1), (-1, 0), (-1, 1))

isolation = sys.modules[__name__]


class Board:
    """An Isolation board with the course's methods. Its players are any two objects.

    `_board_state` has a flag for each used square, column by column; then 1 if the second player is
    to move; then the second and the first player's places in it.
    """

    BLANK = 0
    NOT_MOVED = None

    def __init__(self, player_1: Any, player_2: Any, width: int = 7, height: int = 7) -> None:
        self.width, self.height, self.move_count = width, height, 0
        self._player_1 = self._active_player = player_1
        self._player_2 = self._inactive_player = player_2
        self._board_state: list[Any] = [*[self.BLANK] * (width * height + 1), None, None]
        self._knight, self._trail = True, False

    @classmethod
    def showing(cls, game: rules.Isolation, state: rules.IsolationState, x: Any, o: Any) -> "Board":
        """Make the board for one of Plycourt's positions, with `x` as the first player."""
        board = cls(x, o, game.cols, game.rows)
        board._knight = bool(game.knight)
        board._trail = bool(game.trail)
        board.move_count = state.ply
        for place in range(game.cols * game.rows):
            mark = game.cell(state, place // game.rows, game.rows - 1 - place % game.rows)
            board._board_state[place] = int(mark != EMPTY)
            if mark in (X, O):
                board._board_state[-1 if mark == X else -2] = place
        if game.to_move(state) == O:
            board._pass_turn()
        return board

    @property
    def active_player(self) -> Any:
        """The player to move."""
        return self._active_player

    @property
    def inactive_player(self) -> Any:
        """The player who is waiting."""
        return self._inactive_player

    def get_opponent(self, player: object) -> Any:
        """Return the other player."""
        return self._player_2 if self._slot(player) == -1 else self._player_1

    def get_player_location(self, player: object) -> Location | None:
        """Return the player's square, or None before its first move."""
        place = self._board_state[self._slot(player)]
        return None if place is None else (place % self.height, place // self.height)

    def get_legal_moves(self, player: object = None) -> list[Location]:
        """List the squares that a player can move to; by default, the player to move."""
        mover = self._active_player if player is None else player
        return self.__get_moves(self.get_player_location(mover))

    def get_blank_spaces(self) -> list[Location]:
        """List the squares that are still free."""
        flags, height = self._board_state[:-3], self.height
        return [(place % height, place // height) for place, used in enumerate(flags) if not used]

    def move_is_legal(self, move: Sequence[int]) -> bool:
        """As in the course: whether the square is on the board and free, in reach or not."""
        row, col = move
        on_board = 0 <= row < self.height and 0 <= col < self.width
        return on_board and not self._board_state[row + col * self.height]

    def apply_move(self, move: Sequence[int]) -> None:
        """Make a move on this board.

        As in the course it is not checked, since searches apply (-1, -1) when they have no move.
        """
        slot = self._slot(self._active_player)
        place = move[0] + move[1] * self.height
        if self._trail and (start := self.get_player_location(self._active_player)):
            end = move[0], move[1]
            for line in (list(self._slide(start, *way)) for way in _DIRECTIONS):
                for row, col in line[: line.index(end)] if end in line else ():
                    self._board_state[row + col * self.height] = 1
        self._board_state[slot], self._board_state[place] = place, 1
        self.move_count += 1
        self._pass_turn()

    def forecast_move(self, move: Sequence[int]) -> "Board":
        """Return a copy of the board with the move made."""
        board = self.copy()
        board.apply_move(move)
        return board

    def copy(self) -> "Board":
        """Return a board that can be changed without changing this one."""
        board = object.__new__(type(self))  # searches copy at every node, and this is the quick way
        board.__dict__.update(self.__dict__, _board_state=self._board_state[:])
        return board

    __copy__ = copy

    def is_winner(self, player: object) -> bool:
        """Whether the player's opponent is to move and cannot."""
        return player == self._inactive_player and not self.get_legal_moves()

    def is_loser(self, player: object) -> bool:
        """Whether the player is to move and cannot."""
        return player == self._active_player and not self.get_legal_moves()

    def utility(self, player: object) -> float:
        """Return infinity if the player has won, minus infinity if it has lost, and otherwise 0."""
        return math.inf if self.is_winner(player) else -math.inf if self.is_loser(player) else 0.0

    def hash(self) -> int:
        """Return a hash of the position."""
        return hash(str(self._board_state))

    def play(self, time_limit: float = TIME_LIMIT_MILLIS) -> tuple[Any, list[list[int]], str]:
        """Play on to the end. Returns the winner, the moves, and why the loser lost."""
        history: list[list[int]] = []
        deadline = 0.0

        def time_left() -> float:
            return 1000 * (deadline - perf_counter())

        while True:
            legal = self.get_legal_moves()
            deadline = perf_counter() + time_limit / 1000
            given = [self.get_legal_moves()] if takes_moves(self._active_player) else []
            move = self._active_player.get_move(self.copy(), *given, time_left)
            if time_left() < 0:
                return self._inactive_player, history, "timeout"
            if move not in legal:
                return self._inactive_player, history, "forfeit" if legal else "illegal move"
            history.append(list(move))
            self.apply_move(move)

    def to_string(self, symbols: Sequence[str] = ("1", "2")) -> str:
        """Draw the board as text."""
        pieces = {self._board_state[-1]: symbols[0], self._board_state[-2]: symbols[1]}
        flags = self._board_state[:-3]
        marks = [pieces.get(place, "-" if used else " ") for place, used in enumerate(flags)]
        lines = ["     " + "   ".join(map(str, range(self.width)))]
        lines += (f"{n:<2} | {' | '.join(marks[n :: self.height])} |" for n in range(self.height))
        return "\n".join(lines) + "\n"

    print_board = to_string

    def __get_moves(self, start: Location | None) -> list[Location]:
        if start is None:
            return self.get_blank_spaces()
        if not self._knight:
            squares = (square for way in _DIRECTIONS for square in self._slide(start, *way))
            return sorted(squares, key=lambda square: (-square[0], square[1]))
        (row, col), flags, height, width = start, self._board_state, self.height, self.width
        return [
            (r, c)
            for down, right in _JUMPS
            if 0 <= (r := row + down) < height
            and 0 <= (c := col + right) < width
            and not flags[r + c * height]
        ]

    def _slide(self, start: Location, down: int, right: int) -> Iterator[Location]:
        while self.move_is_legal(start := (start[0] + down, start[1] + right)):
            yield start

    def _slot(self, player: object) -> int:
        """Return the index in `_board_state` of the player's place."""
        if player != self._player_1 and player != self._player_2:
            raise RuntimeError(f"{player!r} is not a player in this game")
        return -1 if player == self._player_1 else -2

    def _pass_turn(self) -> None:
        self._active_player, self._inactive_player = self._inactive_player, self._active_player
        self._board_state[-3] ^= 1

    # The first edition's private names, which can only be read here.

    __get_moves__ = __get_moves
    __player_1__ = property(lambda self: self._player_1)
    __player_2__ = property(lambda self: self._player_2)
    __active_player__, __inactive_player__ = active_player, inactive_player

    @property
    def __board_state__(self) -> list[list[int]]:
        return [self._board_state[row : -3 : self.height] for row in range(self.height)]

    @property
    def __last_player_move__(self) -> dict[Any, Location | None]:
        return {p: self.get_player_location(p) for p in (self._player_1, self._player_2)}


def takes_moves(player: Any) -> bool:
    """Whether a player's `get_move` takes the legal moves, as in the project's first edition."""
    return "legal_moves" in inspect.signature(player.get_move).parameters


def square_at(game: rules.Isolation, move: Any) -> int | None:
    """Convert a (row, column) to Plycourt's move, or return None if it is no square."""
    try:
        row, col = map(index_within, move, (game.rows, game.cols, 0))
    except (TypeError, ValueError):
        return None
    return None if row is None or col is None else (game.rows - 1 - row) * game.cols + col
