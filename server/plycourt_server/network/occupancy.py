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
        """For each client address, its waiting connections, oldest first, and how to drop each."""
        self._addresses: dict[ClientConnection, str] = {}
        """The client address of each waiting connection."""
        self._admitted: set[ClientConnection] = set()
        self._quotas: dict[ClientConnection, list[Quota]] = {}
        self._held: Counter[str] = Counter()

    @property
    def is_full(self) -> bool:
        """Whether as many connections are admitted as there is room for."""
        return len(self._admitted) >= self.capacity

    @property
    def why_full(self) -> str:
        """The words that follow "the" in the refusal of a full server."""
        return f"server is full: it holds {self.capacity:,} connections"

    def arrive(self, connection: ClientConnection, address: str, drop: Callable[[], None]) -> None:
        """Count a new connection as waiting. `drop` ends it, should its room be needed."""
        if len(self._addresses) + len(self._admitted) >= self.capacity + SPARE_CONNECTIONS:
            self._drop_one_that_waits()
        self._addresses[connection] = address
        self._waiting.setdefault(address, {})[connection] = drop

    def charge(self, connection: ClientConnection, quotas: Iterable[Quota]) -> None:
        """Count a connection against each quota until it leaves.

        Raises `NoRoom` if one of them is full.
        """
        quotas = list(quotas)
        for quota in quotas:
            if self._held[quota.holder] >= quota.limit:
                raise NoRoom(quota.refusal)
        self._quotas[connection] = quotas
        self._held.update(quota.holder for quota in quotas)

    def admit(self, connection: ClientConnection) -> None:
        """Count a waiting connection as admitted."""
        self._stop_waiting(connection)
        self._admitted.add(connection)

    def leave(self, connection: ClientConnection) -> None:
        """Stop counting a connection whose socket has closed, and free its share of any quotas."""
        self._stop_waiting(connection)
        self._admitted.discard(connection)
        self._held -= Counter(quota.holder for quota in self._quotas.pop(connection, []))

    def _drop_one_that_waits(self) -> None:
        """Drop the oldest waiting connection of the address that has the most.

        A flood from one address thus pushes out its own connections, and nobody else's.
        """
        busiest = max(self._waiting.values(), key=len, default={})
        if busiest:
            connection, drop = next(iter(busiest.items()))
            self._stop_waiting(connection)
            drop()

    def _stop_waiting(self, connection: ClientConnection) -> None:
        address = self._addresses.pop(connection, None)
        if address is not None:
            del self._waiting[address][connection]
            if not self._waiting[address]:
                del self._waiting[address]
