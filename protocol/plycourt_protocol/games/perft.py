"""Perft: counting move sequences, the usual check that a game's rules are right."""

from collections import Counter
from collections.abc import Iterator

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games.interface import Game, State

MAX_PERFT_POSITIONS = 2_000_000  # about 500 MB


def perft(game: Game, state: State, depth: int) -> Iterator[int]:
    """How many move sequences there are of each length from 1 to `depth`.

    A finished game is not extended. Sequences that reach one position are followed together.
    """
    routes = Counter({state: 1})
    for length in range(1, depth + 1):
        yield sum(count * len(game.legal_moves(position)) for position, count in routes.items())
        if length < depth:
            routes = _one_ply_on(game, routes, length)


def _one_ply_on(game: Game, routes: Counter[State], length: int) -> Counter[State]:
    following: Counter[State] = Counter()
    for position, count in routes.items():
        for move in game.legal_moves(position):
            following[game.unchecked_result(position, move)] += count
        if len(following) > MAX_PERFT_POSITIONS:
            raise InputError(
                f"there are over {MAX_PERFT_POSITIONS:,} positions after {length} plies, "
                f"too many to hold; use a depth of {length} or less"
            )
    return following
