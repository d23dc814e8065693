"""Opening a run to the outside: remote players, spectators, guests and the browser's page."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

import trio

from plycourt_server.hall.archive import Archive
from plycourt_server.hall.gallery import Gallery
from plycourt_server.hall.lobby import Lobby
from plycourt_server.hall.reception import Passes, Reception
from plycourt_server.hall.terms import House
from plycourt_server.network.listener import Listener, Pages
from plycourt_server.referee.court import Referee
from plycourt_server.store.files import read_results
from plycourt_server.tournament.run import Run

JOIN_SECONDS = 600.0


@dataclass(frozen=True)
class Hosting:
    listener: Listener
    announce: Callable[[Reception, dict[str, str]], None]
    """Told of the reception, and of each remote seat's token by name. Only it ever sees them."""
    pages: Pages | None = None
    join_seconds: float = JOIN_SECONDS
    passes: Passes = field(default_factory=Passes)

    def reopened(self) -> "Hosting":
        """On the same port and with the same passes, so that every link given out still works."""
        self.listener.close()
        address = replace(self.listener.address, port=urlsplit(self.listener.url).port or 0)
        return replace(self, listener=Listener(address))


@asynccontextmanager
async def open_hall(
    hosting: Hosting, run: Run, referee: Referee | None, house: House | None = None
) -> AsyncIterator[None]:
    """Open the doors, and wait for the run's remote entrants. With a `house`, guests may play."""
    remote = [entrant.name for entrant in run.config.entrants if entrant.is_remote]
    seats = [referee.invite(name) for name in remote] if referee else []
    async with _open_gallery(run) as gallery, trio.open_nursery() as nursery:
        lobby = Lobby(nursery, referee, run, house) if referee and house else None
        reception = Reception(hosting.listener, hosting.passes, gallery, referee, lobby)
        nursery.start_soon(hosting.listener.serve, reception.admit, hosting.pages)
        nursery.start_soon(gallery.serve)
        hosting.announce(reception, {seat.name: seat.token for seat in seats})
        try:
            with trio.move_on_after(hosting.join_seconds):
                while any(seat.link is None for seat in seats):  # noqa: ASYNC110
                    await trio.sleep(0.05)
            yield
        finally:
            gallery.close()
            if referee:
                referee.seating.say_goodbye()
            nursery.cancel_scope.cancel()


@asynccontextmanager
async def _open_gallery(run: Run) -> AsyncIterator[Gallery]:
    with read_results(run.results.path, snapshot=False) as results:
        yield Gallery(run, Archive(results))
