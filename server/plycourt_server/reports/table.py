"""A table as data: raw values, and how to show them. Every output format renders these."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from plycourt_protocol.common.text import printable
from plycourt_protocol.common.units import format_duration, format_size

MISSING = "-"


class Column(NamedTuple):
    heading: str
    show: Callable[[Any], str] = str
    is_text: bool = False
    """Text is set to the left and numbers to the right."""


class AtMove(NamedTuple):
    game_id: int
    ply: int


Games = int | AtMove | tuple[str, str]
"""What a cell stands for: a game's id, a move in one, or the two who played some."""


class Table(NamedTuple):
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    games: Mapping[tuple[int, int], Games] = {}
    """By row and column."""

    @property
    def headings(self) -> list[str]:
        return [printable(column.heading) for column in self.columns]

    def cells(self) -> Iterable[list[str]]:
        """Each row as plain, printable text, which a format must still escape in its own way."""
        for row in self.rows:
            yield [
                MISSING if value is None else printable(column.show(value))
                for column, value in zip(self.columns, row, strict=True)
            ]


def text(heading: str) -> Column:
    return Column(heading, is_text=True)


def number(heading: str, decimals: int = 0) -> Column:
    return Column(heading, lambda value: f"{value:,.{decimals}f}")


def percent(heading: str) -> Column:
    return Column(heading, "{:.1%}".format)


def signed(heading: str) -> Column:
    return Column(heading, lambda value: f"{round(value):+d}" if round(value) else "0")


def interval(heading: str) -> Column:
    """Its values are pairs of bounds."""
    return Column(heading, lambda bounds: f"±{(bounds[1] - bounds[0]) / 2:.0f}")


def duration(heading: str) -> Column:
    return Column(heading, format_duration)


def size(heading: str) -> Column:
    return Column(heading, format_size)


def ratio(amount: float | None, per: float | None) -> float | None:
    return None if amount is None or not per else amount / per


def split(table: Table, widths: Sequence[float], room: float) -> list[Table]:
    """The table in parts no wider than `room`, each repeating the columns that name a row."""
    columns = table.columns
    keys = next((place + 1 for place, column in enumerate(columns) if column.is_text), 1)
    parts: list[list[int]] = [[]]
    for place in range(keys, len(columns)):
        if parts[-1] and sum(widths[p] for p in [*range(keys), *parts[-1], place]) > room:
            parts.append([])
        parts[-1].append(place)
    return [
        Table(
            f"{table.title}, continued" if part is not parts[0] else table.title,
            [*columns[:keys], *(columns[place] for place in part)],
            [[*row[:keys], *(row[place] for place in part)] for row in table.rows],
            table.caption if part is parts[-1] else "",
        )
        for part in parts
    ]
