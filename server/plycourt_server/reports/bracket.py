"""Drawing a knockout's bracket as text, for reports, the terminal and `watch`."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from plycourt_protocol.common.text import printable
from plycourt_protocol.wire.messages.watching import BracketMatch, BracketRound

DRAWING_WIDTH = 80  # a wider bracket gives only seeds after its first column
MAX_NAME_WIDTH = 28
KEPT_AT_THE_END = 8  # characters of a name that is wider


def draw_bracket(rounds: Sequence[BracketRound]) -> str:
    """Draw a bracket as printable text, with each entrant's seed and its points in each match.

    ```
    Semi-finals       Final
    (1) ann - bye --- ann - 3 -+
                               +- bob
    (2) bob --- 6 -+           |
                   +- bob - 5 -+
    (3) cat --- 2 -+
    ```
    """
    lines = _drawn(rounds, with_names=True)
    if max(map(cell_len, lines)) > DRAWING_WIDTH:
        lines = _drawn(rounds, with_names=False)
    return "\n".join(lines)


def _drawn(rounds: Sequence[BracketRound], *, with_names: bool) -> list[str]:
    """Return the lines of the drawing, which grows by a column for each round."""
    rows = _first_rows(rounds[0].matches)  # where each side of each match is, from the top down
    lines = [""] * (rows[-1] + 1)
    headings = ""
    for number, round_ in enumerate(rounds):
        cells = [
            _cell(match, side, is_first=number == 0, with_names=with_names)
            for match in round_.matches
            for side in (0, 1)
        ]
        heading = printable(round_.name if with_names else round_.name.replace("-finals", "s"))
        needs = (cell_len(label) + len(points) + len(" -  -") for label, points in cells)
        width = max(cell_len(heading) + 2, *needs)
        column = [" " * (width + 1)] * len(lines)
        next_rows = []
        for place, match in enumerate(round_.matches):
            top, bottom = rows[2 * place], rows[2 * place + 1]
            middle = (top + bottom) // 2
            next_rows.append(middle)
            if match.decided_by == "bye":
                column[top] = _rule(*cells[2 * place], width) + "-"
                continue
            for row in range(top + 1, bottom):
                column[row] = " " * width + ("+" if row == middle else "|")
            column[top] = _rule(*cells[2 * place], width) + "+"
            column[bottom] = _rule(*cells[2 * place + 1], width) + "+"
        lines = [line + part for line, part in zip(lines, column, strict=True)]
        headings += set_cell_size(heading if number == 0 else f"  {heading}", width + 1)
        rows = next_rows
    (final,) = rounds[-1].matches
    lines[rows[0]] += f"- {_short(final.winner or '?')}"
    return [line.rstrip() for line in (headings, *lines)]


def _first_rows(matches: Sequence[BracketMatch]) -> list[int]:
    """Return the row of each side of the first round. Both sides of a bye share one row."""
    rows: list[int] = []
    for match in matches:
        top = rows[-1] + 2 if rows else 0
        rows += [top, top if match.decided_by == "bye" else top + 2]
    return rows


def _cell(match: BracketMatch, side: int, *, is_first: bool, with_names: bool) -> tuple[str, str]:
    """Return the label and the points that stand on one side's line."""
    name, seed = match.names[side], match.seeds[side]
    if name is None:
        label = "?"
    elif is_first:
        label = f"({seed}) {_short(name)}"
    else:
        label = _short(name) if with_names else f"({seed})"
    if match.decided_by == "bye":
        return label, "bye"
    points = "" if None in match.names else f"{match.points[side]:g}"
    return (label if is_first else f"- {label}"), points


def _rule(label: str, points: str, width: int) -> str:
    """Return a line of dashes, `width` wide, that runs from the label through the points."""
    end = f" {points} -" if points else ""
    return f"{label} {'-' * (width - cell_len(label) - 1 - len(end))}{end}"


def _short(name: str) -> str:
    """Cut the middle out of a long name, since a class's names often differ only at the end."""
    name = printable(name)
    if cell_len(name) <= MAX_NAME_WIDTH:
        return name
    end = f"...{name[-KEPT_AT_THE_END:]}"
    return set_cell_size(name, MAX_NAME_WIDTH - cell_len(end)) + end
