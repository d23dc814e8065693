"""Reading the text files that users name, and writing new files without replacing any.

What Plycourt writes may hold students' code and marks, so files and folders are made for their
owner alone, from the moment that they exist.
"""

import os
import sys
from functools import partial
from itertools import count
from pathlib import Path

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import decode_text
from plycourt_protocol.common.units import format_size

LARGEST_INPUT = 10**7
PRIVATE_FILE = 0o600
ORDINARY_FILE = 0o666
PRIVATE_FOLDER = 0o700


def read_text(path: Path) -> str:
    """The text of a file, or of standard input for `-`, however it was saved."""
    try:
        with open(sys.stdin.fileno() if str(path) == "-" else path, "rb") as file:  # noqa: PTH123
            data = file.read(LARGEST_INPUT + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > LARGEST_INPUT:
        raise InputError(f"{path} is larger than the limit of {format_size(LARGEST_INPUT)}")
    return decode_text(data)


def check_free(path: Path, flag: str) -> None:
    """Refuse a file that could not be created, before the work that is to fill it."""
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; choose another {flag}")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(f"cannot write {path}: {path.parent} is no folder that you may write in")


def write_new(path: Path, content: str | bytes, *, private: bool = True) -> None:
    """Create a file. One that exists is never overwritten.

    Only its owner can read a `private` one. For any other, the user's umask decides.
    """
    opener = partial(os.open, mode=PRIVATE_FILE if private else ORDINARY_FILE)
    try:
        with open(path, "xb", opener=opener) as file:
            file.write(content.encode() if isinstance(content, str) else content)
    except FileExistsError:
        raise InputError(f"{path} already exists; remove it or choose another name") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def unused_path(stem: str, suffix: str = "") -> Path:
    """`stem-1.db`, or the first such name in the current folder that is free."""
    return next(path for n in count(1) if not (path := Path(f"{stem}-{n}{suffix}")).exists())
