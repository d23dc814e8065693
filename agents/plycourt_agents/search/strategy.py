"""A strategy: the parts of a search that its author devises, as opposed to the algorithm."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from plycourt_protocol.games.interface import Game, State

Evaluate: TypeAlias = Callable[[Any, Any], float]
"""`evaluate(game, state)`: how good an unfinished position is for the player to move."""

Estimate: TypeAlias = Callable[[Any, Any, int], float]
"""The same, but also told which player is searching."""

ListMoves: TypeAlias = Callable[[Any, Any], Sequence[int]]
IsDeep: TypeAlias = Callable[[Any, Any, int, int], bool]


def every_move(game: Game, state: State) -> Sequence[int]:
    return game.legal_moves(state)


def at_the_limit(game: Game, state: State, depth: int, limit: int) -> bool:
    return depth >= limit


class Strategy(NamedTuple):
    estimate: Estimate
    list_moves: ListMoves = every_move
    is_deep: IsDeep = at_the_limit
    may_omit: bool = False
    """Whether `list_moves` may leave legal moves out."""


def for_the_mover(evaluate: Evaluate) -> Estimate:
    """For an evaluator that scores the player to move, whoever is searching."""

    def estimate(game: Game, state: State, searcher: int) -> float:
        return evaluate(game, state)

    return estimate


def for_the_searcher(evaluate: Estimate) -> Estimate:
    """For EVAL(s, p), which scores the player who is searching, whoever is to move."""

    def estimate(game: Game, state: State, searcher: int) -> float:
        value = evaluate(game, state, searcher)
        return value if game.to_move(state) == searcher else -value

    return estimate
