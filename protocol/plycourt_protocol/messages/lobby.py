"""The messages with which a guest of a standing server finds a game."""

from typing import Annotated

from msgspec import Meta

from plycourt_protocol.messages.base import Message, Name
from plycourt_protocol.records import Side

# From a guest


class Challenge(Message, frozen=True, kw_only=True):
    game: Name = "connect4"
    against: Name = "anyone"
    """A house agent from the menu, `anyone` who asks for the same game, or a `friend`."""
    side: Side | None = None
    moves: Annotated[str, Meta(max_length=1000)] = ""
    limits: Annotated[dict[Name, Name], Meta(max_length=8)] = {}  # noqa: RUF012
    """Written like the flags: `{"move-time": "500ms"}`."""


class Accept(Message, frozen=True, kw_only=True):
    code: Name


# From the referee


class Waiting(Message, frozen=True, kw_only=True):
    code: str | None
    """What a friend accepts the challenge with."""


LobbyRequest = Challenge | Accept
