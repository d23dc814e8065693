"""Getting an entrant to a game loaded and ready, and away from it again."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager

import trio

from plycourt_protocol.messages.playing import Ready, Start
from plycourt_protocol.text import last_line
from plycourt_protocol.units import format_duration
from plycourt_server import system
from plycourt_server.model.entrant import Entrant
from plycourt_server.model.events import Feed
from plycourt_server.referee.account import Offence
from plycourt_server.referee.seat import News, Seat
from plycourt_server.referee.stable import Stable

START_SECONDS = 60.0
START_ATTEMPTS = 3  # in a row, for an entrant that has started before; otherwise one
EXIT_SECONDS = 2.0  # for a process that hung up to show whether it is crashing


class Seating:
    def __init__(self, stable: Stable, feed: Feed, start_seconds: float) -> None:
        self._stable, self._feed, self._start_seconds = stable, feed, start_seconds
        self.invited: dict[str, Seat] = {}
        """Remote seats, by name."""
        self._locks: dict[str, trio.Lock] = {}
        self._by_token: dict[str, Seat] = {}
        self._attempts_left: Counter[str] = Counter()
        self._failures: dict[str, tuple[Offence, str]] = {}

    def invite(self, name: str) -> Seat:
        seat = self.invited[name] = Seat(name, remote=True)
        self._by_token[seat.token], self._locks[name] = seat, trio.Lock()
        return seat

    def invited_by(self, token: str | None) -> Seat | None:
        return self._by_token.get(token or "")

    def dismiss(self, seat: Seat) -> None:
        del self.invited[seat.name], self._by_token[seat.token], self._locks[seat.name]
        self.pardon(seat.name)
        seat.hang_up()

    def pardon(self, name: str) -> None:
        """Try again to start an entrant that failed to."""
        self._failures.pop(name, None)

    def say_goodbye(self) -> None:
        for seat in self.invited.values():
            seat.hang_up()

    @asynccontextmanager
    async def reserve(self, entrants: Iterable[Entrant]) -> AsyncIterator[None]:
        """A remote player has one seat. Locking in order of name rules out a deadlock."""
        async with AsyncExitStack() as stack:
            for name in sorted({entrant.name for entrant in entrants if entrant.is_remote}):
                await stack.enter_async_context(self._locks[name])
            yield

    def verdict_on(self, entrant: Entrant) -> tuple[Offence, str] | None:
        """Why this entrant is no longer waited for, and what it printed, if it is not."""
        if entrant.is_remote and self.invited[entrant.name].link is not None:
            return None
        return self._failures.get(entrant.name)

    async def seat(self, entrant: Entrant, start: Start) -> Seat:
        """A seat that has said ready, or else has an offence."""
        if entrant.is_remote:
            seat = self.invited[entrant.name]
            seat.offence = None
            await self._get_ready(seat, start)
        elif (warm := self._stable.take_warm(entrant)) and await self._get_ready(warm, start):
            return warm
        else:
            if warm:  # it broke between games, which costs it nothing
                self._stable.retire(warm)
            seat = await self._stable.launch(entrant)
            await self._get_ready(seat, start)
        if seat.offence is None:
            self.pardon(entrant.name)
            if not entrant.is_remote:
                self._attempts_left[entrant.name] = START_ATTEMPTS
        return seat

    async def _get_ready(self, seat: Seat, start: Start) -> bool:
        settled = trio.Event()

        def hear(news: News) -> None:
            if isinstance(news, Ready):
                for note in news.notes:
                    self._feed.notice(f"{seat.name}: {note}")
                _begin_metering(seat)
            if isinstance(news, Ready) or seat.offence is not None:
                settled.set()

        seat.on_news = hear
        seat.start(start)
        try:
            with trio.move_on_after(self._start_seconds if seat.offence is None else 0):
                await settled.wait()
        except trio.Cancelled:
            self.release(seat, None)
            raise
        if not settled.is_set():
            what = "did not connect" if seat.link is None else "was not ready"
            seat.fail(
                Offence("timeout", f"it {what} within {format_duration(self._start_seconds)}")
            )
        return seat.offence is None

    async def inquest(self, seat: Seat, offence: Offence) -> tuple[Offence, str]:
        """End an offender's process. Returns its offence, now known better, and its last output."""
        process = seat.process
        if process is None:
            return offence, ""
        if offence.reason == "disconnect":
            with trio.move_on_after(EXIT_SECONDS):
                offence = Offence("crash", system.describe_exit(await process.wait()))
        self._stable.retire(seat)
        with trio.move_on_after(EXIT_SECONDS):
            await process.output_ended.wait()
        return offence, take_output(seat)

    async def rule_on_start(self, seat: Seat, entrant: Entrant) -> tuple[Offence, str]:
        """The inquest on a seat that never got ready."""
        assert seat.offence is not None
        offence, output = await self.inquest(seat, seat.offence)
        if offence.reason not in ("memory", "protocol_error"):
            offence = offence._replace(reason="failed_to_start")
        if self._attempts_left[entrant.name] > 1:
            self._attempts_left[entrant.name] -= 1
        else:
            self._failures[entrant.name] = offence, output
            said = last_line(output)
            why = f"{offence.detail}: {said}" if said else offence.detail
            self._feed.notice(f"{entrant.name}: failed to start, and forfeits its games; {why}")
        return offence, output

    def release(self, seat: Seat, entrant: Entrant | None) -> None:
        """Keep the process warm for `entrant`, unless that is None or the process is unfit."""
        fit = entrant is not None and seat.offence is None and not seat.is_thinking
        seat.finish()
        if seat.remote:
            return
        if fit and entrant is not None and seat.token in self._stable.seats:
            self._stable.put_back(seat, entrant)
        else:
            self._stable.retire(seat)


def take_output(seat: Seat) -> str:
    return seat.process.take_output().replace(seat.token, "[token]") if seat.process else ""


def _begin_metering(seat: Seat) -> None:
    """Loading and compiling are over, so their peak of memory is none of the game's."""
    if seat.process is None:
        return
    meter = seat.process.meter
    if meter.baseline is None:
        meter.follow(system.families([seat.process.pid])[seat.process.pid])
    meter.read()
    meter.take_peak()
    if meter.baseline is None:
        meter.read()
        if len(meter.pids) > 1:
            meter.saw_total(system.shared_memory_total(meter.pids))
        meter.baseline = meter.take_peak()
