"""The grid of marks in a board as people paste it: with bars, rules, labels, or a title."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted, printable, shorten

_LETTER_MARKS = {"X": "X", "O": "O"} | dict.fromkeys("#*█■", "#")
_NUMBER_MARKS = {"1": "X", "2": "O", "3": "#", "-1": "-1"}
_MARKS = _LETTER_MARKS | _NUMBER_MARKS | dict.fromkeys(["", *".0_-+·"], ".")

_TERMINAL_STYLE = re.compile(r"\x1b\[[\d;]*m")
_NEXT_LIST = re.compile(r"\]\s*,?[ \t]*\[")
_WRAPPING = re.compile(r"""\w*array\(|[\[\]()"'`]""")
_WHOLE_FLOAT = re.compile(r"(?<![\w.])(-?\d)\.0*(?![\w.])")
_RULE = re.compile(r"[\s|:,;]*(?:[-=_+\u2500-\u257f]{2}[-=_+|:,;\s\u2500-\u257f]*)?")
_LEFT_LABEL = re.compile(r"\s*(\d\d?|[a-l])(?:[:.](?= )|(?=[\s|,;]|$))[,;\t]?(.*)", re.IGNORECASE)
_RIGHT_LABEL = re.compile(r"(.*[\s|])(\d\d?|[a-l])\s*", re.IGNORECASE)


class _Line(NamedTuple):
    number: int
    text: str


def read_grid(text: str, cols: int, rows: int, *, minus_one: str) -> list[str]:
    """The rows as strings of `MARKS`, the top one first. `minus_one` is the mark that -1 means."""
    lines = [line for line in _lines(text, cols, rows) if _looks_like_a_row(line.text, cols)]
    lines = _without_labels(_without_surplus(lines, cols, rows), cols)
    cells = [_checked_cells(line, cols) for line in lines]
    if len(cells) != rows:
        raise InputError(
            f"found {counted(len(cells), 'row')} of {cols} squares, but the board has {rows}; "
            "write a row a line, like X O . or 1 2 0, and give the game's size in --game"
        )
    used = {cell for row in cells for cell in row}
    if _mixes_notations(used):
        raise InputError("the board mixes letters and digits; write X O . or 1 2 0, not both")
    return ["".join(_MARKS[cell] for cell in row).replace("-1", minus_one) for row in cells]


def _lines(text: str, cols: int, rows: int) -> list[_Line]:
    text = re.sub("[│┃║]", "|", _TERMINAL_STYLE.sub("", text)).replace("[ ]", " . ")
    text = unicodedata.normalize("NFKC", text)
    is_nested_list = re.search(r"\[\s*\[", text)
    lines = []
    for number, line in enumerate(text.split("\n"), start=1):
        parts = _NEXT_LIST.split(line) if is_nested_list else [line]
        if line.count("/") == rows - 1:
            parts = line.split("/")
        for part in parts:
            part = _WHOLE_FLOAT.sub(r"\1", _WRAPPING.sub(" ", part.rpartition("= ")[2]))
            words = _words(part)
            if len(words) == cols * rows and not _RULE.fullmatch(part):
                starts = range(0, len(words), cols)
                lines += [_Line(number, " ".join(words[at : at + cols])) for at in starts]
            elif part.strip(" "):
                lines.append(_Line(number, part))
    return lines


def _words(text: str) -> list[str]:
    """The text's words in capitals, with a run of marks like `..XO...` taken apart."""
    words: list[str] = []
    for word in re.findall(r"[^\s|,;]+", text.upper()):
        is_run = word.isdigit() or 3 * sum(letter in _MARKS for letter in word) >= 2 * len(word)
        words += word if is_run and word not in ("-1", "10", "11", "12") else [word]
    return words


def _cells(text: str, cols: int) -> list[str]:
    """A row's squares. Between bars, commas or tabs, a blank is an empty square."""
    for separator in "|,;\t":
        parts = [part.strip().upper() for part in text.split(separator)]
        if len(parts) > cols and not parts[0]:
            del parts[0]
        while len(parts) > cols and not parts[-1]:
            del parts[-1]
        if len(parts) == cols and all(len(_words(part)) <= 1 for part in parts):
            return parts
    return _words(text)


def _looks_like_a_row(text: str, cols: int) -> bool:
    cells = _cells(text, cols)
    if len(cells) == cols and all(cell in _MARKS for cell in cells):
        return True
    if _RULE.fullmatch(text) or _are_labels(_words(text), cols):
        return False
    if text.count("|") >= max(2, cols - 1):
        return True
    marks = sum(cell in _MARKS for cell in cells)
    is_short = all(len(cell) <= 2 for cell in cells) or (len(cells) == cols and "," in text)
    return is_short and cols - 2 <= len(cells) <= cols + 3 and marks >= max(2, len(cells) / 2)


def _are_labels(words: Sequence[str], length: int) -> bool:
    """Whether these count along an axis: from 0, 1 or A, in either direction."""
    axes = [[*map(str, range(first, first + length))] for first in (0, 1)]
    axes.append([*"ABCDEFGHIJKL"[:length]])
    return [word.upper() for word in words] in [*axes, *(axis[::-1] for axis in axes)]


def _without_surplus(lines: list[_Line], cols: int, rows: int) -> list[_Line]:
    """Drop the lines that could be rows, like `---` and `0 1 2`, when there are rows to spare."""
    if len(lines) > rows:
        lines = [line for line in lines if not _RULE.fullmatch(line.text)]
    ends = [line for line in lines[:1] + lines[-1:] if _are_labels(_words(line.text), cols)]
    if len(lines) - len(ends) == rows:
        return [line for line in lines if all(line is not end for end in ends)]
    return lines


def _without_labels(lines: list[_Line], cols: int) -> list[_Line]:
    """Drop row numbers, unless the rows are whole without doing so."""
    for pattern, label, rest in ((_LEFT_LABEL, 1, 2), (_RIGHT_LABEL, 2, 1)):
        rows = [_cells(line.text, cols) for line in lines]
        used = {cell for row in rows for cell in row}
        is_whole = all(len(row) == cols for row in rows) and used <= _MARKS.keys()
        found = [match for line in lines if (match := pattern.fullmatch(line.text))]
        if is_whole and not _mixes_notations(used):
            break
        if _are_labels([match[label] for match in found], len(lines)):
            lines = [_Line(line.number, m[rest]) for line, m in zip(lines, found, strict=True)]
    return lines


def _mixes_notations(used: set[str]) -> bool:
    """A 0 among letters could be an O as well as an empty square."""
    return bool(used & {*"XO"} and used & {*"0123"})


def _checked_cells(line: _Line, cols: int) -> list[str]:
    cells = _cells(line.text, cols)
    place = f'line {line.number}, "{printable(shorten(line.text.strip(), 60))}"'
    if len(cells) != cols:
        raise InputError(f"{place}, has {counted(len(cells), 'square')}, but a row has {cols}")
    for cell in cells:
        if cell not in _MARKS:
            raise InputError(
                f'{place}: "{printable(shorten(cell, 20))}" is not a mark; write X or 1 for the '
                "first player, O or 2 for the second, . or 0 for empty, and # for blocked"
            )
    return cells
