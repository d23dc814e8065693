"""The scale on which the solver proves things, for the player to move.

A win scores one more than the plies that were still left when the game ended, so a quicker win
scores more. A loss is the opposite, and a draw 0. Unlike a distance, such a score is the same for
every position along a line, so it passes through the table unchanged.
"""

from typing import Literal, TypeAlias

from plycourt_protocol.games.interface import NOBODY, Game, State

Outcome: TypeAlias = Literal["win", "draw", "loss"]

BEYOND = 64
"""More than any score."""


def plies_left(game: Game, state: State) -> int:
    """Return the longest that the game can still last, given that every move fills a square."""
    return game.cols * game.rows - game.ply(state)


def final_score(game: Game, state: State) -> int:
    """Return the score of a finished game, for the player whose turn it would be."""
    winner = game.winner(state)
    if winner == NOBODY:
        return 0
    return (plies_left(game, state) + 1) * (1 if winner == game.to_move(state) else -1)


def plies_to_end(game: Game, state: State, score: int) -> int:
    """Return how many more plies the game lasts under perfect play, given its score."""
    left = plies_left(game, state)
    return left + 1 - abs(score) if score else left


def outcome_of(score: int) -> Outcome:
    """Return whether a score is a win, a draw or a loss."""
    return "win" if score > 0 else "loss" if score < 0 else "draw"
