"""A strategy file in compiled code, which must give just what the interpreter would.

Compiled code can neither describe a position nor hold a very large int. So whatever goes wrong
there only raises `Doubt`, and the interpreter then finds the error, or the right answer.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose, nan
from random import Random
from typing import Any

from plycourt_agents.evaluators.user import MOST_EXTRA_PLIES, Procedures
from plycourt_agents.native import CannotCompile, compile_function
from plycourt_agents.player import Budget, Choice
from plycourt_agents.search.scores import STRONGEST_ESTIMATE
from plycourt_agents.search.strategy import Estimate, IsDeep, ListMoves, Strategy
from plycourt_protocol.games.interface import Game, State, X
from plycourt_protocol.search_report import SearchReport

SAMPLE_GAMES = 3
SAMPLE_LIMIT = 2

ESTIMATE, LIST_MOVES, IS_DEEP = range(3)  # their places in a `Strategy`

_TOO_LARGE = (
    "an int goes beyond 63 bits, or is raised to a negative power; use floats, like 10.0**n"
)

_agreed: set[str] = set()


class Doubt(Exception):
    """Its arguments are a function's place in the `Strategy`, and its own after the game."""


def compilable_strategy(
    own: Procedures, checked: Strategy, game: Game, is_varied: bool = False
) -> Strategy:
    """Raises `CannotCompile` unless it compiles, and agrees with `checked` on a few games.

    A file that `is_varied` is loaded for every game, and tried only until it has agreed once.
    """
    strategy = own.as_strategy(_estimate(own), _list_moves(own), _is_deep(own))
    if is_varied and own.file in _agreed:
        return strategy
    questions = list(_sample_questions(game))
    expected = [_answers(*checked[:3], game, *question) for question in questions]
    compiled = compile_function(_answers, *strategy[:3], game, *questions[0])
    for question, (value, *others) in zip(questions, expected, strict=True):
        try:
            found, *found_others = compiled(*strategy[:3], game, *question)
        except Doubt:
            raise CannotCompile(f"in {own.file}, {_TOO_LARGE}") from None
        if not isclose(found, value, abs_tol=1e-9) or found_others != others:
            raise CannotCompile(
                f"{own.file} gives other answers when compiled, as numpy's small ints and "
                "float32 do; use int64 and float64"
            )
    _agreed.add(own.file)
    return strategy


@dataclass
class WithFallback:
    """A compiled player, with its interpreted twin for the moves on which it is in doubt."""

    compiled: Any
    interpreted: Any
    checked: Strategy
    game: Game
    has_warned: bool = False

    @property
    def notes(self) -> Sequence[str]:
        return tuple(self.interpreted.notes)

    def new_game(self, seed: int) -> None:
        self.compiled.new_game(seed)  # the twins share what they remember

    def choose(self, state: State, budget: Budget) -> Choice:
        try:
            choice: Choice = self.compiled.choose(state, budget)
        except Doubt as doubt:
            choice = self._after(doubt).choose(state, budget)
        return choice

    def rate(self, state: State, move: int, depth: int) -> SearchReport:
        try:
            report: SearchReport = self.compiled.rate(state, move, depth)
        except Doubt as doubt:
            report = self._after(doubt).rate(state, move, depth)
        return report

    def _after(self, doubt: Doubt) -> Any:
        """An error is raised at once, as the interpreter may be long in reaching that position."""
        place, *arguments = doubt.args
        self.checked[:3][place](self.game, *arguments)
        if not self.has_warned:
            self.has_warned = True
            print(f"Some moves are searched interpreted, since {_TOO_LARGE}", file=sys.stderr)
        return self.interpreted


# numba cannot raise a position from within `except`, so these three raise after it.


def _estimate(own: Procedures) -> Estimate:
    evaluate = own.evaluate

    def estimate(game: Game, state: State, searcher: int) -> float:
        try:
            value = evaluate(game, state, searcher) * 1.0
        except Exception:
            value = nan
        if value != value:
            raise Doubt(ESTIMATE, state, searcher)
        return float(max(-STRONGEST_ESTIMATE, min(value, STRONGEST_ESTIMATE)))

    return estimate


def _list_moves(own: Procedures) -> ListMoves:
    move_gen: Any = own.move_gen

    def list_moves(game: Game, state: State) -> Sequence[int]:
        try:
            moves = [move | 0 for move in move_gen(game, state)]  # any int, but no float
        except Exception:
            moves = [-1]
        legal, seen = game.legal_moves(state), 0
        for move in moves:
            if move in legal:
                seen |= 1 << (move & 63)  # Othello's 65th move, the pass, is only ever alone
        if seen == 0 or seen.bit_count() != len(moves):
            raise Doubt(LIST_MOVES, state)
        return moves

    return list_moves


def _is_deep(own: Procedures) -> IsDeep:
    deep_enough: Any = own.deep_enough

    def is_deep(game: Game, state: State, depth: int, limit: int) -> bool:
        try:
            stops = bool(deep_enough(game, state, depth, limit))
            failed = not stops and depth >= limit + MOST_EXTRA_PLIES
        except Exception:
            stops = failed = True
        if failed:
            raise Doubt(IS_DEEP, state, depth, limit)
        return stops

    return is_deep


def _answers(
    estimate: Estimate, list_moves: ListMoves, is_deep: IsDeep, game: Game, state: State, depth: int
) -> tuple[float, list[int], bool]:
    stops = is_deep(game, state, depth, SAMPLE_LIMIT)
    return estimate(game, state, X), list(list_moves(game, state)), stops


def _sample_questions(game: Game) -> Iterator[tuple[State, int]]:
    """The unfinished positions of a few random games, each at a depth near the limit."""
    chance = Random(0)
    for _ in range(SAMPLE_GAMES):
        state = game.initial()
        while not game.is_over(state := game.result(state, chance.choice(game.legal_moves(state)))):
            yield state, 1 + game.ply(state) % (SAMPLE_LIMIT + 1)
