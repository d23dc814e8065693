"""A user's evaluator file, and the checks on what it returns."""

import reprlib
from collections.abc import Iterator
from math import isclose, nan
from numbers import Real
from pathlib import Path
from random import Random

from plycourt_agents.adapters.user_files import describe_failure, import_file, required_function
from plycourt_agents.native import CannotCompile, compile_function, stands_in_for
from plycourt_agents.search.bookkeeping import Evaluate
from plycourt_agents.search.scores import STRONGEST_ESTIMATE
from plycourt_protocol.errors import InputError
from plycourt_protocol.games.interface import Game, State

SAMPLE_GAMES = 3

_FAILED = "evaluate raised an error or returned None; add compiled=false to see where"
_NAN = "evaluate returned NaN, not a number; add compiled=false to see for which position"


def load_user_evaluator(path: Path) -> Evaluate:
    """The file's `evaluate`, with every value checked and held within the scale."""
    users_own = required_function(import_file(path), "evaluate", ("game", "state"))
    file = str(path)

    def evaluate(game: Game, state: State) -> float:
        return checked_estimate(users_own, file, game, state)

    return evaluate


def checked_estimate(evaluate: Evaluate, file: str, game: Game, state: State) -> float:
    """The value within the scale, where infinity is the strongest estimate but not a proven win."""
    try:
        value = evaluate(game, state)
    except Exception as error:
        raise _failure(
            f"raised {describe_failure(error, Path(file))}", file, game, state
        ) from error
    if not is_number(value):
        raise _failure(f"returned {reprlib.repr(value)}", file, game, state)
    return float(max(-STRONGEST_ESTIMATE, min(value, STRONGEST_ESTIMATE)))


@stands_in_for(checked_estimate)
def _compiled_estimate(evaluate: Evaluate, file: str, game: Game, state: State) -> float:
    """Compiled code cannot describe a position, so it says less."""
    try:
        value = evaluate(game, state) * 1.0
    except Exception:
        raise InputError(_FAILED)  # noqa: B904 - numba has no `from`
    if value != value:
        raise InputError(_NAN)
    return float(max(-STRONGEST_ESTIMATE, min(value, STRONGEST_ESTIMATE)))


def is_number(value: object) -> bool:
    """Whether `value` is a real number or an infinity: not NaN, None or text."""
    return isinstance(value, Real) and value == value


def require_compilable(evaluate: Evaluate, game: Game) -> None:
    """Raise `CannotCompile` unless a user's evaluator compiles, and gives the same values then."""
    expected = {state: evaluate(game, state) for state in _sample_positions(game)}
    compiled = compile_function(evaluate, game, game.initial())
    for state, value in expected.items():
        try:
            found = compiled(game, state)
        except InputError:
            found = nan
        if not isclose(found, value, abs_tol=1e-9):
            raise CannotCompile(
                f"its evaluator gave {value:g} interpreted but {found:g} compiled, "
                "as random numbers and ints beyond 63 bits do"
            )


def _sample_positions(game: Game) -> Iterator[State]:
    """The unfinished positions of a few random games, from ply 1 as a search would meet them."""
    chance = Random(0)
    for _ in range(SAMPLE_GAMES):
        state = game.initial()
        while not game.is_over(state := game.result(state, chance.choice(game.legal_moves(state)))):
            yield state


def _failure(what: str, file: str, game: Game, state: State) -> InputError:
    return InputError(
        f"evaluate in {Path(file).name} {what} for the board {'/'.join(game.grid(state))} "
        "(top row first); it must return a number for every unfinished position"
    )
