"""Telling from its source which interface a bot was written for, and which games that suits."""

import ast
import re
from pathlib import Path

from plycourt_agents.adapters.sources import Function, definitions, parameters, parse
from plycourt_protocol.errors import InputError
from plycourt_protocol.games.interface import Game

PLYCOURT = "plycourt"
KAGGLE = "kaggle"
UDACITY = "udacity"
INTERFACES = (PLYCOURT, KAGGLE, UDACITY)

HOME_GAMES = {KAGGLE: "connect4", UDACITY: "isolation,size=7,piece=knight"}
_DESCRIPTIONS = {KAGGLE: "a Kaggle ConnectX submission", UDACITY: "a Udacity Isolation agent"}

_AGENT_NAME = re.compile(r"(?i)act|agent(_\w*|\d*)|\w*_agent")
_OBSERVATION = re.compile(r"(?i)_?obs(ervation)?(_\w*)?")
_KAGGLE_FIELDS = ("board", "mark", "columns", "inarow")


def interface_of(path: Path) -> str | None:
    """None for a file that is no bot at all, or cannot be parsed."""
    if (tree := parse(path)) is None:
        return None
    defined = dict(definitions(tree))
    own = parameters(defined.get("choose_move"))
    if own[:1] == ["game"] or own[-1:] == ["limits"]:
        return PLYCOURT
    # Other platforms' agents may well have a helper called choose_move.
    if any(map(_is_udacity_player, defined.values())):
        return UDACITY
    if any(map(_takes_an_observation, defined.values())):
        return KAGGLE
    if "choose_move" in defined:
        return PLYCOURT
    return KAGGLE if any(_is_called_an_agent(*item) for item in defined.items()) else None


def is_evaluator(path: Path) -> bool:
    tree = parse(path)
    return tree is not None and "evaluate" in dict(definitions(tree)) and not interface_of(path)


def check_game(path: Path, interface: str, game: Game) -> None:
    home = HOME_GAMES.get(interface, game.name)
    if home.partition(",")[0] != game.name:
        raise InputError(
            f"{path.name} is {_DESCRIPTIONS[interface]}, so it cannot play {game.name}; "
            f"use --game {home}"
        )


def _is_udacity_player(node: ast.AST) -> bool:
    methods = dict(definitions(node)) if isinstance(node, ast.ClassDef) else {}
    return "time_left" in parameters(methods.get("get_move"))


def _takes_an_observation(node: ast.AST) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(_takes_an_observation(member) for _, member in definitions(node))
    given = [name for name in parameters(node) if name != "self"]
    return 1 <= len(given) <= 2 and _OBSERVATION.fullmatch(given[0]) is not None


def _is_called_an_agent(name: str, node: ast.AST) -> bool:
    """The weaker signs of a Kaggle agent: its name, or what it reads from its arguments."""
    given = parameters(node)
    if len(given) > 2 or name == "evaluate" or isinstance(node, ast.ClassDef | ast.Constant):
        return False
    if _AGENT_NAME.fullmatch(name):
        return True
    fields = {_field_read(inner, given) for inner in ast.walk(node)}
    return isinstance(node, Function) and not fields.isdisjoint(_KAGGLE_FIELDS)


def _field_read(node: ast.AST, owners: list[str]) -> object:
    match node:
        case ast.Attribute(ast.Name(owner), field) if owner in owners:
            return field
        case ast.Subscript(ast.Name(owner), ast.Constant(key)) if owner in owners:
            return key
    return None
