"""What ConnectX submissions import from `kaggle_environments`, for where that is not installed.

This one module answers to the names of that package and of its submodules.
"""

import random
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

EMPTY = 0
NEGAMAX_DEPTH = 4

utils = helpers = envs = connectx = sys.modules[__name__]


class Struct(dict[str, Any]):
    """A dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class Observation(Struct):
    """Kaggle's first argument to an agent: the board, the agent's mark and its time."""

    @property
    def remaining_overage_time(self) -> Any:
        """The seconds left in the agent's reserve for the whole game."""
        return self["remainingOverageTime"]


class Configuration(Struct):
    """Kaggle's second argument to an agent: the board's size and the time limits."""

    @property
    def episode_steps(self) -> Any:
        """The most moves that a game may have."""
        return self["episodeSteps"]

    @property
    def run_timeout(self) -> Any:
        """The seconds that a whole game may take."""
        return self["runTimeout"]

    @property
    def act_timeout(self) -> Any:
        """The seconds that each move may take before the reserve is used."""
        return self["actTimeout"]


def structify(value: Any) -> Any:
    """Copy a value, turning every dict within it into a `Struct`."""
    if isinstance(value, dict):
        return Struct({key: structify(item) for key, item in value.items()})
    return [structify(item) for item in value] if isinstance(value, list) else value


def play(board: list[int], column: int, mark: int, config: Struct) -> None:
    """Drop a stone into `board`."""
    board[_rows_holding(board, column, EMPTY, config)[-1] * config.columns + column] = mark


def is_win(
    board: Sequence[int], column: int, mark: int, config: Struct, has_played: bool = True
) -> bool:
    """Whether the stone that `mark` has just dropped into `column`, or would drop, wins."""
    rows = _rows_holding(board, column, mark if has_played else EMPTY, config)
    row = rows[0] if has_played else rows[-1]

    def run(down: int, right: int) -> int:
        length, r, c = 0, row + down, column + right
        while 0 <= r < config.rows and 0 <= c < config.columns:
            if board[r * config.columns + c] != mark:
                break
            length, r, c = length + 1, r + down, c + right
        return length

    lines = ((1, 0), (0, 1), (1, 1), (1, -1))
    return any(1 + run(down, right) + run(-down, -right) >= config.inarow for down, right in lines)


def random_agent(obs: Struct, config: Struct) -> int:
    """Choose any column that is not full, as Kaggle's random agent does."""
    return random.choice([col for col in range(config.columns) if obs.board[col] == EMPTY])


def negamax_agent(obs: Struct, config: Struct) -> int:
    """Plays as Kaggle's does, down to the random numbers that it draws to break ties."""
    _, column = _negamax(list(obs.board), obs.mark, NEGAMAX_DEPTH, config)
    return random_agent(obs, config) if column is None else column


def _negamax(board: list[int], mark: int, depth: int, config: Struct) -> tuple[float, int | None]:
    if not (columns := [col for col in range(config.columns) if board[col] == EMPTY]):
        return 0, None
    winning = (board.count(EMPTY) + 1) / 2
    for column in columns:
        if is_win(board, column, mark, config, has_played=False):
            return winning, column
    best: tuple[float, int | None] = (-len(board), None)
    for column in columns:
        if depth:
            after = board.copy()
            play(after, column, mark, config)
            score = -_negamax(after, 3 - mark, depth - 1, config)[0]
        else:
            score = winning + _neighbours(board, column, mark, config)
        if score > best[0] or (score == best[0] and random.choice([True, False])):
            best = score, column
    return best


def _neighbours(board: Sequence[int], column: int, mark: int, config: Struct) -> int:
    """Count the stones of `mark` next to one dropped here.

    Like Kaggle's own code, this misses a stone below it on the bottom row.
    """
    row = _rows_holding(board, column, EMPTY, config)[-1]
    beside = [(row, col) for col in (column - 1, column + 1) if 0 <= col < config.columns]
    below = [(row + 1, column)] if row + 2 < config.rows else []
    return sum(board[r * config.columns + c] == mark for r, c in beside + below)


agents = {"random": random_agent, "negamax": negamax_agent}


def _needs_the_package(*args: object, **kwargs: object) -> NoReturn:
    raise ImportError(
        "running Kaggle's own environment needs the package kaggle-environments; install it, "
        'or put this call under `if __name__ == "__main__":`'
    )


# Submissions cut from a notebook often import these and never call them.
make = evaluate = agent = _needs_the_package


def _rows_holding(board: Sequence[int], column: int, mark: int, config: Struct) -> list[int]:
    """List the rows, from the top down, in which this column holds `mark`."""
    if rows := [row for row, held in enumerate(board[column :: config.columns]) if held == mark]:
        return rows
    raise ValueError(f"column {column} {'is full' if mark == EMPTY else f'holds no {mark}'}")
