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
from plycourt_protocol.games.interface import Game, State, pits_of

MAX_EXTRA_PLIES = 24  # past the limit; a line that is longer still is taken never to stop


class Procedures(NamedTuple):
    """The functions that a strategy file defines, with no checks on what they return."""

    file: str
    evaluate: Estimate
    scores_the_searcher: bool
    move_gen: ListMoves | None
    deep_enough: IsDeep | None
    notes: Sequence[str]
    names: Mapping[str, str]
    """The file's own name for each function, such as MoveGen for move_gen."""

    def call_of(self, role: str) -> str:
        """Show how the search calls one of the functions: `MoveGen(game, state)`."""
        parameters = PARAMETER_LISTS[role][-1 if self.scores_the_searcher else 0]
        return f"{self.names[role]}({', '.join(parameters)})"

    def as_strategy(self, estimate: Estimate, list_moves: ListMoves, is_deep: IsDeep) -> Strategy:
        """Make a strategy from wrappers of the functions, with defaults for those not defined."""
        return Strategy(
            for_the_searcher(estimate) if self.scores_the_searcher else estimate,
            list_moves if self.move_gen else every_move,
            is_deep if self.deep_enough else at_the_limit,
            may_omit=self.move_gen is not None,
        )


def procedures_in(namespace: Mapping[str, Any], file: str) -> Procedures:
    """Pick the search's functions from the globals of a file that has run. Raises `InputError`."""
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
    """A file's functions, wrapped to raise an `InputError` that shows the position of any fault."""

    own: Procedures
    describe: Callable[[Exception], str]

    def strategy(self) -> Strategy:
        """Return the checked functions in the form that a search takes."""
        return self.own.as_strategy(self.estimate, self.list_moves, self.is_deep)

    def estimate(self, game: Game, state: State, searcher: int) -> float:
        """Call `evaluate`, and clip its value so that even infinity is no proven win."""
        value = self.call("evaluate", self.own.evaluate, game, state, searcher)
        if not is_number(value):
            rule = "it must return a number for every unfinished position"
            raise self.failure("evaluate", f"returned {reprlib.repr(value)}", game, state, rule)
        return float(max(-STRONGEST_ESTIMATE, min(value, STRONGEST_ESTIMATE)))

    def list_moves(self, game: Game, state: State) -> Sequence[int]:
        """Call `move_gen`, which must return one or more legal moves, none twice."""
        moves = self.call("move_gen", self.listed, game, state)
        legal = game.legal_moves(state)
        are_moves = isinstance(moves, list) and all(isinstance(m, int | Integral) for m in moves)
        if are_moves and 0 < len(moves) == len(set(moves).intersection(legal)):
            return [move if isinstance(move, int) else int(move) for move in moves]
        rule = f"it must return one or more of game.legal_moves(state), {legal}, and none twice"
        raise self.failure("move_gen", f"returned {repr(moves)[:80]}", game, state, rule)

    def is_deep(self, game: Game, state: State, depth: int, limit: int) -> bool:
        """Call `deep_enough`, which must stop every line not far past the limit."""
        if self.call("deep_enough", self.own.deep_enough, game, state, depth, limit):
            return True
        if depth >= limit + MAX_EXTRA_PLIES:
            what = f"still goes on at depth {depth}, with a limit of {limit},"
            rule = f"it must return True within {MAX_EXTRA_PLIES} plies of the limit"
            raise self.failure("deep_enough", what, game, state, rule)
        return False

    def listed(self, game: Game, state: State) -> Any:
        """Call `move_gen`, and run it to its end if it is a generator."""
        moves = self.own.move_gen(game, state) if self.own.move_gen else None
        return list(moves) if isinstance(moves, Iterable) else moves

    def call(self, role: str, function: Any, game: Game, state: State, *rest: int) -> Any:
        """Call one of the file's functions, turning any exception into an `InputError`."""
        try:
            return function(game, state, *rest)
        except Exception as error:
            what = f"raised {self.describe(error)}"
            rule = f"{self.own.call_of(role)} must work in every unfinished position"
            raise self.failure(role, what, game, state, rule) from error

    def failure(self, role: str, what: str, game: Game, state: State, rule: str) -> InputError:
        """Make the error that says what a function did, where, and which rule that breaks."""
        board = f"the board {'/'.join(game.grid(state))} (top row first)"
        if not game.cols:
            board = f"the position {pits_of(game, state) or state!r:.200}"
        return InputError(f"{self.own.names[role]} in {self.own.file} {what} for {board}; {rule}")
