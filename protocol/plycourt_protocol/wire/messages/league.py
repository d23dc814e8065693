"""The messages of a league: handing in a bot, and what its page asks for. See docs/protocol.md."""

from typing import Literal

from msgspec import Struct

from plycourt_protocol.wire.messages.base import Message, Name, Number
from plycourt_protocol.wire.messages.watching import GameBrief

CHUNK_BYTES = 45_000  # which fits a message in base64 too

# Between a client whose role is `submitter` and the referee


class Submit(Message, frozen=True, kw_only=True):
    file: Name
    size: Number


class Chunk(Message, frozen=True, kw_only=True):
    data: bytes


class Received(Message, frozen=True, kw_only=True):
    """It asks for the next chunk. Once it has them all, the check follows."""

    size: int


class Checked(Message, frozen=True, kw_only=True):
    accepted: bool
    """If so, the version is in the league's file, and is the one that plays."""
    message: str
    output: str = ""
    """The end of what a bot that failed had printed."""


# From a spectator with a student's token or the organiser's


class ShowStudent(Message, frozen=True, kw_only=True):
    request: Number = 0
    name: Name


class ShowCode(Message, frozen=True, kw_only=True):
    request: Number = 0
    version: Name


class Withdraw(Message, frozen=True, kw_only=True):
    """The organiser's alone, like the next."""

    request: Number = 0
    version: Name


class ReplaceLink(Message, frozen=True, kw_only=True):
    request: Number = 0
    name: Name


# In answer

VersionState = Literal["playing", "earlier", "failed", "withdrawn"]


class VersionRow(Struct, frozen=True, kw_only=True):
    name: str
    number: int
    submitted: str
    state: VersionState
    problem: str | None
    games: int
    forfeits: int
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    provisional: bool


class StudentPage(Message, frozen=True, kw_only=True):
    request: int = 0
    name: str
    versions: list[VersionRow]
    left_today: int
    losses: list[GameBrief]
    output: str
    output_game: int | None
    """The latest game in which the version that plays printed anything."""
    token: str | None = None
    """In answer to `replace_link`: that of the new link."""


class Code(Message, frozen=True, kw_only=True):
    request: int = 0
    version: str
    files: dict[str, str]


FromSubmitter = Submit | Chunk
LeagueRequest = ShowStudent | ShowCode | Withdraw | ReplaceLink
FromLeague = Received | Checked | StudentPage | Code
