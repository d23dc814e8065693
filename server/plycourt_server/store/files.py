"""Creating, checking, locking and opening results files."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from plycourt_protocol import __version__
from plycourt_protocol.errors import InputError
from plycourt_server.model.config import RunConfig
from plycourt_server.store.results import About, Results, damaged, to_json
from plycourt_server.system import this_machine

APPLICATION_ID = int.from_bytes(b"PlyC")
FORMAT_VERSION = 1
BUSY_SECONDS = 10.0
CACHE_PAGES = 100  # appending needs few, and the default would let the referee grow with the file


def create_results(path: Path, config: RunConfig) -> None:
    """Make a file for a run. It appears whole or not at all, and never in another's place."""
    if path.is_dir():
        raise InputError(f"--out: {path} is a folder; name a new file, such as {path / 'run.db'}")
    if os.path.lexists(path):
        raise _exists(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.touch()
        _write_start(draft, config)
        for left_over in ("-wal", "-shm"):  # of a file since deleted; SQLite would replay them
            Path(f"{path}{left_over}").unlink(missing_ok=True)
        _put_in_place(draft, path)
    except FileExistsError:
        raise _exists(path) from None
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"cannot write {path}: {getattr(error, 'strerror', error)}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def read_results(path: Path, *, snapshot: bool = True) -> Iterator[Results]:
    """Open a file to read, even during its run. A `snapshot` does not see games saved later."""
    _check_identity(path)
    with closing(_connect(path, "mode=ro")) as db:
        if snapshot:
            db.execute("BEGIN")
        yield Results(path, db)


@contextmanager
def write_results(path: Path) -> Iterator[Results]:
    """Open a file as its only writer."""
    _check_identity(path)
    with _writers_lock(path), closing(_connect(path, "mode=rw")) as db:
        _check_soundness(path, db)
        results = Results(path, db)
        if not os.access(path, os.W_OK):
            raise InputError(f"cannot write to {path}: it is read-only")
        try:
            yield results
        finally:
            with suppress(sqlite3.Error):  # back to a single file, unless a reader is still there
                db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")


def _exists(path: Path) -> InputError:
    return InputError(f"{path} already exists; choose another --out, or: plycourt resume {path}")


def _write_start(path: Path, config: RunConfig) -> None:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    about = About(version=__version__, created=created, machines=[this_machine()])
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            f"PRAGMA journal_mode = MEMORY; PRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; BEGIN;"
            + files(__package__).joinpath("schema.sql").read_text()
        )
        rows = [("config", to_json(config)), ("about", to_json(about))]
        db.executemany("INSERT INTO run VALUES (?, ?)", rows)


def _put_in_place(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except FileExistsError:
        raise
    except OSError:  # a file system without hard links
        path.touch(exist_ok=False)
        draft.replace(path)


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?{mode}"
    try:
        return sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, check_same_thread=False)
    except sqlite3.Error as error:
        raise InputError(f"cannot open {path}: {error}") from None


def _check_identity(path: Path) -> None:
    """Read the header alone, in a mode that can change nothing."""
    if not path.is_file():
        raise InputError(f"{path} is {'a folder' if path.is_dir() else 'not there'}")
    with closing(_connect(path, "immutable=1")) as db:
        try:
            # Mid-run, the header may count pages that are still in the write-ahead log.
            db.execute("PRAGMA writable_schema = ON")
            (application,) = db.execute("PRAGMA application_id").fetchone()
            (version,) = db.execute("PRAGMA user_version").fetchone()
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
                raise damaged(path, error) from None
            application = None
    if application != APPLICATION_ID:
        raise InputError(f"{path} is not a Plycourt results file")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} was written by a newer Plycourt (format {version}; this one reads up to "
            f"{FORMAT_VERSION}); upgrade to open it"
        )


def _check_soundness(path: Path, db: sqlite3.Connection) -> None:
    try:
        db.execute(f"PRAGMA cache_size = {CACHE_PAGES}")
        (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        raise damaged(path, error) from None
    if verdict != "ok":
        raise damaged(path, sqlite3.DatabaseError(verdict.splitlines()[-1]))


@contextmanager
def _writers_lock(path: Path) -> Iterator[None]:
    """An exclusive transaction on an empty database: portable, and it dies with its process."""
    lock = Path(f"{path.resolve()}-lock")
    try:
        db = sqlite3.connect(lock, timeout=0, isolation_level=None)
    except sqlite3.Error as error:
        raise InputError(f"cannot write beside {path}: {error}") from None
    with closing(db):
        try:
            db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except sqlite3.Error:
            raise InputError(f"another plycourt is writing to {path}; let it finish") from None
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()
