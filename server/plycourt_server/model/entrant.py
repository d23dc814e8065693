"""Who plays, and in which game: plain data, so it can be stored and sent to another machine."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from plycourt_protocol.limits import Limits
from plycourt_protocol.records import Side


class Entrant(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    limits: Limits
    spec: str = ""
    """How the user wrote it; only ever shown."""
    command: tuple[str, ...] = ()
    """What starts it. Empty for a remote seat, whose player connects by invitation."""
    folder: str | None = None
    """Where the command runs."""
    files: tuple[str, ...] = ()
    """The user's files that make it up, relative to `folder`."""
    digest: str | None = None
    """Of those files, when it entered."""

    @property
    def is_remote(self) -> bool:
        return not self.command

    def launches_like(self, other: "Entrant") -> bool:
        return (self.command, self.folder, self.digest) == (
            other.command,
            other.folder,
            other.digest,
        )

    def present_digest(self) -> str | None:
        return digest_of(self.folder, self.files)


def digest_of(folder: str | None, files: Iterable[str]) -> str | None:
    """A hash of the files' names and contents, or None if there are none."""
    if not (names := sorted(files)):
        return None
    whole = hashlib.sha256()
    for name in names:
        whole.update(name.encode(errors="replace") + b"\0")
        try:
            with Path(folder or "", name).open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        except OSError:
            whole.update(b"missing")
    return whole.hexdigest()


class Fixture(Struct, frozen=True, kw_only=True):
    """A game to be played."""

    id: int | None
    """Its place in the schedule, from 1. None for a question outside any game."""
    game: str
    first: Entrant
    second: Entrant
    opening: tuple[str, ...] = ()
    pair: int = 0
    run_seed: int = 0

    def entrant(self, side: Side) -> Entrant:
        return self.first if side == "X" else self.second

    def seed(self, side: Side) -> int:
        """32 bits, which every random number generator accepts."""
        text = f"{self.run_seed}/{self.id}/{side}"
        return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=4).digest())
