"""A user's Python file as a player, whichever interface it has and whichever Python runs it."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plycourt_agents.adapters.agent_files import files_of, hidden_neighbours
from plycourt_agents.adapters.interfaces import (
    INTERFACES,
    PLYCOURT,
    UDACITY,
    check_game,
    interface_of,
)
from plycourt_agents.adapters.loaded_bot import LoadedBot
from plycourt_agents.adapters.own_python import BotInOwnPython
from plycourt_agents.adapters.sources import imported_modules, parse
from plycourt_agents.player import Budget, Choice, NotAMove
from plycourt_protocol.errors import InputError
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.options import Option, one_of
from plycourt_protocol.search_report import SearchReport, read_search


def _find_python(text: str) -> str:
    """An interpreter's path or name, or its environment's folder. Links are not followed."""
    given = os.path.expanduser(text)  # noqa: PTH111
    inside = (os.path.join(given, *inner) for inner in _PYTHON_IN_A_FOLDER)  # noqa: PTH118
    found = next(filter(None, map(shutil.which, (*inside, given))), None) if text else None
    if found is None:
        raise InputError(f'"{text}" is neither a Python interpreter nor an environment with one')
    if "," in (found := str(Path(found).absolute())):
        raise InputError(f"{found} has a comma in it; move the environment")
    return found


_PYTHON_IN_A_FOLDER = (("bin", "python"), ("Scripts", "python.exe"), ("python.exe",))

BOT_OPTIONS = (
    Option("python", _find_python, None, "the interpreter, or the environment, to run it in"),
    Option("interface", one_of(*INTERFACES), None, "plycourt, kaggle or udacity, if misjudged"),
    Option("player", str, None, "the class to play, in a Udacity agent"),
)


def check_bot(path: Path, game: Game, options: Mapping[str, Any]) -> str:
    """Its interface. Raises `InputError` if that suits neither the game nor the options."""
    interface: str = options["interface"] or interface_of(path) or PLYCOURT
    check_game(path, interface, game)
    if options["player"] and interface != UDACITY:
        raise InputError(f"player= is for Udacity agents, and {path.name} is not one")
    return interface


class BotPlayer:
    def __init__(self, path: Path, game: Game, options: Mapping[str, Any]) -> None:
        interface = check_bot(path, game, options)
        self.notes = [
            f"{file.name} beside it is not imported, as an installed module has its name; rename it"
            for file in hidden_neighbours(path)
            if interface_of(file) is None  # or else it is somebody's bot
        ]
        if interface == UDACITY and "piece=knight" not in game.spec:
            self.notes.append("Udacity agents were written for piece=knight, but here queens move")
        sources = (file for file in files_of(path) if file.suffix.lower() == ".py")
        settings: dict[str, Any] = {
            "path": str(path),
            "interface": interface,
            "player": options["player"],
            "uses_numpy": any("numpy" in imported_modules(parse(file)) for file in sources),
        }
        python = options["python"]
        self._bot = (
            BotInOwnPython(python, game, **settings) if python else LoadedBot(game, **settings)
        )

    def new_game(self, seed: int) -> None:
        self._bot.new_game(seed)

    def choose(self, state: State, budget: Budget) -> Choice:
        move, report = self._bot.answer(state, budget)
        if isinstance(move, str):
            raise NotAMove(move)
        return Choice(move, None if report is None else _read_report(report))


def _read_report(report: dict[str, Any]) -> SearchReport | None:
    """A name that the protocol does not have is one of the bot's own counters."""
    if "nodes" in report:
        report.setdefault("nodes_visited", report.pop("nodes"))
    own = {key: value for key, value in report.items() if key not in SearchReport.__struct_fields__}
    if own:
        listed = report.get("counters")
        report["counters"] = own | (listed if isinstance(listed, dict) else {})
    return read_search(report)
