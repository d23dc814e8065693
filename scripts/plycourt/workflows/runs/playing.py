"""Playing a results file's run to its end, wherever its games are played."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from plycourt_protocol.common.errors import HostError, RulesError
from plycourt_server.loop import run_loop
from plycourt_server.model.events import Notice
from plycourt_server.reports.summary import Summary, summarise
from plycourt_server.tournament.run import ActiveRun, Executor

Watcher = Callable[[ActiveRun], Awaitable[None]]
"""Runs beside the games, until it is cancelled at their end."""


def play_to_the_end(run: ActiveRun, executor: Executor, watcher: Watcher | None = None) -> Summary:
    try:
        if not run.scoreboard.complete:
            run.results.reconfigure(run.config)  # a file of format 1 lacks the entrants' versions
            run_with_watcher(run, executor, watcher)
    except BaseException as error:
        with suppress(HostError):  # what stopped the run is the thing to tell
            if isinstance(error, RulesError):
                run.results.add_notices([Notice("rules", f"the run was stopped once, as {error}")])
            run.close()
        raise
    run.close()
    return summarise(run.results, run.scoreboard)


def run_with_watcher(
    run: ActiveRun, work: Callable[[ActiveRun], Awaitable[None]], watcher: Watcher | None
) -> None:
    async def main() -> None:
        async with trio.open_nursery() as nursery:
            if watcher is not None:
                nursery.start_soon(watcher, run)
            await work(run)
            nursery.cancel_scope.cancel()

    run_loop(main)
