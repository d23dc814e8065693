"""A run under way: it hands out the games still to play, and saves what comes back."""

import math
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

import trio

from plycourt_protocol.errors import HostError
from plycourt_protocol.records import GameRecord
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Fixture
from plycourt_server.model.events import Feed, GameSaved, Notice
from plycourt_server.model.machine import Machine
from plycourt_server.store.results import Results
from plycourt_server.tournament.schedule import SavedGames
from plycourt_server.tournament.scoreboard import Scoreboard


class ActiveRun:
    """Owns a run's one writer and the games that are out, so that each is saved exactly once.

    It plays nothing itself. An `Executor` does, here or on a cluster.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self.config = results.config
        saved = SavedGames()
        self.scoreboard = Scoreboard(self.config, map(saved.add, results.games()))
        self.feed = Feed(self.scoreboard.read)
        self.feed.on_notice(lambda notice: self._notices.append(notice))
        self._fixtures = self.scoreboard.schedule.fixtures(saved)
        self._given_back: deque[Fixture] = deque()
        self._out: set[int | None] = set()
        self._notices: list[Notice] = []
        self._saving = trio.CapacityLimiter(1)
        self._progress = trio.Event()

    @property
    def is_over(self) -> bool:
        return self.scoreboard.complete and not self._out

    async def take(self, most: int = 1) -> list[Fixture]:
        """Up to `most` games that nobody else holds. It waits for some, unless the run is over."""
        while not self.is_over:
            batch: list[Fixture] = []
            while len(batch) < most and (fixture := self._next()):
                batch.append(fixture)
                self._out.add(fixture.id)
            if batch:
                return batch
            await self._progress.wait()
        return []

    def give_back(self, fixtures: Iterable[Fixture]) -> None:
        """Return games that were taken and will not be delivered."""
        for fixture in fixtures:
            self._out.discard(fixture.id)
            self._given_back.append(fixture)
        self.wake()

    async def deliver(self, record: GameRecord) -> None:
        """Save a game, off the loop. It counts as finished only once it is in the file."""
        notices, self._notices = self._notices, []
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(self.results.add, record, notices, limiter=self._saving)
            self.feed.publish(GameSaved(record))
        self._out.discard(record.result.id)
        self.wake()

    async def amend(self, config: RunConfig) -> None:
        """Change who plays. Once this returns, the change is on the disk."""
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(self.results.amend, config, limiter=self._saving)
            self.config = self.scoreboard.config = config
            self.scoreboard.schedule.follow(config)
        self.wake()

    def close(self) -> None:
        """Once the games have stopped, for whatever reason."""
        if self._notices:
            with suppress(HostError):  # they have been shown, and the games matter more
                self.results.add_notices(self._notices)
        self.results.leave_whole()

    async def note_machine(self, machine: Machine) -> None:
        if machine not in self.results.about.machines:
            await trio.to_thread.run_sync(self.results.add_machine, machine, limiter=self._saving)

    async def played(self, games: float = math.inf) -> None:
        """Wait until so many games are saved, or the run is over."""
        while self.scoreboard.played < games and not self.is_over:
            await self._progress.wait()

    def _next(self) -> Fixture | None:
        return self._given_back.popleft() if self._given_back else next(self._fixtures, None)

    def wake(self) -> None:
        """Have those that wait for a game ask the schedule again."""
        self._progress.set()
        self._progress = trio.Event()


class Executor(Protocol):
    """Where games are played: it `take`s them from a run until it is over, and `deliver`s each."""

    @property
    def concurrency(self) -> int | None:
        """Games at once, if that is settled."""

    async def __call__(self, run: ActiveRun) -> None: ...
