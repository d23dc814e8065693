"""The evaluators of every game: functions that say how good a position is for its mover."""

from functools import partial
from pathlib import Path

from plycourt_agents.adapters.user_files import describe_failure, import_file
from plycourt_agents.evaluators.connect_four import cells, threats, windows
from plycourt_agents.evaluators.isolation import difference, mobility, territory
from plycourt_agents.evaluators.tictactoe import lines
from plycourt_agents.evaluators.user import Checked, Procedures, procedures_in
from plycourt_agents.search.strategy import Evaluate, Strategy, for_the_mover
from plycourt_protocol.games.interface import Game

EVALUATORS: dict[str, dict[str, Evaluate]] = {
    "connect4": {"cells": cells, "windows": windows, "threats": threats},
    "isolation": {"mobility": mobility, "difference": difference, "territory": territory},
    "tictactoe": {"lines": lines},
}

_DEFAULTS = {"connect4": "threats", "isolation": "difference", "tictactoe": "lines"}


def default_evaluator(game: Game) -> str:
    return _DEFAULTS[game.name]


def load_strategy(evaluator: str | Path | None, game: Game) -> tuple[Strategy, Procedures | None]:
    """For an `AgentSpec`'s evaluator; with the unchecked functions, if they are a user's."""
    if isinstance(evaluator, Path):
        own = procedures_in(vars(import_file(evaluator)), evaluator.name)
        return Checked(own, partial(describe_failure, path=evaluator)).strategy(), own
    return Strategy(
        for_the_mover(EVALUATORS[game.name][evaluator or default_evaluator(game)])
    ), None
