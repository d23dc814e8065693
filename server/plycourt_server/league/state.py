"""A running league's state: its register, kept in step with its file, and its ratings."""

from collections.abc import Callable
from typing import TypeVar

import trio

from plycourt_protocol.wire.records import GameResult
from plycourt_server.league.membership import Membership
from plycourt_server.model.events import Event, GameSaved, LogLine
from plycourt_server.processes import versions
from plycourt_server.referee.pool import Pool
from plycourt_server.reports.tables import what_happened
from plycourt_server.store.results import Results
from plycourt_server.tournament.run import ActiveRun

T = TypeVar("T")

REFIT_SECONDS = 1.0
REST_FACTOR = 20  # after a fit, none for this many times as long


class RunningLeague:
    """Owns every change to the register, so that they are made one at a time and none is lost."""

    def __init__(self, run: ActiveRun, pool: Pool, archive: Results) -> None:
        """`archive` is a connection of its own, for reading."""
        assert run.scoreboard.leaderboard is not None
        self.run, self.leaderboard, self._pool = run, run.scoreboard.leaderboard, pool
        self.register = Membership(run.config)
        self._archive, self._reading = archive, trio.CapacityLimiter(1)
        self._changing, self._is_stale = trio.Lock(), trio.Event()
        self._is_stale.set()
        self._faultless_staff = set(self.register.plan.staff)
        pool.gives_up = False  # one bad moment must not cost a bot weeks of games
        run.feed.subscribe(self._hear)
        archive.load_versions(self._digests_in_play(self.register))

    async def read(self, query: Callable[[Results], T]) -> T:
        return await trio.to_thread.run_sync(query, self._archive, limiter=self._reading)

    async def change(self, change: Callable[[Membership], Membership]) -> None:
        """Once this returns, it is on the disk and in force. Raises `InputError`."""
        async with self._changing:
            before, after = self.register, change(self.register)
            missing = [d for d in self._digests_in_play(after) if not versions.is_kept(d)]
            await self.read(lambda archive: archive.load_versions(missing))
            await self.run.amend(after.config)
            self.register = after
        for name in set(before.plan.playing) - set(after.plan.playing):
            self._pool.forget(before.entrant(name))
        self.leaderboard.rank()

    async def keep_rating(self, task_status: trio.TaskStatus[None]) -> None:
        """It has started once there are ratings, for the first page and the first pairings."""
        while True:
            await self._is_stale.wait()
            self._is_stale, began = trio.Event(), trio.current_time()
            fitting = self.leaderboard.fitting()
            self.leaderboard.take(await trio.to_thread.run_sync(fitting, abandon_on_cancel=True))
            self.run.wake()
            task_status.started()
            task_status = trio.TASK_STATUS_IGNORED
            await trio.sleep(max(REFIT_SECONDS, REST_FACTOR * (trio.current_time() - began)))

    def _hear(self, event: Event) -> None:
        if isinstance(event, GameSaved):
            self._is_stale.set()
            self._tell_of_the_staffs_faults(event.record.result)

    def _tell_of_the_staffs_faults(self, result: GameResult) -> None:
        """Students see their own on their pages, but these are nobody's unless they are told."""
        for fault in result.faults:
            if (name := result.name(fault.side)) in self._faultless_staff:
                self._faultless_staff.remove(name)
                self.run.feed.publish(
                    LogLine(f"{name} has forfeited a game: {what_happened(fault)}")
                )

    @staticmethod
    def _digests_in_play(register: Membership) -> set[str | None]:
        playing = set(register.plan.playing)
        return {entrant.digest for entrant in register.config.entrants if entrant.name in playing}
