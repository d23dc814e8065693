"""Playing a Kaggle ConnectX submission, unchanged."""

import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from plycourt_client.adapters import kaggle_helpers
from plycourt_client.adapters.answers import index_within, no_move
from plycourt_client.adapters.interfaces import is_observation
from plycourt_client.adapters.kaggle_helpers import Struct
from plycourt_client.adapters.user_files import UserFile, import_file
from plycourt_client.player import Budget, Choice
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games.connect_four import ConnectFour
from plycourt_protocol.games.interface import MARKS, Game, State

# What Kaggle gives an agent, in seconds: each move's time, and a reserve for the whole game.
ACT_TIMEOUT = 2
OVERAGE_TIME = 60

# Counters on a move, by which `check` learns what the agent returned.
RETURNED_NONE, NOT_AN_INT = "returned_none", "not_a_python_int"

STAND_INS = {
    f"kaggle_environments{inner}": kaggle_helpers
    for inner in ("", ".utils", ".helpers", ".envs", ".envs.connectx", ".envs.connectx.connectx")
}


class Kaggle:
    """The `Adapter` for a ConnectX submission. As at Kaggle, the file's last callable plays."""

    def __init__(self, file: UserFile, game: Game) -> None:
        assert isinstance(game, ConnectFour)
        self._source = file
        self._path = file.path
        self._game = game
        self.notes = list(_surprises(self._load(), self._agent, file.path.name))

    def new_game(self) -> None:
        """Run the file afresh if it has played, since Kaggle does and agents count on it."""
        if self._has_played:
            self._load()

    def choose(self, state: State, budget: Budget) -> Choice:
        """Call the agent with an observation and a configuration, and read its column."""
        self._has_played = True
        arguments = (self._observation(state, budget), self._configuration(budget))
        action = self._agent(*arguments[: self._arity])
        quirk = {}
        if action is None:
            action, quirk = 0, {RETURNED_NONE: 1}  # the default of Kaggle's schema
        elif isinstance(action, float) and action.is_integer():  # an integer to JSON, so to Kaggle
            action = int(action)
        elif not isinstance(action, int):
            quirk = {NOT_AN_INT: 1}
        if (column := index_within(action, self._game.cols)) is None:
            raise no_move("the agent", action, f"a column from 0 to {self._game.cols - 1}")
        return Choice(column, {"counters": quirk} if quirk else None)

    def _load(self) -> ModuleType:
        module = import_file(self._source, STAND_INS)
        callables = [value for value in vars(module).values() if callable(value)]
        if not callables:
            raise InputError(f"{self._path.name} defines no function to be its agent")
        self._agent = callables[-1]
        self._has_played = False
        self._file = module.__file__
        self._arity = _arity(self._agent, self._path)
        return module

    def _observation(self, state: State, budget: Budget) -> Struct:
        return Struct(
            remainingOverageTime=_overage_time(budget),
            step=self._game.ply(state),
            board=[MARKS.index(mark) for row in self._game.grid(state) for mark in row],
            mark=self._game.to_move(state),
        )

    def _configuration(self, budget: Budget) -> Struct:
        seconds = _act_timeout(budget)
        return Struct(
            episodeSteps=1000,
            actTimeout=int(seconds) if float(seconds).is_integer() else seconds,
            runTimeout=1200,
            columns=self._game.cols,
            rows=self._game.rows,
            inarow=self._game.connect,
            agentTimeout=OVERAGE_TIME,
            timeout=int(seconds),
            __raw_path__=self._file,
        )


def _act_timeout(budget: Budget) -> float:
    return min(ACT_TIMEOUT, budget.max_wait) if budget.seconds is None else budget.seconds


def _overage_time(budget: Budget) -> float:
    """The time that the agent may take beyond `actTimeout`, within what the referee will wait."""
    reserve = OVERAGE_TIME if budget.seconds is None else (budget.clock or 0) - budget.seconds
    return max(0, min(reserve, budget.max_wait - _act_timeout(budget)))


def _surprises(module: ModuleType, played: Callable[..., Any], file: str) -> Iterator[str]:
    """Yield a warning if the function that will be played does not look like the agent."""

    def observes(function: Any) -> bool:
        code = getattr(function, "__code__", None)
        return bool(code and code.co_argcount and is_observation(code.co_varnames[0]))

    own = [f for f in vars(module).values() if isinstance(f, FunctionType) and observes(f)]
    if own and isinstance(played, FunctionType | type) and not observes(played):
        yield (
            f"as at Kaggle, the last function in {file} is called, which is {played.__name__}; "
            f"if {own[-1].__name__} is the agent, move it to the end"
        )


def _arity(agent: Callable[..., Any], path: Path) -> int:
    """Return how many of the arguments (observation, configuration) the agent takes."""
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
