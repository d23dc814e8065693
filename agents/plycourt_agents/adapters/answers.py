"""What a user's bot returned, as plain data that can cross from one Python to another."""

import reprlib
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple, Protocol

from plycourt_agents.player import Budget
from plycourt_protocol.games.interface import Game, State

LARGEST_INT = 2**63
MOST_ITEMS = 200  # of a report, a path or a map of counters


class Answer(NamedTuple):
    move: int | str
    """A move of the game, legal or not, or else a sentence about what came instead."""
    report: dict[str, Any] | None = None


class Adapter(Protocol):
    """A loaded file, spoken to in the interface that it was written for."""

    def new_game(self) -> None: ...

    def answer(self, state: State, budget: Budget) -> Answer: ...


def index_within(value: object, size: int) -> int | None:
    """`value` if it is an integer from 0 to below `size`, numpy's included."""
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    return int(value) if is_integer and 0 <= int(value) < size else None  # type: ignore[call-overload]


def no_move(function: str, value: object, wanted: str) -> Answer:
    return Answer(f"{function} returned {reprlib.repr(value)}, not {wanted}")


def plain_report(game: Game, report: Mapping[Any, Any]) -> dict[str, Any]:
    """With numpy's numbers as Python's and the path in notation. It is judged later."""
    plain: dict[str, Any] = _plain(report)
    if isinstance(path := plain.get("path"), list):
        size = len(game.all_moves)
        plain["path"] = [m if index_within(m, size) is None else game.move_name(m) for m in path]
    return plain


def _plain(value: object, nesting: int = 2) -> Any:
    if isinstance(value, bool | str):
        return value
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) < LARGEST_INT else None
    if isinstance(value, Real):
        return float(value)
    if nesting and isinstance(value, Mapping):
        items = list(value.items())[:MOST_ITEMS]
        return {str(key): _plain(item, nesting - 1) for key, item in items}
    if nesting and isinstance(value, list | tuple):
        return [_plain(item, nesting - 1) for item in value[:MOST_ITEMS]]
    return None
