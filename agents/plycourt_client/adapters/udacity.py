"""Playing a `game_agent.py` from Udacity's Isolation project, unchanged."""

import inspect
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from plycourt_client.adapters import udacity_board
from plycourt_client.adapters.answers import no_move
from plycourt_client.adapters.udacity_board import Board, square_at, takes_moves
from plycourt_client.adapters.user_files import UserFile, import_file
from plycourt_client.player import Budget, Choice
from plycourt_protocol.common.errors import InputError, unknown
from plycourt_protocol.games.interface import Game, State, X
from plycourt_protocol.games.isolation import Isolation

COURSE_SECONDS = 0.15  # its agents deepen until time runs out, so they always need a limit
DEFAULT_PLAYERS = ("AlphaBetaPlayer", "CustomPlayer", "MinimaxPlayer")
AT_THE_KEYBOARD = "HumanPlayer"
STAND_INS = {"isolation": udacity_board, "isolation.isolation": udacity_board}


class Opponent:
    """The other player, of whom an agent learns nothing."""


class Udacity:
    """The `Adapter` for a class with a `get_move` method."""

    notes = ()

    def __init__(self, file: UserFile, game: Game, player: str | None) -> None:
        assert isinstance(game, Isolation)
        self._game = game
        self._class = player_class(import_file(file, STAND_INS), "get_move", player)
        # The course's own tournament passes this, to a class that does plain minimax otherwise.
        has_methods = "method" in inspect.signature(self._class).parameters
        self._settings = {"method": "alphabeta"} if has_methods else {}
        self._takes_moves = takes_moves(self._class)
        self._opponent = Opponent()
        self.new_game()

    def new_game(self) -> None:
        """Make a new instance of the player's class."""
        self._player = self._class(**self._settings)

    def choose(self, state: State, budget: Budget) -> Choice:
        """Call `get_move` with the course's kind of board, and read the square that it returns."""
        if budget.seconds is None:
            budget = replace(budget, seconds=min(COURSE_SECONDS, budget.max_wait))
        players = (self._player, self._opponent)
        first, second = players if self._game.to_move(state) == X else reversed(players)
        board = Board.showing(self._game, state, first, second)
        moves = [board.get_legal_moves()] if self._takes_moves else []
        location = self._player.get_move(board, *moves, lambda: 1000 * budget.time_left())
        if (square := square_at(self._game, location)) is None:
            raise no_move("get_move", location, "a (row, column) on the board")
        return Choice(square)


def player_class(module: ModuleType, method: str, wanted: str | None) -> Any:
    """Choose the class to play among those that have `method`, or raise `InputError`.

    It is the one named `wanted`, if that is given. Otherwise the file's own classes come before
    those that it imports, which are the course's samples.
    """
    file = Path(module.__file__ or "").name
    classes = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and hasattr(value, method) and name != AT_THE_KEYBOARD
    }
    if wanted is not None and wanted not in classes:
        raise unknown(f"player class in {file},", wanted, classes)
    if not classes:
        raise InputError(f"{file} has no class with the method {method}, other than for a person")
    own = [name for name in classes if classes[name].__module__ == module.__name__] or [*classes]
    usual = [name for name in DEFAULT_PLAYERS if name in own]
    return classes[wanted or (usual[0] if usual else own[-1])]
