"""The evaluators of every game: functions that say how good a position is for its mover."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from plycourt_agents.evaluators import kalah, othello
from plycourt_agents.evaluators.built_in import names_with
from plycourt_agents.evaluators.connect_four import cells, threats, windows
from plycourt_agents.evaluators.external import evaluators_for, in_its_own_terms
from plycourt_agents.evaluators.isolation import difference, mobility, territory
from plycourt_agents.evaluators.tictactoe import lines
from plycourt_agents.evaluators.user import CheckedStrategy, Procedures, procedures_in
from plycourt_agents.native import keep_variable
from plycourt_agents.search.strategy import Evaluate, Strategy, for_the_mover
from plycourt_client.adapters.parameters import NO_SETTINGS, Settings, affected_by
from plycourt_client.adapters.sources import parse
from plycourt_client.adapters.user_files import UserFile, describe_failure, import_file
from plycourt_protocol.games.external.game import ExternalGame
from plycourt_protocol.games.interface import Game

EVALUATORS: dict[str, dict[str, Evaluate]] = {
    "connect4": {"cells": cells, "windows": windows, "threats": threats},
    "isolation": {"mobility": mobility, "difference": difference, "territory": territory},
    "tictactoe": {"lines": lines},
    "othello": {"discs": othello.discs, "weights": othello.weights, "mobility": othello.mobility},
    "kalah": {"stores": kalah.stores, "hoard": kalah.hoard, "tempo": kalah.tempo},
}

_DEFAULTS = {"isolation": "difference"}  # otherwise the last


def evaluators_of(game: Game) -> dict[str, Evaluate]:
    return evaluators_for(game) if isinstance(game, ExternalGame) else EVALUATORS[game.name]


def default_evaluator(game: Game) -> str:
    return _DEFAULTS.get(game.name) or [*evaluators_of(game)][-1]


def load_strategy(
    evaluator: str | Path | None,
    game: Game,
    settings: Settings = NO_SETTINGS,
    varied: Collection[str] = (),
) -> tuple[Strategy, Procedures | None]:
    """For an `AgentSpec`'s evaluator; with the unchecked functions, if they are a user's.

    Machine code made from it serves for any values of the settings that are `varied`.
    """
    if isinstance(evaluator, Path):
        names = vars(import_file(UserFile(evaluator, settings=settings)))
        if varied and (tree := parse(evaluator)):
            keep_variable(names, affected_by(tree, varied))
        own = procedures_in(names, evaluator.name)
        own = in_its_own_terms(own) if isinstance(game, ExternalGame) else own
        return CheckedStrategy(own, partial(describe_failure, path=evaluator)).strategy(), own
    evaluate = evaluators_of(game)[evaluator or default_evaluator(game)]
    if settings:
        keep_variable(names := names_with(evaluate, settings), varied)
        evaluate = names[evaluate.__name__]
    return Strategy(for_the_mover(evaluate)), None
