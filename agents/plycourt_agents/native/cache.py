"""Machine code on disk: a file for each key. It only saves time, so its failures are silent."""

import os
import zlib
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

MOST_BYTES = 100 * 10**6
SUFFIX = ".compiled"


def cache_folder() -> Path:
    chosen = os.environ.get("PLYCOURT_CACHE")
    return Path(chosen) if chosen else user_cache_path("plycourt", appauthor=False)


def read(key: str) -> bytes | None:
    """What was written under `key`, unless it is missing or damaged."""
    path = cache_folder() / f"{key}{SUFFIX}"
    with suppress(OSError):
        os.utime(path)  # so that the entries in use are the last to go
    try:
        return zlib.decompress(path.read_bytes())
    except (OSError, zlib.error):
        return None


def write(key: str, content: bytes) -> None:
    """Store `content`. Renaming it into place keeps other processes from reading half of it."""
    folder = cache_folder()
    draft = folder / f"draft-{uuid4().hex}{SUFFIX}"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(zlib.compress(content))
        draft.replace(folder / f"{key}{SUFFIX}")
        _drop_least_used(folder)


def _drop_least_used(folder: Path) -> None:
    entries = sorted(
        ((path.stat(), path) for path in folder.glob(f"*{SUFFIX}")),
        key=lambda entry: -entry[0].st_mtime,
    )
    total = 0
    for status, path in entries:
        total += status.st_size
        if total > MOST_BYTES:
            path.unlink(missing_ok=True)
