"""The game, the algorithms and the evaluators in words, taken from their own docstrings."""

import ast
import inspect
import re
from pathlib import Path

from plycourt.workflows.study.design import PRUNING, Design, Evaluator
from plycourt_agents.evaluators import EVALUATORS
from plycourt_agents.search.algorithms import ALGORITHMS
from plycourt_agents.search.procedures import deep_enough, move_gen, static
from plycourt_protocol.games import GAMES
from plycourt_protocol.games.interface import Game
from plycourt_protocol.options import split_options
from plycourt_protocol.text import listed
from plycourt_server.reports.document import Point

UNDESCRIBED = "Its function has no docstring, which is where this description would come from."


def game_title(game: Game) -> str:
    return GAMES[game.name].summary.partition(":")[0]


def describe_game(game: Game) -> str:
    rules = _prose(inspect.getdoc(type(game)))
    text = f"{rules} The board has {game.cols} columns and {game.rows} rows."
    _, given = split_options(game.spec)
    changes = [
        f"{option.name}={given[option.name]} ({option.help})"
        for option in GAMES[game.name].options
        if option.name in given
    ]
    return f"{text} Here the usual game is changed by {listed(changes)}." if changes else text


def describe_algorithms() -> list[Point]:
    return [Point(f"{name}:", _prose(inspect.getdoc(ALGORITHMS[name]))) for name in PRUNING]


def describe_procedures() -> list[str]:
    return [_prose(inspect.getdoc(procedure)) for procedure in (move_gen, static, deep_enough)]


def describe_evaluators(design: Design) -> list[Point]:
    return [Point(f"{e.name}:", _prose(_docstring(e, design.game))) for e in design.evaluators]


def _docstring(evaluator: Evaluator, game: Game) -> str | None:
    if evaluator.file is None:
        return inspect.getdoc(EVALUATORS[game.name][evaluator.name])
    return _docstring_in(evaluator.file)


def _docstring_in(file: Path) -> str | None:
    """That of `evaluate`, or else the file's. The file is read, never run."""
    try:
        module = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):  # it was edited during the study
        return None
    functions = [n for n in module.body if isinstance(n, ast.FunctionDef) and n.name == "evaluate"]
    return (ast.get_docstring(functions[-1]) if functions else None) or ast.get_docstring(module)


def _prose(docstring: str | None) -> str:
    return " ".join(re.sub("`([^`]*)`", r"“\1”", docstring or UNDESCRIBED).split())
