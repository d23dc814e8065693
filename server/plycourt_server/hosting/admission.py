"""Who may enter by the public port, and as what."""

import ssl
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from plycourt_protocol import __version__
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.wire.messages.playing import Hello, Welcome
from plycourt_server.hosting.league_api import LeagueApi
from plycourt_server.hosting.lobby import Lobby
from plycourt_server.hosting.quotas import Quotas
from plycourt_server.hosting.spectators import Spectators
from plycourt_server.network.connection import ClientConnection, Peer, Refusal
from plycourt_server.network.occupancy import Occupancy, Quota
from plycourt_server.referee.referee import Referee
from plycourt_server.referee.seat import Seat, new_token, same_token

NO_TOKEN = (
    "a token is needed here; use the whole link, with its #token=. "
    "Whoever runs the server can print the links with: plycourt links"
)
UNKNOWN_TOKEN = "this token is not known, or has lapsed; ask for a new invitation"


@dataclass(frozen=True)
class AccessTokens:
    guest: str = field(default_factory=new_token)
    organiser: str = field(default_factory=new_token)
    spectator: str = field(default_factory=new_token)
    seats: dict[str, Seat] = field(default_factory=dict)
    """A tournament's, by token. They outlast its games, so that a player can see the last one."""


class Admission:
    """Everyone needs a token, which decides what they may do and how many connections they get."""

    def __init__(
        self,
        occupancy: Occupancy,
        tokens: AccessTokens,
        spectators: Spectators,
        referee: Referee | None = None,
        lobby: Lobby | None = None,
        on_person: Callable[[Seat], None] = lambda seat: None,
        desk: LeagueApi | None = None,
    ) -> None:
        self._occupancy, self._quotas = occupancy, Quotas(occupancy.capacity)
        self._tokens, self._on_person, self._desk = tokens, on_person, desk
        self._spectators, self._referee, self._lobby = spectators, referee, lobby

    def admit(self, link: ClientConnection, hello: Hello) -> Peer:
        """Raises `Refusal`."""
        token = hello.token or ""
        seat = self._seat_with(token)
        student = self._desk.student_with(token) if self._desk else None
        if hello.role == "submitter" and student is None:
            raise Refusal("this is no student's link at a league; it may have been replaced")
        self._occupancy.charge(link, self._quotas_of(token, seat, student))
        if self._desk and student is not None:
            return self._admit_student(self._desk, link, hello, student)
        if seat is not None and hello.role == "player":
            return self._admit_to_seat(link, hello, seat)
        return self._admit_visitor(link, hello)

    def _seat_with(self, token: str) -> Seat | None:
        seat = self._tokens.seats.get(token)
        if seat is None and self._referee is not None:
            seat = self._referee.pool.remote.with_token(token)
        return seat

    def _quotas_of(self, token: str, seat: Seat | None, student: str | None) -> list[Quota]:
        """The limits that a token's connections count against. One that is not known is refused."""
        # The guests' pass gets any number of seats, so their tokens count as the pass itself.
        if same_token(token, self._tokens.guest) or (seat is not None and seat.is_guest):
            return self._quotas.of_guests
        if same_token(token, self._tokens.spectator):
            return self._quotas.of_spectators
        if same_token(token, self._tokens.organiser) or seat is not None or student is not None:
            return self._quotas.of_person(token)
        raise Refusal(UNKNOWN_TOKEN if token else NO_TOKEN)

    def _admit_to_seat(self, link: ClientConnection, hello: Hello, seat: Seat) -> Peer:
        seat.join(link, hello)
        if self._lobby:
            self._lobby.remind(seat)
        elif seat.person:
            self._on_person(seat)
        return seat

    def _admit_student(
        self, desk: LeagueApi, link: ClientConnection, hello: Hello, name: str
    ) -> Peer:
        welcome = structs.replace(self._welcome(may_play=False, organiser=False), student=name)
        if hello.role == "player":
            raise Refusal("a league plays the bots that are handed in; use: plycourt submit")
        if hello.role == "submitter":
            return desk.admit_submitter(link, hello.token or "", welcome)
        return self._spectators.admit(link, welcome, hello.token)

    def _admit_visitor(self, link: ClientConnection, hello: Hello) -> Peer:
        organiser = same_token(hello.token, self._tokens.organiser)
        may_play = not same_token(hello.token, self._tokens.spectator)
        if hello.role == "spectator":
            return self._spectators.admit(link, self._welcome(may_play, organiser))
        if self._lobby is None:
            raise Refusal("only invited players play here; use a seat's invitation, or watch")
        if not may_play:
            raise Refusal("this token is only for watching; ask for the guests' invitation")
        return self._lobby.admit(link, hello)

    def _welcome(self, may_play: bool, organiser: bool) -> Welcome:
        """With the lesser tokens, a page can make links that are safe to share."""
        return Welcome(
            version=__version__,
            token=self._tokens.guest if may_play else None,
            spectator_token=self._tokens.spectator,
            organiser=organiser,
            menu=self._lobby.house.menu if self._lobby and may_play else {},
        )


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
