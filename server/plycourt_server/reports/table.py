"""A table as data: raw values, and how to show them. Every output format renders these."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from plycourt_protocol.common.text import printable
from plycourt_protocol.common.units import format_duration, format_size

MISSING = "-"


class Column(NamedTuple):
    """A column's heading, and the function that shows each of its values."""

    heading: str
    show: Callable[[Any], str] = str
    is_text: bool = False
    """Text is set to the left and numbers to the right."""


class AtMove(NamedTuple):
    """One move of a saved game, which a cell of a table can link to."""

    game_id: int
    ply: int


Games = int | AtMove | tuple[str, str]
"""What a cell stands for: a game's id, a move in one, or the two who played some."""


class Table(NamedTuple):
    """Rows of raw values, under columns that say how to show them. None is a missing value."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    games: Mapping[tuple[int, int], Games] = {}
    """The games that some cells link to, by row and column."""

    @property
    def headings(self) -> list[str]:
        """The columns' headings, as printable text."""
        return [printable(column.heading) for column in self.columns]

    def cells(self) -> Iterable[list[str]]:
        """Yield each row as printable text, which a format must still escape in its own way."""
        for row in self.rows:
            yield [
                MISSING if value is None else printable(column.show(value))
                for column, value in zip(self.columns, row, strict=True)
            ]


def text(heading: str) -> Column:
    """Make a column of words, which are set to the left."""
    return Column(heading, is_text=True)


def number(heading: str, decimals: int = 0) -> Column:
    """Make a column of numbers, with commas between the thousands."""
    return Column(heading, lambda value: f"{value:,.{decimals}f}")


def percent(heading: str) -> Column:
    """Make a column that shows shares as percentages: 0.5 is `50.0%`."""
    return Column(heading, "{:.1%}".format)


def signed(heading: str) -> Column:
    """Make a column of rounded numbers with their signs, like `+35`."""
    return Column(heading, lambda value: f"{round(value):+d}" if round(value) else "0")


def interval(heading: str) -> Column:
    """Make a column whose values are pairs of bounds, each shown as half its width."""
    return Column(heading, lambda bounds: f"±{(bounds[1] - bounds[0]) / 2:.0f}")


def duration(heading: str) -> Column:
    """Make a column of seconds, each shown in a unit that suits it."""
    return Column(heading, format_duration)


def size(heading: str) -> Column:
    """Make a column of bytes, each shown in a unit that suits it."""
    return Column(heading, format_size)


def ratio(amount: float | None, per: float | None) -> float | None:
    """Divide `amount` by `per`. Returns None if either is missing, or if `per` is zero."""
    return None if amount is None or not per else amount / per


def split(table: Table, widths: Sequence[float], room: float) -> list[Table]:
    """Split a table into parts no wider than `room`, each with the columns that name a row."""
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
