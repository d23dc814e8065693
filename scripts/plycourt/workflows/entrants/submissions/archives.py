"""Unpacking zip files that strangers have made. Their entries are checked before any is written."""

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
MAX_DOWNLOAD_BYTES = 4 * 10**9  # unpacked
LISTING_BYTES = 500 * MAX_ENTRIES  # a zip file ends with the list of its entries

_ENTRY_MARK = b"PK\1\2"
_ENCRYPTED = 0x1


class ArchiveEntry(NamedTuple):
    """A file or a folder in a zip file, with its path split into parts."""

    info: ZipInfo
    parts: tuple[str, ...]


class RefusedItem(NamedTuple):
    """A file or a folder of a class's download that was not unpacked, and the reason."""

    place: Path | None
    """Where the item would have been unpacked, or None if its path is not safe to create."""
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
        """Count one more file, and raise `InputError` if that takes the student over a limit."""
        self.files += 1
        self.size += size
        if ".py" in map(str.lower, Path(name).suffixes):
            self.source += size
        if self.files > MAX_FILES or self.size > self.max_bytes:
            limit = f"{MAX_FILES:,} files and {format_size(self.max_bytes)}"
            raise InputError(f"it is over the limit of {limit} for one student")
        if self.source > self.max_source:
            raise InputError(f"it holds over {format_size(self.max_source)} of Python source")


def unpack(archive: Path, target: Path, allowance: SizeAllowance) -> None:
    """Unpack one student's zip file within their `allowance`. Raises `InputError`."""
    with _explained(archive.name), _open(archive) as zipped:
        members = _members(zipped)
        _check(members, allowance)
        _write(zipped, members, target)


def unpack_download(archive: Path, target: Path) -> list[RefusedItem]:
    """Unpack a whole class's zip file, and return the items that were refused.

    Each file or folder at its top is checked apart, so that one student cannot spoil it for all.
    """
    refused = []
    total = 0
    with _explained(archive.name), _open(archive) as zipped:
        refuse_a_crowded_archive(zipped.namelist())
        for top, members in _by_item(_members(zipped)).items():
            try:
                with _explained(""):
                    _check(members, SizeAllowance())
                    total += sum(member.info.file_size for member in members)
                    if total > MAX_DOWNLOAD_BYTES:
                        break
                    _write(zipped, members, target)
            except InputError as error:
                is_folder = any(len(member.parts) > len(top) for member in members)
                refused.append(RefusedItem(_stand_in(target, top, is_folder), str(error)))
    if total > MAX_DOWNLOAD_BYTES:
        limit = format_size(MAX_DOWNLOAD_BYTES)
        raise InputError(f"{archive.name} unpacks to more than the limit of {limit}")
    return refused


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn whatever goes wrong with the zip file `name` into an error that the user can act on."""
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
    """Open a zip file, unless it has too many entries.

    The entries are counted by the bytes that begin each one, which is far quicker than listing
    them.
    """
    with archive.open("rb") as file:
        file.seek(max(0, archive.stat().st_size - LISTING_BYTES))
        if file.read().count(_ENTRY_MARK) > MAX_ENTRIES:
            raise InputError(f"it has more than {MAX_ENTRIES:,} entries")
    try:
        return ZipFile(archive, metadata_encoding="utf-8")  # macOS writes that, and does not say so
    except UnicodeDecodeError:
        return ZipFile(archive)


def _members(zipped: ZipFile) -> list[ArchiveEntry]:
    """List the entries, except for clutter and virtual environments, which are never unpacked."""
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
    """Whether a path leads out of its folder. On Windows a part like D:x does so wherever it is."""
    return any(part == ".." or PureWindowsPath(part).anchor for part in parts)


def _by_item(members: Sequence[ArchiveEntry]) -> dict[tuple[str, ...], list[ArchiveEntry]]:
    """Group the entries by their top file or folder, below any folders that wrap the whole."""
    files = [m.parts[:-1] for m in members if not (_climbs(m.parts) or m.info.is_dir())]
    wrapper = tuple(commonprefix(files))  # noqa: RUF071 - these are lists of parts
    items = defaultdict(list)
    for member in members:
        is_inside = member.parts[: len(wrapper)] == wrapper
        depth = len(wrapper) + 1 if is_inside else 1
        items[member.parts[:depth]].append(member)
    return items


def _check(members: Sequence[ArchiveEntry], allowance: SizeAllowance) -> None:
    """Raise `InputError` if any entry is unsafe to unpack, or they are more than the `allowance`.

    The stated sizes can be believed, since zipfile reads no more than an entry says that it holds.
    """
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
    """Create an empty file or folder in a refused item's place, so that its owner is found."""
    path = target.joinpath(*top)
    if _climbs(top) or not path.is_relative_to(target):
        return None
    try:
        (path if is_folder else path.parent).mkdir(parents=True, exist_ok=True)
        path.touch()
    except OSError:
        return None
    return path
