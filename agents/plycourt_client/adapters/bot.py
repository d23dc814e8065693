"""A user's Python file as a player, whichever interface it has.

This and all that it imports need only Python itself, from 3.10 on, since a bot may bring its own.
"""

import os
import random
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from plycourt_client.adapters.agent_files import files_of, hidden_neighbours
from plycourt_client.adapters.choose_move import ChooseMove
from plycourt_client.adapters.interfaces import (
    INTERFACES,
    KAGGLE,
    PLYCOURT,
    UDACITY,
    check_game,
    interface_of,
    uses_the_queue,
)
from plycourt_client.adapters.sources import imported_modules, parse
from plycourt_client.adapters.user_files import UserFile
from plycourt_client.player import Budget, Choice
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.options import Option, one_of, read_options
from plycourt_protocol.games.interface import Game, State

LOADING_SEED = 0  # so that a table of random keys is the same in every process


def _find_python(text: str) -> str:
    """An interpreter's path or name, or its environment's folder. Links are not followed."""
    import shutil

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


def read_launched(description: Mapping[str, Any]) -> tuple[UserFile, dict[str, Any]]:
    """The file and the options of the bot that a referee has launched in the working folder."""
    folder = Path.cwd()
    file = UserFile(folder / description["file"], folder, description["parameters"])
    return file, read_options(description["file"], description["options"], BOT_OPTIONS)


def check_bot(path: Path, game: Game, options: Mapping[str, Any]) -> str:
    """Its interface. Raises `InputError` if that suits neither the game nor the options."""
    interface: str = options["interface"] or interface_of(path) or PLYCOURT
    check_game(path, interface, game)
    if options["player"] and interface != UDACITY:
        raise InputError(f"player= is for Udacity agents, and {path.name} is not one")
    return interface


class BotPlayer:
    """Owns a loaded file and its random numbers, which is what makes a bot's games repeat."""

    def __init__(self, main: UserFile, game: Game, options: Mapping[str, Any]) -> None:
        interface = check_bot(path := main.path, game, options)
        self.notes = [
            f"{file.name} beside it is not imported, as an installed module has its name; rename it"
            for file in hidden_neighbours(path)
            if interface_of(file) is None  # or else it is somebody's bot
        ]
        if interface == UDACITY and "piece=knight" not in game.spec:
            self.notes.append("Udacity agents were written for piece=knight, but here queens move")
        sources = (file for file in files_of(path) if file.suffix.lower() == ".py")
        if any("numpy" in imported_modules(parse(file)) for file in sources):
            with suppress(ImportError):  # imported in a function, it would be unseeded and timed
                import_module("numpy")
        _seed_everything(LOADING_SEED)
        self._adapter = _adapter_for(interface, main, game, options["player"])
        self.notes += self._adapter.notes

    def new_game(self, seed: int) -> None:
        _seed_everything(LOADING_SEED)
        self._adapter.new_game()
        _seed_everything(seed)

    def choose(self, state: State, budget: Budget) -> Choice:
        return self._adapter.choose(state, budget)


class Adapter(Protocol):
    @property
    def notes(self) -> Sequence[str]: ...
    def new_game(self) -> None: ...
    def choose(self, state: State, budget: Budget) -> Choice: ...


def _adapter_for(interface: str, main: UserFile, game: Game, player: str | None) -> Adapter:
    """Each is imported only by the bots that need it."""
    if interface == KAGGLE:
        from plycourt_client.adapters.kaggle import Kaggle

        return Kaggle(main, game)
    if interface == UDACITY:
        from plycourt_client.adapters.udacity import Udacity
        from plycourt_client.adapters.udacity_queue import UdacityQueue

        return (UdacityQueue if uses_the_queue(main.path) else Udacity)(main, game, player)
    return ChooseMove(main, game)


def _seed_everything(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
