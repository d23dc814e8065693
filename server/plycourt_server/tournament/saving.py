"""Saving finished games without keeping the next ones waiting."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import trio

from plycourt_protocol.wire.records import GameRecord
from plycourt_server.tournament.run import ActiveRun

# A transaction costs as much as several quick moves, so the games of a moment share one.
SAVE_SECONDS = 0.05
MAX_UNSAVED = 100  # games; past that, play waits for the disk

Deliver = Callable[[GameRecord], Awaitable[None]]


@asynccontextmanager
async def saving(run: ActiveRun) -> AsyncIterator[Deliver]:
    """Yield a function that delivers a finished game to the run.

    It returns before the game is saved, unless the schedule needs that game's result to go on.
    """
    if run.scoreboard.schedule.is_adaptive:
        yield run.deliver
        return
    finished, unsaved = trio.open_memory_channel[GameRecord](MAX_UNSAVED)

    async def save() -> None:
        with trio.CancelScope(shield=True):  # a run that is stopped keeps its finished games
            async for first in unsaved:
                await trio.sleep(SAVE_SECONDS)
                more = range(unsaved.statistics().current_buffer_used)
                await run.deliver(first, *(unsaved.receive_nowait() for _ in more))

    async with trio.open_nursery() as nursery:
        nursery.start_soon(save)
        with finished:
            yield finished.send
