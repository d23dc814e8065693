"""A run under way: it hands out the games still to play, and saves what comes back."""

from collections.abc import Awaitable, Callable

import trio

from plycourt_protocol.records import GameRecord
from plycourt_server.entrant import Fixture
from plycourt_server.events import Event, Feed, GameSaved, Notice
from plycourt_server.store.results import Results
from plycourt_server.tournament.scoreboard import Scoreboard


class Run:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.config = results.config
        self.scoreboard = Scoreboard(self.config, results.games())
        self.feed = Feed(self.scoreboard.read, self._keep_notice)
        self._fixtures = self.scoreboard.schedule.fixtures()
        self._notices: list[str] = []
        self._saving = trio.CapacityLimiter(1)
        self._progress = trio.Event()

    async def take(self, most: int = 1) -> list[Fixture]:
        """Up to `most` games that nobody else was given; none once the schedule is used up."""
        batch: list[Fixture] = []
        while len(batch) < most:
            fixture = next(self._fixtures, False)
            if isinstance(fixture, Fixture):
                if not self.scoreboard.has(fixture.id or 0):
                    batch.append(fixture)
            elif fixture is None and not batch:
                await self._progress.wait()
            else:
                break
        return batch

    async def deliver(self, record: GameRecord) -> None:
        """Save a game, off the loop. It counts as finished only once it is in the file."""
        notices, self._notices = self._notices, []
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(self.results.add, record, notices, limiter=self._saving)
            self.feed.publish(GameSaved(record))
        self._progress.set()
        self._progress = trio.Event()

    def _keep_notice(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._notices.append(event.text)


Venue = Callable[[Run], Awaitable[None]]
"""Where games are played: it `take`s them from a run until none is left, and `deliver`s each."""
