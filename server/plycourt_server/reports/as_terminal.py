"""Tables for a terminal. Every cell is a `Text`, so nothing in it is read as markup."""

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.text import Text

from plycourt_protocol.text import printable
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.table import Table
from plycourt_server.reports.tables import run_tables

GAP = 2
NARROWEST_TEXT = 12


def render(table: Table, width: int) -> RenderableType:
    """Text folds to fit `width`, and headings stack; a number is never cut."""
    cells = list(table.cells())
    needs = [
        max(map(cell_len, [*column.heading.split(), *(row[place] for row in cells)]), default=0)
        for place, column in enumerate(table.columns)
    ]
    least = [
        min(n, NARROWEST_TEXT) if c.is_text else n
        for c, n in zip(table.columns, needs, strict=True)
    ]
    title = Text(printable(table.title), "bold")
    if sum(least) + GAP * (len(least) - 1) > width:
        return Group(
            title, Text("Too wide for this screen; see: plycourt report --format html", "dim")
        )
    roomy = [max(need, cell_len(c.heading)) for c, need in zip(table.columns, needs, strict=True)]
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
    return Group(title, grid, *[Text(printable(table.caption), "dim")] * bool(table.caption))


def print_summary(console: Console, summary: Summary) -> None:
    console.print(Text(printable(summary.headline), "bold"))
    for table in run_tables(summary):
        console.print()
        console.print(render(table, console.width))
    closing = summary.remarks + ([summary.match.conclusion()] if summary.match else [])
    if closing:
        console.print()
        console.print(Text(printable("\n".join(closing), keep="\n")))
