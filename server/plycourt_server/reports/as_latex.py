"""A document as LaTeX: plain ASCII, which compiles with only the packages that LaTeX ships with."""

import re
import unicodedata
from collections.abc import Mapping
from textwrap import wrap

from plycourt_protocol.common.text import printable
from plycourt_server.reports.document import (
    Block,
    Boards,
    Chart,
    Diagram,
    Document,
    Heading,
    Paragraph,
    Points,
    Verbatim,
)
from plycourt_server.reports.table import Table, split

# A table's measures, in digits of its font.
PAGE_WIDTH = 103
GAP = 2
WIDEST_TEXT, NARROWEST_TEXT = 34, 18
MAX_UNBROKEN_ROWS = 20

PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{array,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\tabcolsep}{0.5em}
\renewcommand{\arraystretch}{1.15}
\sloppy"""

_SPELLINGS = {
    **{char: "\\" + char for char in "#%&_{}"},
    # Braces keep these from being read as a line break's argument.
    **{char: f"{{{char}}}" for char in "[]*"},
    **{char: rf"\texttt{{\char{ord(char)}}}" for char in '"^~'},
    **dict.fromkeys("┌┐└┘├┤┬┴┼", "+"),
    "│": r"\textbar{}",
    "─": "-",
    "$": r"{\char36}",
    "`": r"\`{}",
    "\\": r"\textbackslash{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "“": "``",
    "”": "''",
    **{
        char: rf"\{name}{{}}"
        for char, name in zip(
            "ßæÆœŒøØłŁ", ("ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L"), strict=True
        )
    },
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def latex(document: Document, images: Mapping[str, str]) -> str:
    """Write a document as LaTeX.

    `images` holds each chart's file by the chart's name. A chart without one is left out.
    """
    title = rf"\title{{{_escape(document.title)}}}\author{{}}\date{{{_escape(document.subtitle)}}}"
    parts = [PREAMBLE, title, r"\begin{document}\maketitle"]
    parts += (_block(block, images) for block in document.blocks)
    return "\n\n".join(filter(None, [*parts, r"\end{document}"])) + "\n"


def _block(block: Block, images: Mapping[str, str]) -> str:
    match block:
        case Heading(text, minor):
            return rf"\{'subsection*' if minor else 'section'}{{{_escape(text)}}}"
        case Paragraph(text):
            return _escape(text)
        case Points(items):
            lines = [rf"\item \textbf{{{_escape(lead)}}} {_escape(text)}" for lead, text in items]
            return "\n".join([r"\begin{itemize}", *lines, r"\end{itemize}"]) if items else ""
        case Verbatim(text):
            return _typewritten(text, space=r"\ ")
        case Boards(diagrams):
            return (
                "{\\raggedright\\lineskip=1em\n" + "\\quad\n".join(map(_board, diagrams)) + "\\par}"
            )
        case Table():
            widths = [width + GAP for width in _widths(block)]
            return "\n\n".join(map(_table, split(block, widths, PAGE_WIDTH)))
        case Chart(name, caption):
            return _figure(images[name], caption) if name in images else ""


def _figure(file: str, caption: str) -> str:
    image = rf"\includegraphics[width=\linewidth,height=7cm,keepaspectratio]{{{file}}}"
    return rf"\parbox{{\linewidth}}{{\centering{image}\par\small {_escape(caption)}}}"


def _board(diagram: Diagram) -> str:
    picture = _typewritten(drawn := diagram.drawn(), space="~")
    width = f"{0.53 * (max(map(len, drawn.splitlines()), default=0) + 2):.1f}em"
    return rf"{{\footnotesize\parbox[t]{{{width}}}{{{_escape(diagram.caption)}\par{picture}}}}}"


def _typewritten(text: str, space: str) -> str:
    lines = (r"\mbox{}" + _escape(line).replace(" ", space) for line in text.split("\n"))
    return "{\\ttfamily\\raggedright\n" + "\\\\\n".join(lines) + "\\par}"


def _widths(table: Table) -> list[int]:
    """Choose each column's width. Headings may stack, and long text wraps sooner if that helps."""
    words = [max(map(len, heading.split()), default=1) + 1 for heading in table.headings]
    whole = [
        max([word, *map(len, cells)]) for word, *cells in zip(words, *table.cells(), strict=True)
    ]
    choices = [
        [min(most, width) for width in whole] for most in range(WIDEST_TEXT, NARROWEST_TEXT - 1, -1)
    ]
    return next((c for c in choices if sum(c) + GAP * len(c) <= PAGE_WIDTH), choices[0])


def _table(table: Table) -> str:
    shapes, headings = [], []
    for column, width, *cells in zip(table.columns, _widths(table), *table.cells(), strict=True):
        side = "l" if column.is_text else "r"
        wrapped = rf">{{\raggedright\arraybackslash}}p{{{width / 2}em}}"
        shapes.append(wrapped if any(len(cell) > width for cell in cells) else side)
        stack = r"\\".join(
            map(_escape, wrap(printable(column.heading), width, break_long_words=False))
        )
        headings.append(rf"\bfseries\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stack}\end{{tabular}}")
    title = rf"\normalsize\bfseries\rlap{{{_escape(table.title)}}}"
    row_end = r" \\*" if len(table.rows) <= MAX_UNBROKEN_ROWS else r" \\"
    lines = [
        rf"{{\small\begin{{longtable}}[l]{{@{{}}{''.join(shapes)}@{{}}}}",
        rf"\multicolumn{{{len(shapes)}}}{{@{{}}l}}{{{title}}} \\* \hline",
        " & ".join(headings) + r" \\ \hline\endhead",
        *(" & ".join(map(_escape, row)) + row_end for row in table.cells()),
        r"\hline\end{longtable}",
        rf"\vspace{{-1em}}{_escape(table.caption)}\par}}",
    ]
    return "\n".join(lines)


def _escape(text: str) -> str:
    spelt = "".join(map(_spell, unicodedata.normalize("NFC", printable(text))))
    return re.sub("-(?=-)", "-{}", spelt)  # or two hyphens would become a dash


def _spell(char: str) -> str:
    if char in _SPELLINGS or char.isascii():
        return _SPELLINGS.get(char, char)
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if not (letter.isascii() and letter.isalpha() and all(mark in _ACCENTS for mark in marks)):
        return f"{{[}}U+{ord(char):04X}{{]}}"  # pdfLaTeX's fonts lack it
    spelt = r"\i" if letter == "i" else letter
    for mark in marks:
        spelt = rf"\{_ACCENTS[mark]}{{{spelt}}}"
    return spelt
