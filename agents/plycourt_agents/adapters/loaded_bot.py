"""A bot's file, running in this interpreter. This and all it imports need only Python itself."""

import random
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from plycourt_agents.adapters.answers import Adapter, Answer
from plycourt_agents.adapters.choose_move import ChooseMove
from plycourt_agents.adapters.interfaces import KAGGLE, UDACITY
from plycourt_agents.adapters.kaggle import Kaggle
from plycourt_agents.adapters.udacity import Udacity
from plycourt_agents.player import Budget
from plycourt_protocol.games.interface import Game, State

LOADING_SEED = 0  # so that a table of random keys is the same in every process


class LoadedBot:
    def __init__(
        self, game: Game, path: str, interface: str, player: str | None, uses_numpy: bool
    ) -> None:
        if uses_numpy:  # imported inside a function, it would be unseeded, and load on the clock
            with suppress(ImportError):
                import_module("numpy")
        seed_everything(LOADING_SEED)
        self._adapter: Adapter
        if interface == KAGGLE:
            self._adapter = Kaggle(Path(path), game)
        elif interface == UDACITY:
            self._adapter = Udacity(Path(path), game, player)
        else:
            self._adapter = ChooseMove(Path(path), game)

    def new_game(self, seed: int) -> None:
        seed_everything(LOADING_SEED)
        self._adapter.new_game()
        seed_everything(seed)

    def answer(self, state: State, budget: Budget) -> Answer:
        return self._adapter.answer(state, budget)


def seed_everything(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
