"""Who may enter by the public port, and as what."""

import ssl
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from plycourt_protocol import __version__
from plycourt_protocol.errors import InputError
from plycourt_protocol.messages import GOODBYE
from plycourt_protocol.messages.playing import Hello, Welcome
from plycourt_server.hosting.desk import Desk
from plycourt_server.hosting.lobby import Lobby
from plycourt_server.hosting.spectators import Spectators
from plycourt_server.network.link import Link, Peer, Refusal
from plycourt_server.network.listener import Listener
from plycourt_server.referee.referee import Referee
from plycourt_server.referee.seat import Seat, new_token, same_token


@dataclass(frozen=True)
class AccessTokens:
    guest: str = field(default_factory=new_token)
    organiser: str = field(default_factory=new_token)
    spectator: str = field(default_factory=new_token)
    seats: dict[str, Seat] = field(default_factory=dict)
    """A tournament's, by token. They outlast its games, so that a player can see the last one."""


class Admission:
    """On loopback anyone may watch or be a guest. Anywhere else that takes a token."""

    def __init__(
        self,
        listener: Listener,
        tokens: AccessTokens,
        spectators: Spectators,
        referee: Referee | None = None,
        lobby: Lobby | None = None,
        on_person: Callable[[Seat], None] = lambda seat: None,
        desk: Desk | None = None,
    ) -> None:
        self._desk = desk
        self.listener, self._seats, self._on_person = listener, tokens.seats, on_person
        self._spectators, self._referee, self._lobby = spectators, referee, lobby
        is_guarded = listener.address.needs_tokens
        self.guest_token = tokens.guest if is_guarded else None
        self.spectator_token = tokens.spectator if is_guarded else None
        self.organiser_token = tokens.organiser
        self.takes_guests = lobby is not None

    def admit(self, link: Link, hello: Hello) -> Peer:
        seat = self._seats.get(hello.token or "")
        seat = seat or (self._referee.pool.seat_with(hello.token) if self._referee else None)
        seat = seat if seat and seat.remote else None  # a launched agent's token opens nothing here
        if seat is not None and hello.role == "player":
            seat.join(link, hello)
            if self._lobby:
                self._lobby.remind(seat)
            elif seat.person:
                self._on_person(seat)
            return seat
        if self._desk and (student := self._desk.student_with(hello.token)):
            return self._admit_student(self._desk, link, hello, student)
        if hello.role == "submitter":
            raise Refusal("this is no student's link at a league; it may have been replaced")
        return self._admit_visitor(link, hello, has_seat=seat is not None)

    def _admit_student(self, desk: Desk, link: Link, hello: Hello, name: str) -> Peer:
        welcome = structs.replace(self._welcome(may_play=False, organiser=False), student=name)
        if hello.role == "player":
            raise Refusal("a league plays the bots that are handed in; use: plycourt submit")
        if hello.role == "submitter":
            return desk.admit_submitter(link, hello.token or "", welcome)
        return self._spectators.admit(link, welcome, hello.token)

    def _admit_visitor(self, link: Link, hello: Hello, has_seat: bool) -> Peer:
        organiser = same_token(hello.token, self.organiser_token)
        may_play = has_seat or organiser or same_token(hello.token, self.guest_token or "")
        if not (may_play or same_token(hello.token, self.spectator_token or "")):
            raise Refusal(
                "this token is not known, or has lapsed; ask for a new invitation"
                if hello.token
                else "a token is needed here; use the whole invitation, with its #token="
            )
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
            token=self.guest_token if may_play else None,
            spectator_token=self.spectator_token,
            organiser=organiser,
            menu=self._lobby.house.menu if self._lobby and may_play else {},
            goodbye=GOODBYE,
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
