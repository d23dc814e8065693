"""The messages with which a guest of a standing server finds a game."""

from typing import Annotated

from msgspec import Meta

from plycourt_protocol.wire.messages.base import Message, Name
from plycourt_protocol.wire.records import Side

# From a guest


class Challenge(Message, frozen=True, kw_only=True):
    """Asks for a game, and gives its terms."""

    game: Name = "connect4"
    against: Name = "anyone"
    """A house agent from the menu, `anyone` who asks for the same game, or a `friend`."""
    side: Side | None = None
    moves: Annotated[str, Meta(max_length=1000)] = ""
    limits: Annotated[dict[Name, Name], Meta(max_length=8)] = {}  # noqa: RUF012
    """Written like the flags: `{"move-time": "500ms"}`."""


class Accept(Message, frozen=True, kw_only=True):
    """Takes up a friend's challenge, by its code."""

    code: Name


class Rematch(Message, frozen=True, kw_only=True):
    """Ask for the last game again with sides swapped, or agree to that."""


# From the referee


class Waiting(Message, frozen=True, kw_only=True):
    """Says that a challenge stands, and that nobody has taken it yet."""

    code: str | None
    """What a friend accepts the challenge with."""
    token: str | None = None
    """The guests' pass, which the friend needs too."""


class RematchOffer(Message, frozen=True, kw_only=True):
    """Tells both guests that one of them has asked for a rematch."""

    by: str | None
    """The name of the guest who asked, or None once the offer has lapsed."""


LobbyRequest = Challenge | Accept | Rematch
