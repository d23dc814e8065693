"""3x3 games solved on the naive rules, which share no code with the real ones or the searches."""

from copy import copy
from functools import cache
from typing import NamedTuple

from naive_games import naive

WIN = 100


class Solved(NamedTuple):
    moves: list[str]
    """One way to reach the position."""
    scores: dict[str, int]
    """Of each move, for the mover: WIN - n wins in n plies, n - WIN loses in n, and 0 draws."""


@cache
def solve(game):
    """Every unfinished position, by its board and the player to move."""
    solved = {}

    def best_score(position, moves):
        if not (names := position.moves()):
            return -WIN if position.winner() else 0
        key = (*position.grid(), position.mover)
        if key not in solved:
            scores = {}
            for name in names:
                after = copy(position)
                after.board = dict(position.board)
                after.play(name)
                score = -best_score(after, [*moves, name])
                scores[name] = score - (score > 0) + (score < 0)
            solved[key] = Solved(moves, scores)
        return max(solved[key].scores.values())

    best_score(naive(game), [])
    return solved


def in_words(score):
    return f"{'wins' if score > 0 else 'loses'} in {WIN - abs(score)}" if score else "draws"
