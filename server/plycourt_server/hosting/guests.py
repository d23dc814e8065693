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

MAX_NAME_LENGTH = 40
INVITATION_SECONDS = 900.0  # an absent host's offer lasts, since a phone drops the page to share it
PERSON_SECONDS = 24 * 3600.0  # for which an absent person's name and last game are kept
MAX_AWAY = 2000  # guests remembered after their connection has gone


class Offer(NamedTuple):
    """A game that a guest is waiting to play: with anyone, with a friend, or as a rematch."""

    terms: Terms
    side: Side | None
    """The side that the offer's maker wants, if they mind."""
    code: str | None = None
    """The secret with which a friend accepts it, if it is for a friend."""
    opponent: "Guest | str | None" = None
    """For a rematch: the other guest, or the house agent."""


@dataclass(eq=False)
class Guest:
    """A player at a standing server. Between games, a guest may have one offer standing."""

    seat: Seat
    rematch: Offer | None = None
    """What a rematch of its last game would be."""
    is_playing: bool = False
    missed: str | None = None
    """A message that the guest could not be sent, to be given when they return."""

    @property
    def is_absent(self) -> bool:
        """Whether the guest has neither a connection nor a game under way."""
        return self.seat.connection is None and not self.is_playing


class Guests:
    """All the guests that the server remembers, each under a name of their own.

    A guest is remembered for a while after their connection has gone, so that they can return. No
    newcomer can take their name meanwhile, nor one of the `reserved` names of the house's agents.
    """

    def __init__(
        self,
        seats: RemoteSeats,
        reserved: set[str],
        offering: Container[Guest],
        withdraw: Callable[[Guest], None],
    ) -> None:
        self._seats = seats
        self._reserved = reserved
        self._offering = offering
        self._withdraw = withdraw
        self._by_name: dict[str, Guest] = {}

    def __iter__(self) -> Iterator[Guest]:
        return iter(self._by_name.values())

    def __contains__(self, guest: Guest) -> bool:
        return self._by_name.get(guest.seat.name) is guest and not guest.seat.has_left

    def in_seat(self, seat: Seat) -> Guest:
        """The guest whose seat this is."""
        return self._by_name[seat.name]

    def add(self, wanted: str | None) -> Guest:
        """Give a new guest a seat, under the name that they want, with a number if it is taken."""
        stem = shorten(printable((wanted or "").strip()), MAX_NAME_LENGTH) or "guest"
        old = self._by_name.get(stem)
        if old and old.is_absent and old.seat.has_left:
            self._forget(old)
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        name = next(n for n in names if n not in self._by_name and n not in self._reserved)
        guest = self._by_name[name] = Guest(self._seats.invite(name))
        return guest

    async def forget_absentees(self) -> None:
        """Withdraw the offers of guests who stay away, and later forget them. It runs for ever."""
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
