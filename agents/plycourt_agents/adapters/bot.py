"""A Python file with `choose_move`, as a player."""

import random
import reprlib
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path

from plycourt_agents.adapters.user_files import import_file, required_function
from plycourt_agents.budget import Budget
from plycourt_agents.player import Choice, NotAMove
from plycourt_protocol.games.interface import Game, State


class BotPlayer:
    notes: Sequence[str] = ()

    def __init__(self, path: Path, game: Game) -> None:
        self._game = game
        parameters = ("game", "state", "limits")
        self._choose_move = required_function(import_file(path), "choose_move", parameters)

    def new_game(self, seed: int) -> None:
        random.seed(seed)

    def choose(self, state: State, budget: Budget) -> Choice:
        move = self._choose_move(self._game, state, budget)
        is_int = isinstance(move, Integral) and not isinstance(move, bool)
        if not is_int or int(move) not in self._game.all_moves:
            raise NotAMove(f"choose_move returned {reprlib.repr(move)}")
        return Choice(int(move))
