"""A document as data. Its text is plain, with no markup: each format escapes it in its own way."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from plycourt_protocol.games.drawing import draw
from plycourt_protocol.games.interface import Game, Square, State
from plycourt_server.reports.chart import Panel
from plycourt_server.reports.table import Table


class Heading(NamedTuple):
    text: str
    minor: bool = False


class Paragraph(NamedTuple):
    text: str


class Point(NamedTuple):
    """An item of a list, led by a few words in bold."""

    lead: str
    text: str


class Points(NamedTuple):
    items: Sequence[Point]


class Verbatim(NamedTuple):
    text: str


class Diagram(NamedTuple):
    caption: str
    game: Game
    state: State
    last: Square | None = None

    def drawn(self, *, colour: bool = False) -> str:
        return draw(self.game, self.state, last=self.last, colour=colour)


class Boards(NamedTuple):
    """Positions side by side."""

    diagrams: Sequence[Diagram]


class Chart(NamedTuple):
    """Panels side by side, with one legend: they hold series of the same names."""

    name: str
    """The stem of its image file."""
    caption: str
    panels: Sequence[Panel]

    def image(self, format: Literal["png", "svg"] = "png") -> bytes:
        from plycourt_server.reports.plotting import plot  # it loads matplotlib

        return plot(self.panels, format)


Block = Heading | Paragraph | Points | Verbatim | Boards | Table | Chart


class Document(NamedTuple):
    title: str
    subtitle: str
    blocks: Sequence[Block]

    @property
    def charts(self) -> list[Chart]:
        return [block for block in self.blocks if isinstance(block, Chart)]
