"""A strategy: the parts of a search that its author devises, as opposed to the algorithm."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from plycourt_protocol.games.interface import Game, State

Evaluate: TypeAlias = Callable[[Any, Any], float]
"""`evaluate(game, state)`: how good an unfinished position is for the player to move."""

Estimate: TypeAlias = Callable[[Any, Any, int], float]
"""Like `Evaluate`, but with a third argument: the player who is searching."""

ListMoves: TypeAlias = Callable[[Any, Any], Sequence[int]]
IsDeep: TypeAlias = Callable[[Any, Any, int, int], bool]


def every_move(game: Game, state: State) -> Sequence[int]:
    """The default MOVE-GEN lists every legal move, in the game's own order."""
    return game.legal_moves(state)


def at_the_limit(game: Game, state: State, depth: int, limit: int) -> bool:
    """The default DEEP-ENOUGH stops a line when it reaches the depth limit."""
    return depth >= limit


class Strategy(NamedTuple):
    """How a search scores a position, which moves it tries, and when it stops a line."""

    estimate: Estimate
    list_moves: ListMoves = every_move
    is_deep: IsDeep = at_the_limit
    may_omit: bool = False
    """Whether `list_moves` may leave legal moves out."""


def for_the_mover(evaluate: Evaluate) -> Estimate:
    """Make an `Estimate` of an evaluator that scores the player to move, whoever is searching."""

    def estimate(game: Game, state: State, searcher: int) -> float:
        return evaluate(game, state)

    return estimate


def for_the_searcher(evaluate: Estimate) -> Estimate:
    """Make an `Estimate` of EVAL(s, p), which scores the searching player, whoever is to move."""

    def estimate(game: Game, state: State, searcher: int) -> float:
        value = evaluate(game, state, searcher)
        return value if game.to_move(state) == searcher else -value

    return estimate
