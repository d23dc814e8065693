"""The files of each entrant as they were when it entered.

A version is named by the digest of its files, so one store serves the whole process. It is a
nameless SQLite database, which spills to the disk when it grows and is gone when the process is.
A results file and a cluster's worker get their copies from it, and give them back to it.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from plycourt_protocol.common.errors import HostError
from plycourt_server.model.entrant import Entrant
from plycourt_server.system import blame_host

CODE_SUFFIXES = {
    *(".py", ".so", ".pyd", ".js", ".mjs", ".cjs", ".ts", ".java", ".jar", ".class"),
    *(".sh", ".rb", ".pl", ".lua", ".php", ".jl", ".r", ".exe", ".dll", ".bat", ".ps1"),
}

_store = sqlite3.connect("", isolation_level=None, check_same_thread=False)
_store.execute("CREATE TABLE files (digest, name, executable, content, PRIMARY KEY (digest, name))")


class File(NamedTuple):
    name: str
    """As in `Files.names`."""
    executable: int
    content: bytes | None
    """None if it could not be read."""

    @property
    def is_code(self) -> bool:
        """The rest is data, which its agent may well write to."""
        suffix = Path(self.name).suffix.lower()
        return suffix in CODE_SUFFIXES or (bool(self.executable) and suffix in ("", ".out", ".bin"))


def capture(folder: str | None, names: Sequence[str]) -> str | None:
    """Keep these files as they are now. Returns their digest, or None if there are none."""
    return keep_new([read_file(Path(folder or "", name), name) for name in names])


def keep_text(name: str, text: str) -> str | None:
    """The same for one file that has been read already."""
    return keep_new([File(name, 0, text.encode())])


def part_of(digest: str | None, names: Sequence[str]) -> str | None:
    """The same for some of a version's files."""
    return keep_new([file for file in files_in(digest) if file.name in names])


def keep_new(files: Sequence[File]) -> str | None:
    """The same for files that have been read already."""
    if not files:
        return None
    digest = digest_of(files)
    keep(digest, sorted(files, key=lambda file: file.name))
    return digest


def digest_of(files: Iterable[File]) -> str:
    """The name of the version that is made of these files. Never change its values."""
    whole = hashlib.sha256()
    for name, _, content in sorted(files, key=lambda file: file.name):
        whole.update(name.encode(errors="replace") + b"\0")
        whole.update(b"missing" if content is None else hashlib.sha256(content).digest())
    return whole.hexdigest()


def keep(digest: str, files: Iterable[File]) -> None:
    for file in files:
        _execute("INSERT OR IGNORE INTO files VALUES (?,?,?,?)", digest, *file)


def is_kept(digest: str | None) -> bool:
    return digest is None or bool(_execute("SELECT 1 FROM files WHERE digest = ?", digest))


def files_in(digest: str | None) -> list[File]:
    rows = _execute("SELECT name, executable, content FROM files WHERE digest = ?", digest)
    return [File(*row) for row in rows]


def names_in(digest: str | None) -> set[str]:
    """The names of a version's files, without reading the files."""
    return {name for (name,) in _execute("SELECT name FROM files WHERE digest = ?", digest)}


def forget(digest: str | None) -> None:
    _execute("DELETE FROM files WHERE digest = ?", digest)


def forget_all() -> None:
    _execute("DELETE FROM files")


def changed_files(entrant: Entrant) -> list[File]:
    """Those that are now different in its own folder, or gone from it."""
    files = [] if entrant.files.download else files_in(entrant.digest)
    folder = Path(entrant.files.folder or "")
    return [f for f in files if read_file(folder / f.name, f.name).content != f.content]


def read_file(path: Path, name: str) -> File:
    """The file at `path` as it is now, to be known as `name` in a version."""
    try:
        # Not os.access, by which every file on Windows is executable, and so would be code.
        return File(name, int(bool(path.stat().st_mode & 0o111)), path.read_bytes())
    except OSError as error:
        blame_host(error)
        return File(name, 0, None)


def _execute(statement: str, *values: object) -> list[Any]:
    try:
        return _store.execute(statement, values).fetchall()
    except sqlite3.OperationalError as error:
        raise HostError(f"cannot keep the agents' files in the temporary folder: {error}") from None
