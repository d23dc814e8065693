"""Evaluators for Kalah. Each is the mover's score minus the opponent's."""

from plycourt_protocol.games.kalah import Kalah, KalahState

STORED = 4
ANOTHER_TURN = 3
THREATENED = 1


def stores(game: Kalah, state: KalahState) -> int:
    """The seeds in the store, which can never be lost."""
    return state.my_store - state.their_store


def hoard(game: Kalah, state: KalahState) -> int:
    """A seed in the store scores 4, and one on the player's own side 1.

    Those on a side go to its store if the other side runs out, and leave its player more moves.
    """
    return STORED * stores(game, state) + game.total(state.mine) - game.total(state.theirs)


def tempo(game: Kalah, state: KalahState) -> int:
    """`hoard`, with 3 for each move that earns another turn, and 1 a seed for the best capture."""
    mine, theirs = state.mine, state.theirs
    return hoard(game, state) + _chances(game, mine, theirs) - _chances(game, theirs, mine)


def _chances(game: Kalah, own: int, other: int) -> int:
    turns = capture = 0
    for pit in range(game.size):
        last = pit + game.held(own, pit)
        turns += last == game.size
        if pit < last < game.size and game.held(own, last) == 0:
            capture = max(capture, game.held(other, game.size - 1 - last))
    return ANOTHER_TURN * turns + THREATENED * capture


EVALUATORS = {"stores": stores, "hoard": hoard, "tempo": tempo}
