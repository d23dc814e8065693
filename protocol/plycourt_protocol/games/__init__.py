"""The rules and notation of every game."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from plycourt_protocol.errors import unknown
from plycourt_protocol.games import connect_four, isolation, tictactoe
from plycourt_protocol.games.interface import Game
from plycourt_protocol.options import Option, read_options, split_options

USUAL_DEPTH = 7
LARGEST_DEFAULT_TREE = 10**6  # leaves without pruning; Connect Four at depth 7 has 823,536


class GameEntry(NamedTuple):
    build: Callable[..., Game]
    """Takes each option as a keyword."""
    options: tuple[Option, ...]
    summary: str


GAMES = {
    "connect4": GameEntry(
        connect_four.connect_four,
        connect_four.CONNECT_FOUR_OPTIONS,
        "Connect Four: drop stones to get four in a line",
    ),
    "isolation": GameEntry(
        isolation.isolation,
        isolation.ISOLATION_OPTIONS,
        "Isolation: squares once stood on are blocked, and who cannot move loses",
    ),
    "tictactoe": GameEntry(tictactoe.tictactoe, (), "Tic-Tac-Toe: three in a line"),
}


@lru_cache(maxsize=64)
def parse_game(spec: str) -> Game:
    """The game for a spec like `isolation,size=7`. Raises `InputError`."""
    typed, given = split_options(spec)
    name = typed.lower()
    if name not in GAMES:
        raise unknown("game", typed, GAMES)
    return GAMES[name].build(**read_options(name, given, GAMES[name].options))


def default_depth(game: Game) -> int:
    """The depth to search when no limit is given: 7, or less where the tree is too wide."""
    state, leaves = game.initial(), 1
    for depth in range(USUAL_DEPTH):
        moves = game.legal_moves(state)
        if not moves:
            break
        leaves *= len(moves)
        if leaves > LARGEST_DEFAULT_TREE:
            return depth
        state = game.result(state, moves[len(moves) // 2])
    return USUAL_DEPTH
