"""A Kaggle ConnectX submission, unchanged."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plycourt_agents.adapters import kaggle_helpers
from plycourt_agents.adapters.answers import index_within, no_move
from plycourt_agents.adapters.kaggle_helpers import Struct
from plycourt_agents.adapters.user_files import import_file
from plycourt_agents.player import Budget, Choice
from plycourt_protocol.errors import InputError
from plycourt_protocol.games.connect_four import ConnectFour
from plycourt_protocol.games.interface import MARKS, Game, State

# What Kaggle gives an agent, in seconds: each move's time, and a reserve for the whole game.
ACT_TIMEOUT = 2
OVERAGE_TIME = 60

STAND_INS = {
    f"kaggle_environments{inner}": kaggle_helpers
    for inner in ("", ".utils", ".helpers", ".envs", ".envs.connectx", ".envs.connectx.connectx")
}


class Kaggle:
    def __init__(self, path: Path, game: Game) -> None:
        assert isinstance(game, ConnectFour)
        self._path, self._game = path, game
        self._load()

    def new_game(self) -> None:
        """Kaggle runs the file afresh for each game, and agents count on it."""
        if self._has_played:
            self._load()

    def choose(self, state: State, budget: Budget) -> Choice:
        self._has_played = True
        arguments = (self._observation(state, budget), self._configuration(budget))
        action = self._agent(*arguments[: self._arity])
        if isinstance(action, float) and action.is_integer():  # an integer to JSON, so to Kaggle
            action = int(action)
        if (column := index_within(action, self._game.cols)) is None:
            raise no_move("the agent", action, f"a column from 0 to {self._game.cols - 1}")
        return Choice(column)

    def _load(self) -> None:
        module = import_file(self._path, STAND_INS)
        callables = [value for value in vars(module).values() if callable(value)]
        if not callables:
            raise InputError(f"{self._path.name} defines no function to be its agent")
        self._agent, self._has_played = callables[-1], False
        self._file = module.__file__
        self._arity = _arity(self._agent, self._path)

    def _observation(self, state: State, budget: Budget) -> Struct:
        spare = (budget.clock or 0) - (budget.seconds or 0)
        return Struct(
            remainingOverageTime=OVERAGE_TIME if budget.seconds is None else max(0, spare),
            step=self._game.ply(state),
            board=[MARKS.index(mark) for row in self._game.grid(state) for mark in row],
            mark=self._game.to_move(state),
        )

    def _configuration(self, budget: Budget) -> Struct:
        seconds = ACT_TIMEOUT if budget.seconds is None else budget.seconds
        return Struct(
            episodeSteps=1000,
            actTimeout=seconds,
            runTimeout=1200,
            columns=self._game.cols,
            rows=self._game.rows,
            inarow=self._game.connect,
            agentTimeout=OVERAGE_TIME,
            timeout=seconds,
            __raw_path__=self._file,
        )


def _arity(agent: Callable[..., Any], path: Path) -> int:
    """How many of (observation, configuration) it takes."""
    for count in (2, 1, 0):
        try:
            inspect.signature(agent).bind(*range(count))
        except TypeError:
            continue
        except ValueError:  # it has no signature to read
            pass
        return count
    raise InputError(
        f"Kaggle plays the last function in {path.name}, which is "
        f"{getattr(agent, '__name__', agent)}; move the agent to the end of the file"
    )
