"""A user's evaluator file, and the checks on what it returns."""

import reprlib
from numbers import Real
from pathlib import Path
from typing import Any

from plycourt_agents.adapters.user_files import import_file, required_function
from plycourt_agents.search.bookkeeping import Evaluate
from plycourt_agents.search.scores import STRONGEST_ESTIMATE
from plycourt_protocol.errors import InputError
from plycourt_protocol.games.interface import Game, State


def load_user_evaluator(path: Path) -> Evaluate:
    """The file's `evaluate`, with every value checked and held within the scale."""
    users_own = required_function(import_file(path), "evaluate", ("game", "state"))
    name = path.name

    def evaluate(game: Game, state: State) -> float:
        return as_estimate(users_own(game, state), name, game, state)

    return evaluate


def as_estimate(value: Any, name: str, game: Game, state: State) -> float:
    """`value` within the scale, where infinity is the strongest estimate but not a proven win."""
    if not is_number(value):
        board = "/".join(game.grid(state))
        raise InputError(
            f"evaluate in {name} returned {reprlib.repr(value)} for the board {board} (top row "
            "first); it must return a number for every unfinished position"
        )
    return float(max(-STRONGEST_ESTIMATE, min(value, STRONGEST_ESTIMATE)))


def is_number(value: object) -> bool:
    """Whether `value` is a real number or an infinity: not NaN, None or text."""
    return isinstance(value, Real) and value == value
