"""A strategy file's own functions, and the checks on what they return."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

from plycourt_agents.evaluators.finding import PARAMETER_LISTS, accepts, find_functions
from plycourt_agents.search.scores import STRONGEST_ESTIMATE
from plycourt_agents.search.strategy import (
    Estimate,
    IsDeep,
    ListMoves,
    Strategy,
    at_the_limit,
    every_move,
    for_the_mover,
    for_the_searcher,
)
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games.interface import Game, State

MAX_EXTRA_PLIES = 24  # past the limit; a line that is longer still is taken never to stop


class Procedures(NamedTuple):
    """What a strategy file defines, unchecked."""

    file: str
    evaluate: Estimate
    scores_the_searcher: bool
    move_gen: ListMoves | None
    deep_enough: IsDeep | None
    notes: Sequence[str]
    names: Mapping[str, str]
    """What the file calls each of them, such as MoveGen for move_gen."""

    def call_of(self, role: str) -> str:
        """How the search calls one of them: `MoveGen(game, state)`."""
        parameters = PARAMETER_LISTS[role][-1 if self.scores_the_searcher else 0]
        return f"{self.names[role]}({', '.join(parameters)})"

    def as_strategy(self, estimate: Estimate, list_moves: ListMoves, is_deep: IsDeep) -> Strategy:
        """With these in place of the file's own, which they call."""
        return Strategy(
            for_the_searcher(estimate) if self.scores_the_searcher else estimate,
            list_moves if self.move_gen else every_move,
            is_deep if self.deep_enough else at_the_limit,
            may_omit=self.move_gen is not None,
        )


def procedures_in(namespace: Mapping[str, Any], file: str) -> Procedures:
    """The functions for a search among all that running a file has defined. Raises `InputError`."""
    names, notes = find_functions(namespace, file)
    functions = {role: namespace[name] for role, name in names.items()}
    evaluate = functions["evaluate"]
    scores_the_searcher = not accepts(evaluate, 2)
    return Procedures(
        file,
        evaluate if scores_the_searcher else for_the_mover(evaluate),
        scores_the_searcher,
        functions.get("move_gen"),
        functions.get("deep_enough"),
        notes,
        names,
    )


def is_number(value: object) -> bool:
    """Whether an evaluator may return this: any real number but NaN, or a truth value."""
    if isinstance(value, float | int | Real):
        return value == value
    # numpy's bool is no `Real`. It is known by its name, as numpy may not be installed.
    return type(value).__module__ == "numpy" and type(value).__name__ in ("bool", "bool_")


class CheckedStrategy(NamedTuple):
    """A file's functions, each of which names the position when it goes wrong."""

    own: Procedures
    describe: Callable[[Exception], str]

    def strategy(self) -> Strategy:
        return self.own.as_strategy(self.estimate, self.list_moves, self.is_deep)

    def estimate(self, game: Game, state: State, searcher: int) -> float:
        """Within the scale, where infinity is the strongest estimate but not a proven win."""
        value = self.call("evaluate", self.own.evaluate, game, state, searcher)
        if not is_number(value):
            rule = "it must return a number for every unfinished position"
            raise self.failure("evaluate", f"returned {reprlib.repr(value)}", game, state, rule)
        return float(max(-STRONGEST_ESTIMATE, min(value, STRONGEST_ESTIMATE)))

    def list_moves(self, game: Game, state: State) -> Sequence[int]:
        moves, legal = self.call("move_gen", self.listed, game, state), game.legal_moves(state)
        are_moves = isinstance(moves, list) and all(isinstance(m, int | Integral) for m in moves)
        if are_moves and 0 < len(moves) == len(set(moves).intersection(legal)):
            return [move if isinstance(move, int) else int(move) for move in moves]
        rule = f"it must return one or more of game.legal_moves(state), {legal}, and none twice"
        raise self.failure("move_gen", f"returned {repr(moves)[:80]}", game, state, rule)

    def is_deep(self, game: Game, state: State, depth: int, limit: int) -> bool:
        if self.call("deep_enough", self.own.deep_enough, game, state, depth, limit):
            return True
        if depth >= limit + MAX_EXTRA_PLIES:
            what = f"still goes on at depth {depth}, with a limit of {limit},"
            rule = f"it must return True within {MAX_EXTRA_PLIES} plies of the limit"
            raise self.failure("deep_enough", what, game, state, rule)
        return False

    def listed(self, game: Game, state: State) -> Any:
        moves = self.own.move_gen and self.own.move_gen(game, state)
        return list(moves) if isinstance(moves, Iterable) else moves

    def call(self, role: str, function: Any, game: Game, state: State, *rest: int) -> Any:
        try:
            return function(game, state, *rest)
        except Exception as error:
            what = f"raised {self.describe(error)}"
            rule = f"{self.own.call_of(role)} must work in every unfinished position"
            raise self.failure(role, what, game, state, rule) from error

    def failure(self, role: str, what: str, game: Game, state: State, rule: str) -> InputError:
        board = f"the board {'/'.join(game.grid(state))} (top row first)"
        if not game.cols:
            board = f"the position {game.pits(state) if hasattr(game, 'pits') else state!r:.200}"
        return InputError(f"{self.own.names[role]} in {self.own.file} {what} for {board}; {rule}")
