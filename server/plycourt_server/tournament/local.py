"""The venue that is this machine."""

from contextlib import AsyncExitStack
from dataclasses import dataclass

import trio

from plycourt_server.hall.hosting import Hosting, open_hall
from plycourt_server.machine import this_machine
from plycourt_server.processes.system import usable_cores
from plycourt_server.referee.court import Referee, open_referee
from plycourt_server.referee.seating import START_SECONDS
from plycourt_server.tournament.run import Run

MOST_CONCURRENCY = 256


@dataclass(frozen=True)
class ThisMachine:
    concurrency: int | None = None
    """Games at once. By default, one for each usable core."""
    start_seconds: float = START_SECONDS
    hosting: Hosting | None = None

    async def __call__(self, run: Run) -> None:
        await run.note_machine(this_machine())
        async with AsyncExitStack() as stack:
            referee = await stack.enter_async_context(open_referee(run.feed, self.start_seconds))
            if self.hosting is not None:
                await stack.enter_async_context(open_hall(self.hosting, run, referee))
            async with trio.open_nursery() as nursery:
                for _ in range(self.concurrency or usable_cores()):
                    nursery.start_soon(_play_on, run, referee)
            run.scoreboard.finish()


async def _play_on(run: Run, referee: Referee) -> None:
    while batch := await run.take():
        await run.deliver(await referee.play(batch[0]))
