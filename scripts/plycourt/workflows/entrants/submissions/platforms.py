"""Finding each student's files in a download of Canvas, Moodle, Gradescope or GitHub Classroom."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

import msgspec

from plycourt_client.adapters.agent_files import MAX_SCRIPT_BYTES, contents
from plycourt_client.adapters.sources import read_source
from plycourt_client.adapters.submissions import holds_a_bot
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import decode_text
from plycourt_server.model.entrant import Student

METADATA = "submission_metadata.yml"

_CANVAS = re.compile(
    r"(?is)(?P<name>.+?)_(?P<late>late_)?(?P<id>[1-9]\d*)_"
    r"(?:(?P<number>[1-9]\d{3,})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_CANVAS_SUFFIX = re.compile(r"(-\d+|-[0-9a-f-]{36}| \(\d+\))+(?=\.\w+$)")
_MOODLE = re.compile(r"(?s)(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_GRADESCOPE = re.compile(r"submission_(\d+)")


class HandIn(NamedTuple):
    """What one student, or one team, has handed in."""

    students: tuple[Student, ...]
    parts: dict[str, Path]
    """The files and folders, each by the name that its student gave it, or "." for the whole."""
    superseded: Sequence[Path] = ()
    """Earlier uploads, which a newer file of the same name has replaced."""


def find_hand_ins(folder: Path) -> tuple[Path, list[HandIn]]:
    """Return the folder that holds a platform's hand-ins, and those hand-ins.

    That folder may be below the one given. A folder that is no platform's download has no hand-ins.
    """
    inner = folder
    while True:
        paths = contents(inner)
        for read in (_gradescope, _moodle, _canvas, _classroom):
            if found := read(paths):
                return inner, found
        if len(paths) != 1 or not paths[0].is_dir() or paths[0].is_symlink():
            return folder, []
        inner = paths[0]


def owner_in(name: str) -> str | None:
    """Return the student's id, if this names a file or folder of Canvas's or Moodle's download."""
    match = _MOODLE.fullmatch(name) or _CANVAS.fullmatch(name)
    return match["id"] if match else None


def _canvas(paths: Sequence[Path]) -> list[HandIn]:
    """Read Canvas's files, which are named like `lastfirst_[LATE_]STUDENT_FILE_name[-N].ext`.

    Ordinary names with dates in them can look the same, so the folder as a whole must fit too.
    """
    matches = {path: m for path in paths if path.is_file() and (m := _CANVAS.fullmatch(path.name))}
    owners = {(match["id"], match["name"]) for match in matches.values()}
    ids = {number for number, _ in owners}
    is_lone = len(ids) == 1 and sum(map(holds_a_bot, matches)) > 1
    if 2 * len(matches) <= len(paths) or len(ids) < len(owners) or is_lone:
        return []
    files = defaultdict(list)
    for path in sorted(matches, key=lambda path: -int(matches[path]["number"] or 0)):
        files[matches[path]["id"]].append(path)
    found = []
    for number, own in files.items():
        late = any(matches[path]["late"] for path in own)
        student = Student(name=matches[own[0]]["name"], id=number, platform="canvas", late=late)
        parts = _as_named({path: matches[path]["file"] or matches[path]["page"] for path in own})
        found.append(HandIn((student,), parts, [p for p in own if p not in parts.values()]))
    return sorted(found, key=lambda hand_in: hand_in.students[0].name)


def _as_named(files: dict[Path, str]) -> dict[str, Path]:
    """Give one student's files back the names that they had. `files` has the newest first.

    Canvas adds a number to a name that it has seen before, as browsers do. The number stays only if
    the student's code uses it, or a newer file has taken the plain name.
    """
    code = (p for p in files if p.suffix.lower() == ".py" and p.stat().st_size < MAX_SCRIPT_BYTES)
    source = "".join(map(read_source, code))
    parts: dict[str, Path] = {}
    for path, name in files.items():
        plain = _CANVAS_SUFFIX.sub("", name)
        is_meant = plain in parts or (name in source and plain not in source)
        parts.setdefault(name if is_meant else plain, path)
    return parts


def _moodle(paths: Sequence[Path]) -> list[HandIn]:
    """Read Moodle's folders, named like `Full Name_ID_assignsubmission_file[_]`.

    In a download without folders, each file has that before its own name.
    """
    found: dict[str, HandIn] = {}
    for path in paths:
        if match := _MOODLE.fullmatch(path.name):
            student = Student(name=match["name"], id=match["id"], platform="moodle")
            parts = found.setdefault(match["id"], HandIn((student,), {})).parts
            parts[match["file"] or ("." if "." not in parts else f"part {len(parts)}")] = path
    return list(found.values())


class _Submitter(msgspec.Struct, rename=lambda field: f":{field}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Metadata(msgspec.Struct, rename=lambda field: f":{field}"):
    submitters: list[_Submitter] | str = ""
    created_at: str = ""


def _gradescope(paths: Sequence[Path]) -> list[HandIn]:
    """Read Gradescope's folders, named like `submission_NUMBER`, and its list of who sent each."""
    folders = {p.name: p for p in paths if p.is_dir() and _GRADESCOPE.fullmatch(p.name)}
    listing = next((path for path in paths if path.name == METADATA), None)
    if not folders or not (listing or len(folders) == len(paths)):
        return []
    metadata = _read_metadata(listing) if listing else {}
    found = []
    # Not every zip file keeps an empty folder.
    for name in sorted(folders.keys() | filter(_GRADESCOPE.fullmatch, metadata)):
        students = tuple(_submitters(metadata.get(name, _Metadata())))
        unnamed = Student(name=name, id=name.partition("_")[2])
        found.append(
            HandIn(students or (unnamed,), {".": folders[name]} if name in folders else {})
        )
    return found


def _submitters(metadata: _Metadata) -> Iterator[Student]:
    for person in () if isinstance(metadata.submitters, str) else metadata.submitters:
        if name := person.name or person.email or person.sid:
            number, submitted = person.sid or person.email or None, metadata.created_at or None
            yield Student(name=name, id=number, platform="gradescope", submitted=submitted)


def _read_metadata(path: Path) -> dict[str, _Metadata]:
    import yaml

    # This loader makes nothing but text, lists and maps, so an id keeps its leading zeros.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        document = yaml.load(decode_text(path.read_bytes()), loader) or {}
        return msgspec.convert(document, dict[str, _Metadata])
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"cannot read the students' names in {path.name}: {error}") from None


def _classroom(paths: Sequence[Path]) -> list[HandIn]:
    """Read GitHub Classroom's repositories, which are named like `assignment-user`.

    A plain folder of bots may look the same, so each student is named after the whole folder's
    name.
    """
    repositories = [path for path in paths if path.is_dir()]
    if len(repositories) < 2 or any(path.suffix.lower() == ".py" for path in paths):
        return []
    shared = commonprefix([path.name for path in repositories])  # noqa: RUF071
    prefix = "".join(shared.rpartition("-")[:2])
    # `gh classroom clone` names the folder after the assignment, which is the surer sign.
    if prefix.startswith(named := repositories[0].parent.name.removesuffix("submissions")):
        prefix = named if named.endswith("-") else prefix
    if not prefix or not any(map(holds_a_bot, repositories)):
        return []
    return [
        HandIn((Student(name=p.name, id=p.name[len(prefix) :], platform="classroom"),), {".": p})
        for p in repositories
    ]
