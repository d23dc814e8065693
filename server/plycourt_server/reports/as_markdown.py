"""A document as GitHub-flavoured Markdown."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from rich.cells import cell_len

from plycourt_protocol.common.text import printable
from plycourt_server.reports.as_terminal import plain_text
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
from plycourt_server.reports.table import Table

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#]|:(?=//)|(?<=www)\.")
_STARTS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")


def markdown(document: Document, images: Mapping[str, str]) -> str:
    """Write a document as Markdown.

    `images` holds each chart's file by the chart's name. A chart without one is left out.
    """
    parts = [f"# {_escape(document.title)}", _paragraph(document.subtitle)]
    parts += (_block(block, images) for block in document.blocks)
    return "\n\n".join(filter(None, parts)) + "\n"


def _block(block: Block, images: Mapping[str, str]) -> str:
    match block:
        case Heading(text, minor):
            return f"{'###' if minor else '##'} {_escape(text)}"
        case Paragraph(text):
            return _paragraph(text)
        case Points(items):
            return "\n".join(f"- **{_escape(lead.strip())}** {_escape(t)}" for lead, t in items)
        case Verbatim(text):
            return _fenced(printable(text, keep="\n"))
        case Boards():
            return _fenced(plain_text([block]).rstrip("\n"))
        case Table():
            return _table(block)
        case Chart(name, caption):
            if name not in images:
                return ""
            return f"![{_escape(name)}]({quote(images[name])})\n\n{_paragraph(caption)}"


def _table(table: Table) -> str:
    rows = [table.headings, *table.cells()]
    rows = [[_escape(cell) for cell in row] for row in rows]
    widths = [max(3, *map(cell_len, cells)) for cells in zip(*rows, strict=True)]
    shapes = list(zip(table.columns, widths, strict=True))
    rows.insert(1, ["-" * (width - 1) + ("-" if c.is_text else ":") for c, width in shapes])
    lines = []
    for row in rows:
        cells = []
        for cell, (column, width) in zip(row, shapes, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(cell + padding if column.is_text else padding + cell)
        lines.append(f"| {' | '.join(cells)} |")
    parts = [f"**{_escape(table.title)}**", "\n".join(lines), _paragraph(table.caption)]
    return "\n\n".join(filter(None, parts))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _paragraph(text: str) -> str:
    return _STARTS_A_BLOCK.sub(r"\1\\", _escape(text).strip())


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
