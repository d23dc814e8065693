"""Who the guests of a standing server are, and how long each is remembered once away."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import trio

from plycourt_protocol.common.text import printable, shorten
from plycourt_protocol.wire.records import Side
from plycourt_server.hosting.terms import Terms
from plycourt_server.referee.remote_seats import RemoteSeats
from plycourt_server.referee.runner import REJOIN_SECONDS
from plycourt_server.referee.seat import Seat

LONGEST_NAME = 40
INVITATION_SECONDS = 900.0  # for a host that is away: a phone drops the page to send the link
PERSON_SECONDS = 24 * 3600.0  # for whom a name and a last game are kept
MAX_AWAY = 2000  # guests remembered after their connection has gone


class Offer(NamedTuple):
    terms: Terms
    side: Side | None
    """The one that its maker wants."""
    code: str | None = None
    """If it is for a friend."""
    opponent: "Guest | str | None" = None
    """For a rematch: the other guest, or the house agent."""


@dataclass(eq=False)
class Guest:
    seat: Seat
    rematch: Offer | None = None
    """What a rematch of its last game would be."""
    is_playing: bool = False
    missed: str | None = None
    """What it must be told on its return."""

    @property
    def is_absent(self) -> bool:
        return self.seat.link is None and not self.is_playing


class Guests:
    """Owns the guests' names, so that nobody passes for the house or for one who is away."""

    def __init__(
        self,
        seats: RemoteSeats,
        reserved: set[str],
        offering: Container[Guest],
        withdraw: Callable[[Guest], None],
    ) -> None:
        self._seats = seats
        self._reserved = reserved
        self._offering, self._withdraw = offering, withdraw
        self._by_name: dict[str, Guest] = {}

    def __iter__(self) -> Iterator[Guest]:
        return iter(self._by_name.values())

    def __contains__(self, guest: Guest) -> bool:
        return self._by_name.get(guest.seat.name) is guest and not guest.seat.has_left

    def in_seat(self, seat: Seat) -> Guest:
        return self._by_name[seat.name]

    def add(self, wanted: str | None) -> Guest:
        stem = shorten(printable((wanted or "").strip()), LONGEST_NAME) or "guest"
        if (old := self._by_name.get(stem)) and old.is_absent and old.seat.has_left:
            self._forget(old)
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        name = next(n for n in names if n not in self._by_name and n not in self._reserved)
        guest = self._by_name[name] = Guest(self._seats.invite(name))
        return guest

    async def forget_absentees(self) -> None:
        since: dict[Guest, float] = {}
        while True:
            await trio.sleep(1)
            now = trio.current_time()
            since = {guest: since.get(guest, now) for guest in self if guest.is_absent}
            for place, guest in enumerate(reversed(since)):
                away = now - since[guest]
                if guest in self._offering and away > INVITATION_SECONDS:
                    self._withdraw(guest)
                    guest.missed = "you were away for 15 minutes, so your challenge was withdrawn"
                kept = PERSON_SECONDS if guest.seat.person else REJOIN_SECONDS
                has_lapsed = away > kept and guest not in self._offering
                if has_lapsed or guest.seat.has_left or place >= MAX_AWAY:
                    self._forget(guest)

    def _forget(self, guest: Guest) -> None:
        self._withdraw(guest)
        self._seats.dismiss(guest.seat)
        del self._by_name[guest.seat.name]
        guest.rematch = None  # or a chain of past opponents would stay in memory
