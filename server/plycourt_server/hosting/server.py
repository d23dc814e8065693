"""Opening a run to the outside: remote players, spectators, guests and the browser's page."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

import trio

from plycourt_server.hosting.admission import AccessTokens, Admission
from plycourt_server.hosting.lobby import Lobby
from plycourt_server.hosting.spectators import Archive, Spectators
from plycourt_server.hosting.terms import House
from plycourt_server.network.listener import Listener, Pages
from plycourt_server.referee.referee import Referee
from plycourt_server.store.files import read_results
from plycourt_server.tournament.run import ActiveRun

JOIN_SECONDS = 600.0


@dataclass(frozen=True)
class Hosting:
    listener: Listener
    announce: Callable[[Admission, dict[str, str]], None]
    """Told of the admission, and of each remote seat's token by name. Only it ever sees them."""
    pages: Pages | None = None
    join_seconds: float = JOIN_SECONDS
    tokens: AccessTokens = field(default_factory=AccessTokens)

    def reopened(self) -> "Hosting":
        """On the same port and with the same tokens, so that every link given out still works."""
        self.listener.close()
        address = replace(self.listener.address, port=urlsplit(self.listener.url).port or 0)
        return replace(self, listener=Listener(address))


@asynccontextmanager
async def open_server(
    hosting: Hosting, run: ActiveRun, referee: Referee | None, house: House | None = None
) -> AsyncIterator[None]:
    """Open the doors, and wait for the run's remote entrants. With a `house`, guests may play."""
    remote = [entrant.name for entrant in run.config.entrants if entrant.is_remote]
    seats = [referee.pool.invite(name) for name in remote] if referee else []
    async with _open_spectators(run) as spectators, trio.open_nursery() as nursery:
        lobby = Lobby(nursery, referee, run, house) if referee and house else None
        admission = Admission(hosting.listener, hosting.tokens, spectators, referee, lobby)
        nursery.start_soon(hosting.listener.serve, admission.admit, hosting.pages)
        nursery.start_soon(spectators.serve)
        hosting.announce(admission, {seat.name: seat.token for seat in seats})
        try:
            with trio.move_on_after(hosting.join_seconds):
                while any(seat.link is None for seat in seats):  # noqa: ASYNC110
                    await trio.sleep(0.05)
            yield
        finally:
            spectators.close()
            if referee:
                referee.pool.say_goodbye()
            nursery.cancel_scope.cancel()


@asynccontextmanager
async def _open_spectators(run: ActiveRun) -> AsyncIterator[Spectators]:
    with read_results(run.results.path, snapshot=False) as results:
        yield Spectators(run, Archive(results))
