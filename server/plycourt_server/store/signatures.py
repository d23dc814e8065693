"""Telling a results file that this account wrote from one that somebody else did.

A results file says what to run, and holds the code. So its configuration is signed with a secret
key that only this account can read, much as Jupyter signs notebooks. The configuration names each
version of a user's files by a digest, and so the signature vouches for the code too.

A file's owner would prove nothing, since whoever copies or downloads a file owns the copy.
"""

import hmac
import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_data_path

KEY_BYTES = 32


def sign(text: str) -> str | None:
    """Sign `text` for this account. Returns None if it has no key, and nowhere to keep one."""
    key = _read_key() or _make_key()
    return None if key is None else _signature(key, text)


def is_own_signature(signature: object, text: str) -> bool:
    """Whether this account made `signature`, and for this very text."""
    key = _read_key()
    if key is None or not isinstance(signature, str):
        return False
    return hmac.compare_digest(signature.encode(), _signature(key, text).encode())


def _signature(key: bytes, text: str) -> str:
    return hmac.digest(key, text.encode(), "sha256").hex()


def _key_path() -> Path:
    return user_data_path("plycourt", appauthor=False) / "signing-key"


def _read_key() -> bytes | None:
    try:
        key = _key_path().read_bytes()
    except OSError:
        return None
    return key if len(key) == KEY_BYTES else None  # anybody could guess an empty one


def _make_key() -> bytes | None:
    """Create the key. It appears whole, and if two commands race, both get the first one's."""
    path = _key_path()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent) as draft:  # which only its owner can read
            draft.write(secrets.token_bytes(KEY_BYTES))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return _read_key()
