"""Counting a listener's connections, so that nobody can use up the room that others need."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from plycourt_server.network.connection import ClientConnection, NoRoom

SPARE_CONNECTIONS = 100  # beyond the capacity, so that a newcomer can be told that there is no room


class Quota(NamedTuple):
    """A limit on the connections that count against one `holder`, such as a token."""

    holder: str
    limit: int
    refusal: str
    """What one connection too many is told."""


class Occupancy:
    """Who holds a listener's connections.

    A connection is *waiting* until its hello is accepted, and *admitted* from then until its socket
    is closed. Only admitted connections fill the server. Waiting ones may use whatever room is
    free, but when that runs out one of them is dropped for each newcomer. So connections that
    never show a token keep nobody out.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._waiting: dict[str, dict[ClientConnection, Callable[[], None]]] = {}
        """For each client address, its waiting links from the oldest on, and how to drop each."""
        self._addresses: dict[ClientConnection, str] = {}
        """The client address of each waiting link."""
        self._admitted: set[ClientConnection] = set()
        self._quotas: dict[ClientConnection, list[Quota]] = {}
        self._held: Counter[str] = Counter()

    @property
    def is_full(self) -> bool:
        return len(self._admitted) >= self.capacity

    @property
    def why_full(self) -> str:
        return f"server is full: it holds {self.capacity:,} connections"

    def arrive(self, link: ClientConnection, address: str, drop: Callable[[], None]) -> None:
        """Count a new connection as waiting. `drop` ends it, should its room be needed."""
        if len(self._addresses) + len(self._admitted) >= self.capacity + SPARE_CONNECTIONS:
            self._drop_one_that_waits()
        self._addresses[link] = address
        self._waiting.setdefault(address, {})[link] = drop

    def charge(self, link: ClientConnection, quotas: Iterable[Quota]) -> None:
        """Count a connection against each quota until it leaves. Raises `NoRoom` if one is full."""
        quotas = list(quotas)
        for quota in quotas:
            if self._held[quota.holder] >= quota.limit:
                raise NoRoom(quota.refusal)
        self._quotas[link] = quotas
        self._held.update(quota.holder for quota in quotas)

    def admit(self, link: ClientConnection) -> None:
        self._stop_waiting(link)
        self._admitted.add(link)

    def leave(self, link: ClientConnection) -> None:
        self._stop_waiting(link)
        self._admitted.discard(link)
        self._held -= Counter(quota.holder for quota in self._quotas.pop(link, []))

    def _drop_one_that_waits(self) -> None:
        """Drop the oldest from the address that has most, so that a flood pushes out its own."""
        busiest = max(self._waiting.values(), key=len, default={})
        if busiest:
            link, drop = next(iter(busiest.items()))
            self._stop_waiting(link)
            drop()

    def _stop_waiting(self, link: ClientConnection) -> None:
        address = self._addresses.pop(link, None)
        if address is not None:
            del self._waiting[address][link]
            if not self._waiting[address]:
                del self._waiting[address]
