"""A league's two spreadsheets: the roster that comes in, and the links that go out."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from plycourt.files import read_text
from plycourt_protocol.errors import InputError
from plycourt_server.model.entrant import Student
from plycourt_server.reports.as_csv import csv_text
from plycourt_server.store.database import draft_of

MOST_STUDENTS = 1000
LONGEST_NAME = 80
LINK_COLUMNS = ["name", "student_id", "link"]  # last, so that it is copied with nothing after it

_NAMES = ("name", "fullname", "studentname", "student")
_FIRST_NAMES, _LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_IDS = ("studentid", "id", "sid", "idnumber", "identifier")
_NOT_STUDENTS = ("points possible", "student, test")  # rows of Canvas's gradebook
_JOINERS = re.compile("[\u200c\u200d]")  # part of the spelling of Persian names, for one
_UNSEEN = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\ufeff]")  # they come with pasting


def read_roster(path: Path) -> list[Student]:
    """Two students with one name are told apart by their ids. Raises `InputError`."""
    try:
        students = list(_students(read_text(path)))
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    if not 0 < len(students) <= MOST_STUDENTS:
        raise InputError(f"{path} must hold from 1 to {MOST_STUDENTS:,} students")
    for (name, its_id), times in Counter((s.name, s.id) for s in students).items():
        if times > 1:
            way_out = "remove one" if its_id else "remove one, or add a column `id`"
            raise InputError(f'{path} has "{name}" {times} times; {way_out}')
    for its_id, times in Counter(student.id for student in students).items():
        if its_id and times > 1:
            raise InputError(f"{path} gives the id {its_id} to {times} students")
    return students


def write_links(path: Path, links: Sequence[tuple[str, str | None, str]]) -> None:
    """Into a new file, or one that this has written, in which other students' rows stay."""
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


def _students(text: str) -> Iterator[Student]:
    tables = [_below_the_headings(text, delimiter) for delimiter in ",;\t|"]
    headings, rows = max(tables, key=lambda table: len(table[0]))
    if not headings:
        raise InputError("it has no column headed `name`")
    for line, cells in rows:
        if len(headings) == 1:  # a list typed by hand, in which a comma is part of the name
            cells = [", ".join(filter(None, cells))]
        elif any(cells[len(headings) :]):
            raise InputError(f"line {line} has more cells than headings; put its name in quotes")
        row = dict(zip(headings, cells, strict=False))
        parts = [_cell(row, _FIRST_NAMES), _cell(row, _LAST_NAMES)]
        name = _cell(row, _NAMES) or " ".join(filter(None, parts))
        if not any(cells) or name.lower() in _NOT_STUDENTS or [*map(_key, cells)] == headings:
            continue
        if not _is_a_name(name):
            raise InputError(f"line {line} needs a name, of up to {LONGEST_NAME} plain characters")
        yield Student(name=name, id=_cell(row, _IDS) or None)


def _below_the_headings(text: str, delimiter: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        keys = [*map(_key, cells)]
        if set(keys) & {*_NAMES, *_LAST_NAMES}:
            return keys, [(reader.line_num, [*map(_tidy, row)]) for row in reader]
    return [], []


def _is_a_name(text: str) -> bool:
    is_plain = _JOINERS.sub("", text).isprintable()
    return is_plain and len(text) <= LONGEST_NAME and any(map(str.isalnum, text))


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]", "", heading.lower())


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", cell)).split())


def _cell(row: dict[str, str], headings: Sequence[str]) -> str:
    return next((row[heading] for heading in headings if row.get(heading)), "")
