"""A document for a terminal, or as plain text.

All text is handed to rich as a `Text`, so that nothing in it is read as markup.
"""

import io
from collections.abc import Iterable

import rich.table
from rich import box
from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.text import Text

from plycourt_protocol.common.text import printable
from plycourt_server.reports.document import (
    Block,
    Boards,
    Chart,
    Document,
    Heading,
    Paragraph,
    Points,
    Verbatim,
)
from plycourt_server.reports.run_report import run_overview
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.table import Table, split

GAP = 2
NARROWEST_TEXT = 12
MAX_PARTS = 3  # of a table too wide for the screen
FILE_WIDTH = 120


def render(table: Table, width: int) -> RenderableType:
    """Lay out a table within `width` columns. Text and headings fold, but no number is cut."""
    cells = list(table.cells())
    needs, least = _widths(table)
    title = Text(printable(table.title), "bold")
    if sum(least) + GAP * (len(least) - 1) > width:
        return Group(
            title, Text("Too wide for this screen; see: plycourt report --format html", "dim")
        )
    roomy = [max(need, cell_len(h)) for h, need in zip(table.headings, needs, strict=True)]
    widths = roomy if sum(roomy) + GAP * (len(roomy) - 1) <= width else needs
    while sum(widths) + GAP * (len(widths) - 1) > width:
        widths[max(range(len(widths)), key=lambda place: widths[place] - least[place])] -= 1
    grid = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False
    )
    for column, column_width in zip(table.columns, widths, strict=True):
        grid.add_column(
            Text(printable(column.heading)),
            justify="left" if column.is_text else "right",
            width=column_width,
            overflow="fold",
        )
    for row in cells:
        grid.add_row(*map(Text, row))
    if not table.caption:
        return Group(title, grid)
    return Group(title, grid, Text(printable(table.caption), "dim"))


def print_summary(console: Console, summary: Summary) -> None:
    """Print a run's headline, and then the overview of its results."""
    console.print(Text(printable(summary.headline), "bold"), soft_wrap=True)
    console.print()
    print_blocks(console, run_overview(summary))


def print_blocks(console: Console, blocks: Iterable[Block]) -> None:
    """Print a document's blocks. Charts are left out, since their figures are in the tables."""
    for place, block in enumerate(b for b in blocks if not isinstance(b, Chart)):
        if place:
            console.print()
        # A command must stay whole to be copied, and a sentence to be found by grep.
        whole = isinstance(block, Verbatim if console.is_terminal else Verbatim | Paragraph)
        console.print(render_block(block, console.width), soft_wrap=whole)


def plain_text(blocks: Iterable[Block]) -> str:
    """Return what a terminal would show of these blocks, without colour."""
    file = io.StringIO()
    console = Console(file=file, width=FILE_WIDTH, color_system=None, force_jupyter=False)
    print_blocks(console, blocks)
    return "".join(f"{line.rstrip()}\n" for line in file.getvalue().splitlines())


def text_document(document: Document) -> str:
    """Write a document as plain text."""
    return plain_text([Heading(document.title), Paragraph(document.subtitle), *document.blocks])


def render_block(
    block: Heading | Paragraph | Points | Verbatim | Boards | Table, width: int
) -> RenderableType:
    """Lay out one block for a screen of this width. A wide table may be split into parts."""
    match block:
        case Heading(text, minor):
            line = printable(text)
            return Text(line if minor else f"{line}\n{'═' * min(cell_len(line), width)}", "bold")
        case Paragraph(text):
            return Text(printable(text))
        case Verbatim(text):
            return Text(printable(text, keep="\n"))
        case Points(items):
            grid = rich.table.Table.grid("", rich.table.Column(overflow="fold"), padding=(0, 1))
            for lead, text in items:
                grid.add_row("-", Text.assemble((printable(lead), "bold"), " ", printable(text)))
            return grid
        case Boards(diagrams):
            pictures = [f"{printable(s.caption)}\n{s.drawn(colour=True)}" for s in diagrams]
            return Columns(map(Text.from_ansi, pictures), padding=(0, GAP))
        case Table():
            parts = split(block, [least + GAP for least in _widths(block)[1]], width + GAP)
            return Group(
                *(render(p, width) for p in (parts if len(parts) <= MAX_PARTS else [block]))
            )


def _widths(table: Table) -> tuple[list[int], list[int]]:
    """Return the width at which each column folds only its heading, and its least width."""
    cells = list(table.cells())
    needs = [
        max(map(cell_len, [*heading.split(), *(row[place] for row in cells)]), default=0)
        for place, heading in enumerate(table.headings)
    ]
    least = [
        min(n, NARROWEST_TEXT) if c.is_text else n
        for c, n in zip(table.columns, needs, strict=True)
    ]
    return needs, least
