"""A document as data: a list of blocks, which every output format can render.

Its text is plain, with no markup, because each format escapes text in its own way.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from plycourt_protocol.games.drawing import draw
from plycourt_protocol.games.interface import Game, Square, State
from plycourt_server.reports.chart import Panel
from plycourt_server.reports.table import Table


class Heading(NamedTuple):
    """The title of a section, or of a subsection if it is `minor`."""

    text: str
    minor: bool = False


class Paragraph(NamedTuple):
    """Running text, which a format may wrap."""

    text: str


class Point(NamedTuple):
    """An item of a list, led by a few words in bold."""

    lead: str
    text: str


class Points(NamedTuple):
    """A list with bullets."""

    items: Sequence[Point]


class Verbatim(NamedTuple):
    """Text whose lines and spaces must be kept, such as a command or source code."""

    text: str


class Diagram(NamedTuple):
    """One position to be drawn, with the square of the `last` move marked."""

    caption: str
    game: Game
    state: State
    last: Square | None = None

    def drawn(self, *, colour: bool = False) -> str:
        """Draw the position as text."""
        return draw(self.game, self.state, last=self.last, colour=colour)


class Boards(NamedTuple):
    """Several positions, shown side by side."""

    diagrams: Sequence[Diagram]


class Chart(NamedTuple):
    """One picture of panels side by side. They share a legend, so their series share names."""

    name: str
    """The stem of its image file."""
    caption: str
    panels: Sequence[Panel]

    def image(self, format: Literal["png", "svg"] = "png") -> bytes:
        """Draw the chart, and return the contents of its image file."""
        from plycourt_server.reports.plotting import plot  # it loads matplotlib

        return plot(self.panels, format)


Block = Heading | Paragraph | Points | Verbatim | Boards | Table | Chart


class Document(NamedTuple):
    """A whole report."""

    title: str
    subtitle: str
    blocks: Sequence[Block]

    @property
    def charts(self) -> list[Chart]:
        """The charts among its blocks, in order."""
        return [block for block in self.blocks if isinstance(block, Chart)]
