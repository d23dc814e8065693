"""Opening a run to the outside: remote players, spectators, guests and the browser's page."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import trio

from plycourt_server.hall.gallery import Gallery
from plycourt_server.hall.lobby import Lobby
from plycourt_server.hall.reception import Reception
from plycourt_server.hall.terms import House
from plycourt_server.network.listener import Listener, Pages
from plycourt_server.referee.court import Referee
from plycourt_server.tournament.run import Run

JOIN_SECONDS = 600.0


@dataclass(frozen=True)
class Hosting:
    listener: Listener
    announce: Callable[[Reception, dict[str, str]], None]
    """Told of the reception, and of each remote seat's token by name. Only it ever sees them."""
    pages: Pages | None = None
    join_seconds: float = JOIN_SECONDS


@asynccontextmanager
async def open_hall(
    hosting: Hosting, run: Run, referee: Referee | None, house: House | None = None
) -> AsyncIterator[None]:
    """Open the doors, and wait for the run's remote entrants. With a `house`, guests may play."""
    gallery = Gallery(run.scoreboard)
    remote = [entrant.name for entrant in run.config.entrants if entrant.is_remote]
    seats = [referee.invite(name) for name in remote] if referee else []
    async with trio.open_nursery() as nursery:
        lobby = Lobby(nursery, referee, run, house) if referee and house else None
        reception = Reception(hosting.listener, gallery, referee, lobby)
        nursery.start_soon(hosting.listener.serve, reception.admit, hosting.pages)
        nursery.start_soon(gallery.broadcast)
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
