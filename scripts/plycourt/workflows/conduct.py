"""Playing a results file's run to its end, wherever its games are played."""

from collections.abc import Awaitable, Callable

import trio

from plycourt_server.loop import run_loop
from plycourt_server.reports.summary import Summary, summarise
from plycourt_server.tournament.run import Run, Venue

Watcher = Callable[[Run], Awaitable[None]]
"""Runs beside the games, until it is cancelled at their end."""


def conduct(run: Run, venue: Venue, watcher: Watcher | None = None) -> Summary:
    if not run.scoreboard.complete:
        alongside(run, venue, watcher)
    return summarise(run.results, run.scoreboard)


def alongside(run: Run, work: Callable[[Run], Awaitable[None]], watcher: Watcher | None) -> None:
    async def main() -> None:
        async with trio.open_nursery() as nursery:
            if watcher is not None:
                nursery.start_soon(watcher, run)
            await work(run)
            nursery.cancel_scope.cancel()

    run_loop(main)
