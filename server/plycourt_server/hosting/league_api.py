"""What a league adds to a server, as the server's other parts see it."""

from typing import Protocol

from plycourt_protocol.wire.messages.base import Message
from plycourt_protocol.wire.messages.league import LeagueRequest
from plycourt_protocol.wire.messages.playing import Welcome
from plycourt_server.network.connection import ClientConnection, Peer


class LeagueApi(Protocol):
    """A token is looked up each time, so that a link stops working the moment it is replaced."""

    def student_with(self, token: str | None) -> str | None: ...

    def versions_of(self, token: str | None) -> frozenset[str]:
        """The entrants whose output its owner may see."""

    def admit_submitter(self, link: ClientConnection, token: str, welcome: Welcome) -> Peer: ...

    async def answer(self, request: LeagueRequest, token: str | None, organiser: bool) -> Message:
        """Raises `InputError`."""
