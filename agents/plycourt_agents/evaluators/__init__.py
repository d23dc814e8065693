"""The evaluators of every game: functions that say how good a position is for its mover."""

from pathlib import Path

from plycourt_agents.evaluators.connect_four import cells, threats, windows
from plycourt_agents.evaluators.isolation import difference, mobility, territory
from plycourt_agents.evaluators.tictactoe import lines
from plycourt_agents.evaluators.user import load_user_evaluator
from plycourt_agents.search.bookkeeping import Evaluate
from plycourt_protocol.games.interface import Game

EVALUATORS: dict[str, dict[str, Evaluate]] = {
    "connect4": {"cells": cells, "windows": windows, "threats": threats},
    "isolation": {"mobility": mobility, "difference": difference, "territory": territory},
    "tictactoe": {"lines": lines},
}

_DEFAULTS = {"connect4": "threats", "isolation": "difference", "tictactoe": "lines"}


def default_evaluator(game: Game) -> str:
    return _DEFAULTS[game.name]


def load_evaluator(evaluator: str | Path | None, game: Game) -> Evaluate:
    """The function for an `AgentSpec`'s evaluator. It returns a number within the scale."""
    if isinstance(evaluator, Path):
        return load_user_evaluator(evaluator)
    return EVALUATORS[game.name][evaluator or default_evaluator(game)]
