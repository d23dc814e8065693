"""A table as data: raw values, and how to show them. Every output format renders these."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from plycourt_protocol.text import printable

MISSING = "-"


class Column(NamedTuple):
    heading: str
    show: Callable[[Any], str] = str
    is_text: bool = False
    """Text is set to the left and numbers to the right."""


class Table(NamedTuple):
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    caption: str = ""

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
