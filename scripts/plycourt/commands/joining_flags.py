"""The flags with which `connect` and `watch` reach a referee."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

from plycourt.terminal import warn
from plycourt_agents.remote.invitation import read_invitation
from plycourt_agents.remote.rejoining import ReconnectingClient
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.units import parse_duration
from plycourt_protocol.wire.messages.playing import Hello
from plycourt_server.hosting.own_servers import own_token


@Parameter(name="*", group="Network")
@dataclass(frozen=True, kw_only=True)
class JoiningFlags:
    """The flags that say whom to trust, and how long to keep trying."""

    ca: Path | None = None
    """A PEM certificate to trust, for a server whose own is private."""
    rejoin_time: str = "2m"
    """How long to keep trying after a dropped connection."""

    def client(self, url: str, hello: Hello) -> ReconnectingClient:
        """Make a client for this link, which has yet to connect. Raises `InputError`."""
        try:
            patience = parse_duration(self.rejoin_time, allow_zero=True)
        except InputError as error:
            raise InputError(f"--rejoin-time: {error}") from None
        return ReconnectingClient(read_invitation(url, self.ca), hello, patience, warn, own_token)


DEFAULT_JOINING = JoiningFlags()
