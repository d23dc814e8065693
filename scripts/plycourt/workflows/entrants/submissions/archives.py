"""Unpacking zip files that strangers have made. What one holds is judged before it is written."""

import errno
import stat
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path, PureWindowsPath
from shutil import copyfileobj
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from plycourt.workflows.entrants.submissions.head_count import refuse_a_crowded_archive
from plycourt_client.adapters.agent_files import (
    ENVIRONMENT_MARKS,
    MAX_BYTES,
    MAX_FILES,
    is_clutter,
)
from plycourt_protocol.common.errors import HostError, InputError
from plycourt_protocol.common.text import shorten
from plycourt_protocol.common.units import format_size

MAX_SOURCE_BYTES = 5 * 10**6  # of one student's Python, which takes 300 times that to parse
MAX_FOLDERS_DEEP = 30
MAX_ENTRIES = 200_000  # in any zip file, clutter included
LARGEST_DOWNLOAD = 4 * 10**9  # unpacked
LISTING_BYTES = 500 * MAX_ENTRIES  # a zip file ends with the list of its entries

_ENTRY_MARK = b"PK\1\2"
_ENCRYPTED = 0x1


class ArchiveEntry(NamedTuple):
    info: ZipInfo
    parts: tuple[str, ...]


class RefusedItem(NamedTuple):
    place: Path | None
    """Where the item would have been; None for one that can have no place."""
    why: str


@dataclass
class SizeAllowance:
    """One student's limits, over all their files and archives, and how much of them is spent."""

    max_bytes: int = MAX_BYTES
    max_source: int = MAX_SOURCE_BYTES
    files: int = 0
    size: int = 0
    source: int = 0

    def spend(self, name: str, size: int) -> None:
        self.files, self.size = self.files + 1, self.size + size
        self.source += size * (".py" in map(str.lower, Path(name).suffixes))
        if self.files > MAX_FILES or self.size > self.max_bytes:
            limit = f"{MAX_FILES:,} files and {format_size(self.max_bytes)}"
            raise InputError(f"it is over the limit of {limit} for one student")
        if self.source > self.max_source:
            raise InputError(f"it holds over {format_size(self.max_source)} of Python source")


def unpack(archive: Path, target: Path, allowance: SizeAllowance) -> None:
    """One student's, whose size `allowance` has passed. Raises `InputError`."""
    with _explained(archive.name), _open(archive) as zipped:
        _check(members := _members(zipped), allowance)
        _write(zipped, members, target)


def unpack_download(archive: Path, target: Path) -> list[RefusedItem]:
    """A whole class's, an item at a time, so that one student cannot spoil it."""
    refused = []
    total = 0
    with _explained(archive.name), _open(archive) as zipped:
        refuse_a_crowded_archive(zipped.namelist())
        for top, members in _by_item(_members(zipped)).items():
            try:
                with _explained(""):
                    _check(members, SizeAllowance())
                    if (total := total + sum(m.info.file_size for m in members)) > LARGEST_DOWNLOAD:
                        break
                    _write(zipped, members, target)
            except InputError as error:
                is_folder = any(len(member.parts) > len(top) for member in members)
                refused.append(RefusedItem(_stand_in(target, top, is_folder), str(error)))
    if total > LARGEST_DOWNLOAD:
        limit = format_size(LARGEST_DOWNLOAD)
        raise InputError(f"{archive.name} unpacks to more than the limit of {limit}")
    return refused


@contextmanager
def _explained(name: str) -> Iterator[None]:
    lead = f"{name} is refused: " if name else ""
    try:
        yield
    except InputError as error:
        raise InputError(f"{lead}{error}") from None
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError):
        raise InputError(f"{lead}it is damaged, or no zip file") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EMFILE):
            raise HostError(f"cannot unpack in the temporary folder: {error.strerror}") from None
        raise InputError(f"{lead}it cannot be unpacked: {error.strerror}") from None


def _open(archive: Path) -> ZipFile:
    """Its entries are first counted by their marks, which is far quicker than listing them."""
    with archive.open("rb") as file:
        file.seek(max(0, archive.stat().st_size - LISTING_BYTES))
        if file.read().count(_ENTRY_MARK) > MAX_ENTRIES:
            raise InputError(f"it has more than {MAX_ENTRIES:,} entries")
    try:
        return ZipFile(archive, metadata_encoding="utf-8")  # macOS writes that, and does not say so
    except UnicodeDecodeError:
        return ZipFile(archive)


def _members(zipped: ZipFile) -> list[ArchiveEntry]:
    """Without clutter and environments, which are never unpacked."""
    if len(zipped.infolist()) > MAX_ENTRIES:
        raise InputError(f"it has more than {MAX_ENTRIES:,} entries")
    # Windows' own tools have written backslashes.
    listed = [
        ArchiveEntry(info, PureWindowsPath(info.filename).parts) for info in zipped.infolist()
    ]
    environments = {
        member.parts[:depth]
        for member in listed
        for depth, part in enumerate(member.parts[:MAX_FOLDERS_DEEP])
        if part in ENVIRONMENT_MARKS and depth
    }

    def is_wanted(member: ArchiveEntry) -> bool:
        folders = (member.parts[:depth] for depth in range(MAX_FOLDERS_DEEP))
        return not any(map(is_clutter, member.parts)) and environments.isdisjoint(folders)

    return [m for m in listed if m.parts and (_climbs(m.parts) or is_wanted(m))]


def _climbs(parts: Sequence[str]) -> bool:
    """On Windows, a part like D:x starts the path afresh wherever it stands."""
    return any(part == ".." or PureWindowsPath(part).anchor for part in parts)


def _by_item(members: Sequence[ArchiveEntry]) -> dict[tuple[str, ...], list[ArchiveEntry]]:
    """By the file or folder that they are of, below any folders that wrap the whole."""
    files = [m.parts[:-1] for m in members if not (_climbs(m.parts) or m.info.is_dir())]
    wrapper = tuple(commonprefix(files))  # noqa: RUF071 - these are lists of parts
    items = defaultdict(list)
    for member in members:
        inside = member.parts[: len(wrapper)] == wrapper
        items[member.parts[: len(wrapper) * inside + 1]].append(member)
    return items


def _check(members: Sequence[ArchiveEntry], allowance: SizeAllowance) -> None:
    """Sizes can be believed, as zipfile reads no further than an entry says that it goes."""
    for member in members:
        info, name = member.info, shorten(member.info.filename, 100)
        if _climbs(member.parts):
            raise InputError(f"the path {name} leads out of its folder")
        if stat.S_ISLNK(info.external_attr >> 16):
            raise InputError(f"{name} is a link")
        if len(member.parts) > MAX_FOLDERS_DEEP:
            raise InputError(f"its folders are nested more than {MAX_FOLDERS_DEEP} deep")
        if info.flag_bits & _ENCRYPTED:
            raise InputError(f"{name} needs a password")
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others inflate unchecked
            raise InputError(f"{name} is compressed by a method other than the usual, Deflate")
        allowance.spend(info.filename, info.file_size)


def _write(zipped: ZipFile, members: Sequence[ArchiveEntry], target: Path) -> None:
    for info, parts in members:
        path = target.joinpath(*parts)
        is_folder = info.filename.endswith(("/", "\\"))
        (path if is_folder else path.parent).mkdir(parents=True, exist_ok=True)
        if not is_folder:
            with zipped.open(info) as packed, path.open("wb") as file:
                copyfileobj(packed, file)


def _stand_in(target: Path, top: tuple[str, ...], is_folder: bool) -> Path | None:
    """Something under the refused item's name, if that is safe, so that its owner is found."""
    path = target.joinpath(*top)
    if _climbs(top) or not path.is_relative_to(target):
        return None
    try:
        (path if is_folder else path.parent).mkdir(parents=True, exist_ok=True)
        path.touch()
    except OSError:
        return None
    return path
