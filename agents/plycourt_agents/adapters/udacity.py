"""A `game_agent.py` from Udacity's Isolation project, unchanged."""

import inspect
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from plycourt_agents.adapters import udacity_board
from plycourt_agents.adapters.answers import no_move
from plycourt_agents.adapters.udacity_board import Board
from plycourt_agents.adapters.user_files import import_file
from plycourt_agents.player import Budget, Choice
from plycourt_protocol.errors import InputError, unknown
from plycourt_protocol.games.interface import Game, State, X
from plycourt_protocol.games.isolation import Isolation

COURSE_SECONDS = 0.15  # its agents deepen until time runs out, so they always need a limit
USUAL_PLAYERS = ("AlphaBetaPlayer", "CustomPlayer", "MinimaxPlayer")
STAND_INS = {"isolation": udacity_board, "isolation.isolation": udacity_board}


class Opponent:
    """The other player, of whom an agent learns nothing."""


class Udacity:
    def __init__(self, path: Path, game: Game, player: str | None) -> None:
        assert isinstance(game, Isolation)
        self._game = game
        self._class = _player_class(import_file(path, STAND_INS), player, path)
        # In the project's first edition, get_move was handed the legal moves too.
        self._takes_moves = "legal_moves" in inspect.signature(self._class.get_move).parameters
        self._opponent = Opponent()
        self.new_game()

    def new_game(self) -> None:
        self._player = self._class()

    def choose(self, state: State, budget: Budget) -> Choice:
        if budget.seconds is None:
            budget = replace(budget, seconds=COURSE_SECONDS)
        players = (self._player, self._opponent)
        first, second = players if self._game.to_move(state) == X else reversed(players)
        board = Board(first, second, self._game.cols, self._game.rows)
        board.game, board.state = self._game, state
        moves = [board.get_legal_moves()] * self._takes_moves
        location = self._player.get_move(board, *moves, lambda: 1000 * budget.time_left())
        if (square := board.square_at(location)) is None:
            raise no_move("get_move", location, "a (row, column) on the board")
        return Choice(square)


def _player_class(module: ModuleType, wanted: str | None, path: Path) -> Any:
    classes = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and hasattr(value, "get_move")
    }
    if wanted is not None and wanted not in classes:
        raise unknown(f"player class in {path.name},", wanted, classes)
    if not classes:
        raise InputError(f"{path.name} has no class with get_move(self, game, time_left)")
    usual = [name for name in USUAL_PLAYERS if name in classes]
    return classes[wanted or (usual[0] if usual else list(classes)[-1])]
