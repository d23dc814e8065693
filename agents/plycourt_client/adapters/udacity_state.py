"""The state and the sample players that Udacity's `get_action` agents expect.

It answers to `import isolation` and `import sample_players`, for an agent that comes without them.
A square is a bit: 0 is at the bottom right, and each row is followed by two that are never free.
"""

import math
import pickle
import random
import sys
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

_WIDTH, _HEIGHT = 11, 9
_STRIDE = _WIDTH + 2
_SIZE = _STRIDE * _HEIGHT - 2
_BLANK_BOARD = sum(1 << bit for bit in range(_SIZE) if bit % _STRIDE < _WIDTH)

N, S, W, E = _STRIDE, -_STRIDE, 1, -1

isolation = sys.modules[__name__]


class Action(IntEnum):
    """A knight's jump, by its compass direction. Its value is added to a square's number."""

    NNE = 2 * N + E
    ENE = N + 2 * E
    ESE = S + 2 * E
    SSE = 2 * S + E
    SSW = 2 * S + W
    WSW = S + 2 * W
    WNW = N + 2 * W
    NNW = 2 * N + W


_ACTIONSET = set(Action)
_JUMPS = tuple(Action)  # quicker to loop over than the class


class Agent(NamedTuple):
    """The course's pair of a player's class and its name."""

    agent_class: type
    name: str


class Isolation(NamedTuple):
    """The course's position.

    An action is a square for a piece that is not yet placed, and after that a jump.
    """

    board: int = _BLANK_BOARD
    """The free squares."""
    ply_count: int = 0
    locs: tuple[int | None, ...] = (None, None)

    def player(self) -> int:
        """Return the id of the player to move: 0 or 1."""
        return self.ply_count % 2

    def actions(self) -> list[int]:
        """List the legal actions of the player to move."""
        if (loc := self.locs[self.player()]) is None:
            return self.liberties(None)
        return [jump for jump in _JUMPS if loc + jump >= 0 and self.board >> loc + jump & 1]

    def liberties(self, loc: int | None) -> list[int]:
        """List the free squares a jump away from `loc`, or all of them if it is None."""
        squares = range(_SIZE) if loc is None else [loc + jump for jump in _JUMPS]
        return [square for square in squares if square >= 0 and self.board >> square & 1]

    def result(self, action: int) -> "Isolation":
        """Return the position after an action."""
        locs = list(self.locs)
        assert locs[self.player()] is None or action in _ACTIONSET, f"{action} is no knight's jump"
        square = locs[self.player()] = (locs[self.player()] or 0) + int(action)
        if not self.board >> square & 1:
            raise RuntimeError(f"square {square} is not free")
        return Isolation(self.board ^ 1 << square, self.ply_count + 1, (*locs,))

    def terminal_test(self) -> bool:
        """Whether either player is stuck. Plycourt's game may last a move more, to the same end."""
        return not (self._has_liberties(0) and self._has_liberties(1))

    def utility(self, player_id: int) -> float:
        """Return infinity if the player has won, minus infinity if it has lost, and otherwise 0."""
        if not self.terminal_test():
            return 0
        winner = self.player() if self._has_liberties(self.player()) else 1 - self.player()
        return math.inf if player_id == winner else -math.inf

    def _has_liberties(self, player_id: int) -> bool:
        return bool(self.liberties(self.locs[player_id]))


class DebugState(Isolation):
    """A position that prints as a board."""

    player_symbols = ("1", "2")

    @staticmethod
    def from_state(state: Isolation) -> "DebugState":
        """Make a printable copy of a position."""
        return DebugState(*state)

    @staticmethod
    def ind2xy(square: int) -> tuple[int, int]:
        """Return a square's column from the right, and its row from the bottom."""
        return square % _STRIDE, square // _STRIDE

    @property
    def bitboard_string(self) -> str:
        """The free squares, in binary."""
        return f"{self.board:b}"

    def __str__(self) -> str:
        pieces = dict(zip(self.locs, self.player_symbols, strict=True))
        marks = [pieces.get(bit, "." if self.board >> bit & 1 else "X") for bit in range(_SIZE)]
        rows = (marks[start : start + _WIDTH] for start in range(0, _SIZE, _STRIDE))
        return "\n".join(map(" ".join, rows))[::-1]


class BasePlayer:
    """The class that the course's players inherit from."""

    def __init__(self, player_id: int) -> None:
        self.player_id = player_id
        self.queue: Any = None
        self.timer = self.context = self.data = None

    def get_action(self, state: Isolation) -> None:
        """Put one or more actions in `self.queue`. The last one is played."""
        raise NotImplementedError


class DataPlayer(BasePlayer):
    """A player whose `data` is loaded from data.pickle, if there is such a file."""

    def __init__(self, player_id: int) -> None:
        super().__init__(player_id)
        with suppress(OSError):
            self.data = pickle.loads(Path("data.pickle").read_bytes())


class RandomPlayer(BasePlayer):
    """The course's sample player that moves at random."""

    def get_action(self, state: Isolation) -> None:
        """Put any legal action in the queue."""
        self.queue.put(random.choice(state.actions()))


def from_rows(rows: list[str], ply: int) -> Isolation:
    """Make the course's position from a game's `grid`, which lists the squares in reverse."""
    marks = "##".join(rows)[::-1]
    board = sum(1 << bit for bit, mark in enumerate(marks) if mark == ".")
    return Isolation(board, ply, tuple(marks.find(m) if m in marks else None for m in "XO"))


def move_for(state: Isolation, action: int) -> int:
    """Convert one of the state's actions to Plycourt's move."""
    row, from_right = divmod((state.locs[state.player()] or 0) + action, _STRIDE)
    return row * _WIDTH + _WIDTH - 1 - from_right
