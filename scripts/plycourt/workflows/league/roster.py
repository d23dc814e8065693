"""A league's two spreadsheets: the roster that comes in, and the links that go out."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from plycourt.files import read_text
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import split_lines
from plycourt_server.model.entrant import Student
from plycourt_server.reports.as_csv import csv_text
from plycourt_server.store.database import draft_of

MAX_STUDENTS = 1000
MAX_LINES = 10_000  # blank ones included
MAX_LINE_LENGTH = 100_000  # a gradebook has a column for each assignment
MAX_HEADING_ROW = 50  # titles may stand above the headings
MAX_NAME_LENGTH = 80
LINK_COLUMNS = ["name", "student_id", "link"]  # a link is last, so none is copied with a comma

_NAMES = ("name", "fullname", "studentname", "student")
_FIRST_NAMES, _LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_IDS = ("studentid", "id", "sid", "idnumber", "identifier")
_WANTED = {*_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_IDS}
_NOT_STUDENTS = ("points possible", "student, test")  # rows of Canvas's gradebook
_JOINERS = re.compile("[\u200c\u200d]")  # part of the spelling of Persian names, for one
_UNSEEN = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\ufeff]")  # they come with pasting


def read_roster(path: Path) -> list[Student]:
    """Read the students from a CSV file, such as a course platform exports.

    Two students may share a name if their ids differ. Raises `InputError`.
    """
    text = read_text(path)
    try:
        lines = split_lines(text, MAX_LINES, MAX_LINE_LENGTH)
        students = list(islice(_students(lines), MAX_STUDENTS + 1))
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    if not 0 < len(students) <= MAX_STUDENTS:
        raise InputError(f"{path} must hold from 1 to {MAX_STUDENTS:,} students")
    for (name, its_id), times in Counter((s.name, s.id) for s in students).items():
        if times > 1:
            way_out = "remove one" if its_id else "remove one, or add a column `id`"
            raise InputError(f'{path} has "{name}" {times} times; {way_out}')
    for its_id, times in Counter(student.id for student in students).items():
        if its_id and times > 1:
            raise InputError(f"{path} gives the id {its_id} to {times} students")
    return students


def write_links(path: Path, links: Sequence[tuple[str, str | None, str]]) -> None:
    """Write students' names, ids and links to a CSV file. Raises `InputError`.

    The file must be new, or one that this function has written. Other students' rows in it are
    kept.
    """
    rows = list(csv.reader(io.StringIO(read_text(path)))) if path.exists() else [LINK_COLUMNS]
    if rows[:1] != [LINK_COLUMNS]:
        raise InputError(f"--links: {path} holds something else; choose another name")
    names = {name for name, _, _ in links}
    kept = [row for row in rows if row and row[0].removeprefix("'") not in names]
    try:
        with draft_of(path) as draft:
            draft.write_text("".join(csv_text([*kept, *links])), encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _students(lines: Sequence[str]) -> Iterator[Student]:
    tables = [_below_the_headings(lines, delimiter) for delimiter in ",;\t|"]
    headings, rows = max(tables, key=lambda table: len(table[0]))
    if not headings:
        raise InputError(f"it has no column headed `name` in its first {MAX_HEADING_ROW} rows")
    columns = {heading: column for column, heading in enumerate(headings) if heading in _WANTED}
    for line, cells in rows:
        if not _tidy("".join(cells)):
            continue
        if len(headings) == 1:  # a list typed by hand, in which a comma is part of the name
            cells = [", ".join(filter(None, map(_tidy, cells)))]
        elif _tidy("".join(cells[len(headings) :])):
            raise InputError(f"line {line} has more cells than headings; put its name in quotes")
        row = {key: _tidy(cells[column]) for key, column in columns.items() if column < len(cells)}
        parts = [_cell(row, _FIRST_NAMES), _cell(row, _LAST_NAMES)]
        name = _cell(row, _NAMES) or " ".join(filter(None, parts))
        are_headings = bool(row) and all(_key(cell) == key for key, cell in row.items())
        if are_headings or name.lower() in _NOT_STUDENTS:
            continue
        if not _is_a_name(name):
            raise InputError(
                f"line {line} needs a name, of up to {MAX_NAME_LENGTH} plain characters"
            )
        yield Student(name=name, id=_cell(row, _IDS) or None)


def _below_the_headings(
    lines: Sequence[str], delimiter: str
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The headings, if this delimiter finds any, and the numbered rows below, yet to be read."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, cells) for cells in reader)
    for _, cells in islice(rows, MAX_HEADING_ROW):
        keys = [*map(_key, cells)]
        if set(keys) & {*_NAMES, *_LAST_NAMES}:
            return keys, rows
    return [], rows


def _is_a_name(text: str) -> bool:
    is_plain = _JOINERS.sub("", text).isprintable()
    return is_plain and len(text) <= MAX_NAME_LENGTH and any(map(str.isalnum, text))


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]", "", heading.lower())


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", cell)).split())


def _cell(row: dict[str, str], headings: Sequence[str]) -> str:
    return next((row[heading] for heading in headings if row.get(heading)), "")
