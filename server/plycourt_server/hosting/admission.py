"""Who may enter by the public port, and as what."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path

from plycourt_protocol import __version__
from plycourt_protocol.errors import InputError
from plycourt_protocol.messages.playing import Hello, Welcome
from plycourt_server.hosting.lobby import Lobby
from plycourt_server.hosting.spectators import Spectators
from plycourt_server.network.link import Link, Peer, Refusal
from plycourt_server.network.listener import Listener
from plycourt_server.referee.referee import Referee
from plycourt_server.referee.seat import new_token, same_token


@dataclass(frozen=True)
class AccessTokens:
    guest: str = field(default_factory=new_token)
    organiser: str = field(default_factory=new_token)


class Admission:
    """On loopback anyone may watch or be a guest. Anywhere else that takes the pass."""

    def __init__(
        self,
        listener: Listener,
        tokens: AccessTokens,
        spectators: Spectators,
        referee: Referee | None = None,
        lobby: Lobby | None = None,
    ) -> None:
        self.listener = listener
        self._spectators, self._referee, self._lobby = spectators, referee, lobby
        self.guest_token = None if listener.address.is_loopback else tokens.guest
        self.organiser_token = tokens.organiser
        self.takes_guests = lobby is not None

    def invitation(self, token: str | None, *, page: bool = False) -> str:
        """The token goes after `#`, which a browser sends to no server and no log."""
        url = self.listener.page_url if page else self.listener.url
        return f"{url}/#token={token}" if token else url

    def admit(self, link: Link, hello: Hello) -> Peer:
        seat = self._referee.pool.seat_with(hello.token) if self._referee else None
        seat = seat if seat and seat.remote else None  # a launched agent's token opens nothing here
        if seat is not None and hello.role == "player":
            seat.join(link, hello)
            if self._lobby:
                self._lobby.remind(seat)
            return seat
        organiser = same_token(hello.token, self.organiser_token)
        if not (seat or organiser or same_token(hello.token, self.guest_token or "")):
            raise Refusal(
                "this token is not known, or has lapsed; ask for a new invitation"
                if hello.token
                else "a token is needed here; use the whole invitation, with its #token="
            )
        if hello.role == "spectator":
            menu = self._lobby.house.menu if self._lobby else {}
            # With the guests' pass, an organiser's page can make links that are safe to share.
            welcome = Welcome(
                version=__version__, token=self.guest_token, organiser=organiser, menu=menu
            )
            return self._spectators.admit(link, welcome)
        if self._lobby is None:
            raise Refusal("only invited players play here; use a seat's invitation, or watch")
        return self._lobby.admit(link, hello)


def load_certificate(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        files = f"{certificate} and {key} are" if key else f"{certificate} is"
        raise InputError(f"{files} not a PEM certificate with its unencrypted key") from None
    except OSError as error:
        missing = key if key and certificate.is_file() else certificate
        raise InputError(f"cannot read {missing}: {error.strerror}") from None
    return context
