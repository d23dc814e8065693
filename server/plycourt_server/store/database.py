"""One connection to a results file: opening it, what can go wrong, and leaving it in one piece.

During a run the newest games are in SQLite's write-ahead log, beside the file. People copy and mail
the one file that they were told of, so every orderly end puts the games into that.

The file holds students' code and marks, so only its owner may read it. SQLite gives the files that
it makes beside it (`-wal`, `-shm` and `-journal`) the same permissions.
"""

import os
import re
import sqlite3
import stat
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, count
from pathlib import Path, PurePath

from plycourt_protocol.common.errors import HostError, InputError, PlycourtError
from plycourt_server.system import blame_host

BUSY_SECONDS = 10.0
READERS_SECONDS = 1.0  # to wait for readers to finish, before the file is written anew instead
CACHE_PAGES = 100  # appending needs few, and the default would let the referee grow with the file
LOG_SUFFIXES = ("-wal", "-shm")

_START_LOGGING = "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;"
# macOS needs fullfsync as well, or a commit may get no further than the drive's cache.
_SYNCED = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
_UNSYNCED = "PRAGMA synchronous = NORMAL; PRAGMA fullfsync = OFF;"

_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program has it locked",
    sqlite3.SQLITE_LOCKED: "another program has it locked",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the system refused. Is the disk full? Or over quota, or gone?",
    sqlite3.SQLITE_NOMEM: "the system is out of memory",
    sqlite3.SQLITE_PERM: "permission is denied",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "SQLite cannot make its files beside it; is the folder read-only?",
}


def explain(path: Path, error: Exception, *, writing: bool = False) -> PlycourtError:
    """Turn an error from SQLite or from decoding into one that tells the user the cause.

    Any error that is not the system's doing means that the file is damaged.
    """
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if (cause := _CAUSES.get(code)) is None:
        return InputError(f"{path} is damaged ({error}); it was left as it is")
    if code == sqlite3.SQLITE_CANTOPEN:  # SQLite keeps the reason to itself
        try:
            path.open("rb").close()
        except OSError as reason:
            blame_host(reason)
            cause = reason.strerror or cause
    if writing:
        return HostError(f"cannot write to {path}: {cause}")
    return InputError(f"cannot read {path}: {cause}")


@contextmanager
def explained(path: Path, *, writing: bool = False) -> Iterator[None]:
    """Within the block, replace errors from SQLite or from decoding by what `explain` gives."""
    try:
        yield
    except InputError:
        raise
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise explain(path, error, writing=writing) from None


def uri_of(path: PurePath) -> str:
    """Write a path as a URI that SQLite accepts.

    SQLite refuses a URI with a host, so a network drive's goes in the path: file:////host/share.
    """
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """Open a connection that any thread may use. `mode` is the URI's query, like `mode=ro`."""
    uri = f"{uri_of(path.resolve())}?{mode}"
    return sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, check_same_thread=False)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Make a new, empty, private file beside `path`, to be filled and then put in its place.

    If the draft is still there when the block ends, it is deleted.
    """
    descriptor, name = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    os.close(descriptor)
    try:
        yield Path(name)
    finally:
        with suppress(OSError):
            Path(name).unlink()


def remove_logs(path: Path) -> None:
    """Delete the logs of a file that has gone, or SQLite would replay them into its successor."""
    for suffix in LOG_SUFFIXES:
        Path(f"{path}{suffix}").unlink(missing_ok=True)


class Database:
    """The connection to one results file, which is replaced if the file has to be written anew.

    A file is left exactly as it was until `prepare_to_write` is first called. From then on, commits
    go to the write-ahead log, until `leave_whole` moves them into the file. Both methods first make
    the file again if somebody has deleted or moved it. So `sql` and `path` may change, and callers
    must not keep them.
    """

    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path = path
        self.sql: sqlite3.Connection
        self._is_logging = False
        self._is_syncing = False
        self.was_removed = False
        """Whether the file was deleted or moved while it was being written, and so made again."""
        with explained(path):
            self._open(path.resolve(), writable)

    def prepare_to_write(self, *, synced: bool = False) -> None:
        """Get ready for the next transaction.

        Every commit survives the end of this process. One that is `synced` also waits for the
        disk, and so survives a power cut.
        """
        self._recover()
        if not self._is_logging:  # not sooner: a file that is refused must stay as it was
            self._make_private()
            self.sql.executescript(_START_LOGGING + _UNSYNCED)
            self._is_logging, self._is_syncing = True, False
        if synced != self._is_syncing:
            self.sql.executescript(_SYNCED if synced else _UNSYNCED)
            self._is_syncing = synced

    def leave_whole(self) -> None:
        """Move everything from the log into the file, even if it has readers. It stays open."""
        try:
            if self.sql.execute("PRAGMA journal_mode").fetchone() == ("wal",):
                self._recover()
                self._empty_the_log()
        except (sqlite3.Error, OSError) as error:
            why = error if isinstance(error, OSError) else explain(self.path, error, writing=True)
            raise HostError(f"{why}; keep {self.path}-wal with it, for the last games") from None

    def _open(self, place: Path, writable: bool) -> None:
        self._place = place
        self._identity = place.stat()
        self._is_logging = False
        self.sql = connect(place, "mode=rw" if writable else "mode=ro")
        try:
            self.sql.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            self.sql.close()
            # A file that was left in write-ahead mode wants a folder that can be written to.
            code, log = error.sqlite_errorcode & 0xFF, Path(f"{place}-wal")
            if writable or code not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise
            if os.access(place.parent, os.W_OK):
                raise
            if log.exists() and log.stat().st_size:
                raise InputError(
                    f"the last games of {self.path} are in {log.name}, which cannot be read in a "
                    "read-only folder; copy both files to another"
                ) from None
            self.sql = connect(place, "mode=ro&immutable=1")
        self.sql.execute("PRAGMA temp_store = MEMORY")
        if writable:
            self.sql.execute(f"PRAGMA cache_size = {CACHE_PAGES}")

    def _make_private(self) -> None:
        """Take away other accounts' access, which a copy or an older release's file may give."""
        for suffix in ("", *LOG_SUFFIXES):
            file = Path(f"{self._place}{suffix}")
            # It may not be there, or be another account's, or be on a disk with no permissions.
            with suppress(OSError):
                file.chmod(file.stat().st_mode & stat.S_IRWXU)

    def _empty_the_log(self) -> None:
        self._make_private()
        self._is_logging = False
        self.sql.execute("PRAGMA schema_version")  # a log that was never opened cannot be emptied
        self.sql.execute(f"PRAGMA busy_timeout = {READERS_SECONDS * 1000:.0f}")
        busy, pages, moved = self.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy and not 0 <= pages == moved:  # a reader holds on to the file as it was
            self._write_anew(self._place)
            return
        with suppress(sqlite3.OperationalError):  # an idle reader keeps the log there, but empty
            self.sql.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")
        self.sql.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")

    def _recover(self) -> None:
        """Make the file again if it was deleted or moved. The connection can still read it all."""
        with suppress(FileNotFoundError, NotADirectoryError):
            if os.path.samestat(self._identity, self._place.stat()):
                return
        lost = self._place
        folders = (*lost.parents, Path(tempfile.gettempdir()))
        folder = next(f for f in folders if f.is_dir() and os.access(f, os.W_OK))
        names = chain([lost.name], (f"{lost.stem}-{n}{lost.suffix}" for n in count(1)))
        place = next(folder / name for name in names if not os.path.lexists(folder / name))
        with suppress(sqlite3.Error):  # if it was only moved, that file gets its last games too
            self.sql.execute("PRAGMA wal_checkpoint(PASSIVE)")
        self._write_anew(place)
        self.was_removed = True
        if place != lost:
            self.path = place

    def _write_anew(self, place: Path) -> None:
        with draft_of(place) as draft:
            with closing(sqlite3.connect(draft)) as copy:
                self.sql.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            draft.replace(place)
        self.sql.close()
        remove_logs(place)
        self._open(place, writable=True)
