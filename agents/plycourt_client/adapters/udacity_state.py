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
    agent_class: type
    name: str


class Isolation(NamedTuple):
    """An action is a square for a piece that is not yet placed, and after that a jump."""

    board: int = _BLANK_BOARD
    """The free squares."""
    ply_count: int = 0
    locs: tuple[int | None, ...] = (None, None)

    def player(self) -> int:
        return self.ply_count % 2

    def actions(self) -> list[int]:
        if (loc := self.locs[self.player()]) is None:
            return self.liberties(None)
        return [jump for jump in _JUMPS if loc + jump >= 0 and self.board >> loc + jump & 1]

    def liberties(self, loc: int | None) -> list[int]:
        squares = range(_SIZE) if loc is None else [loc + jump for jump in _JUMPS]
        return [square for square in squares if square >= 0 and self.board >> square & 1]

    def result(self, action: int) -> "Isolation":
        locs = list(self.locs)
        assert locs[self.player()] is None or action in _ACTIONSET, f"{action} is no knight's jump"
        square = locs[self.player()] = (locs[self.player()] or 0) + int(action)
        if not self.board >> square & 1:
            raise RuntimeError(f"square {square} is not free")
        return Isolation(self.board ^ 1 << square, self.ply_count + 1, (*locs,))

    def terminal_test(self) -> bool:
        """Either player's being stuck ends it, a move sooner than here, with the same winner."""
        return not (self._has_liberties(0) and self._has_liberties(1))

    def utility(self, player_id: int) -> float:
        if not self.terminal_test():
            return 0
        winner = self.player() if self._has_liberties(self.player()) else 1 - self.player()
        return math.inf if player_id == winner else -math.inf

    def _has_liberties(self, player_id: int) -> bool:
        return bool(self.liberties(self.locs[player_id]))


class DebugState(Isolation):
    player_symbols = ("1", "2")

    @staticmethod
    def from_state(state: Isolation) -> "DebugState":
        return DebugState(*state)

    @staticmethod
    def ind2xy(square: int) -> tuple[int, int]:
        return square % _STRIDE, square // _STRIDE

    @property
    def bitboard_string(self) -> str:
        return f"{self.board:b}"

    def __str__(self) -> str:
        pieces = dict(zip(self.locs, self.player_symbols, strict=True))
        marks = [pieces.get(bit, "." if self.board >> bit & 1 else "X") for bit in range(_SIZE)]
        rows = (marks[start : start + _WIDTH] for start in range(0, _SIZE, _STRIDE))
        return "\n".join(map(" ".join, rows))[::-1]


class BasePlayer:
    def __init__(self, player_id: int) -> None:
        self.player_id = player_id
        self.queue: Any = None
        self.timer = self.context = self.data = None

    def get_action(self, state: Isolation) -> None:
        raise NotImplementedError


class DataPlayer(BasePlayer):
    def __init__(self, player_id: int) -> None:
        super().__init__(player_id)
        with suppress(OSError):
            self.data = pickle.loads(Path("data.pickle").read_bytes())


class RandomPlayer(BasePlayer):
    def get_action(self, state: Isolation) -> None:
        self.queue.put(random.choice(state.actions()))


def from_rows(rows: list[str], ply: int) -> Isolation:
    """From a game's `grid`, which reads from the top left where these bits end."""
    marks = "##".join(rows)[::-1]
    board = sum(1 << bit for bit, mark in enumerate(marks) if mark == ".")
    return Isolation(board, ply, tuple(marks.find(m) if m in marks else None for m in "XO"))


def move_for(state: Isolation, action: int) -> int:
    """Plycourt's move for one of the state's actions."""
    row, from_right = divmod((state.locs[state.player()] or 0) + action, _STRIDE)
    return row * _WIDTH + _WIDTH - 1 - from_right
