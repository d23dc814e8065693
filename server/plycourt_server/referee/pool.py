"""The one place where agents are started, kept warm, watched and ended, for every command.

It also decides who is to blame when one does not start. The agent is, unless the referee was
suspended meanwhile or the agent had to compile, and then it is started again. If the machine has
run short of something, or a program is not the one that entered, `HostError` stops the run.
"""

from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterable, Sequence
from contextlib import asynccontextmanager, closing
from functools import partial

import trio

from plycourt_protocol.common.errors import HostError
from plycourt_protocol.common.text import last_line
from plycourt_protocol.common.units import format_duration
from plycourt_protocol.wire.messages.playing import Compiling, Hello, Ready, Start
from plycourt_server import system
from plycourt_server.model.entrant import Entrant
from plycourt_server.model.events import Feed, Notice
from plycourt_server.network.connection import ClientConnection, Peer, Refusal
from plycourt_server.network.listener import Listener
from plycourt_server.processes.copies import Copies, Launch
from plycourt_server.processes.launcher import AgentProcess, Echo, Launcher
from plycourt_server.processes.meter import follow_families
from plycourt_server.referee.account import Offence, exit_offence, memory_offence
from plycourt_server.referee.clock import FairClock
from plycourt_server.referee.cores import Cores
from plycourt_server.referee.remote_seats import RemoteSeats
from plycourt_server.referee.seat import Seat, SeatMessage

START_SECONDS = 60.0
PERSON_START_SECONDS = 900.0  # to come back to the page, or to say that they are ready
START_ATTEMPTS = 3  # in a row, for an entrant that has started before; otherwise one
COMPILE_SECONDS, COMPILE_BYTES = 600.0, 2 * 10**9  # on top of its limits, for a first load
EXIT_SECONDS = 2.0  # for a process that hung up to show whether it is crashing
LAST_WORDS_SECONDS = 0.02  # a move sent just before exiting is read first
MONITOR_SECONDS = 0.05
MAX_ASIDE_BYTES = 100_000
WARM_BYTES = 1_200_000_000  # idle processes are kept up to this much memory in all

WANTED_FILES = 8192
FILES_AN_AGENT = 6  # its output, its socket, its exit and three of the meter's
# A sandbox adds its first process's two, its cache, its door, two more sockets, three for pausing
# it, and the claim on a core.
FILES_A_SANDBOX = 10
SPARE_FILES = 10  # for starting a process, the results file, and importing


class Pool:
    """Owns every seat: the processes that it launches, and the places kept for remote players."""

    def __init__(
        self,
        nursery: trio.Nursery,
        launcher: Launcher,
        listener: Listener,
        clock: FairClock,
        feed: Feed,
        start_seconds: float,
        echo: Echo | None,
    ) -> None:
        self._nursery, self._launcher, self._listener = nursery, launcher, listener
        self._clock, self._feed, self._start_seconds, self._echo = clock, feed, start_seconds, echo
        self.copies = Copies(launcher.scratch)
        self.cores = Cores(feed)
        self.remote = RemoteSeats()
        self.launched: dict[Seat, str] = {}
        """Each with the game that it has loaded."""
        self.launches = 0
        self.has_filled = False
        """Whether an idle process has had to be ended, for want of memory or of files."""
        self.gives_up = True
        """Whether an entrant that will not start forfeits its later games untried."""
        self.file_limit = system.allow_open_files(WANTED_FILES)
        self._max_files = self.file_limit - system.open_files() - SPARE_FILES
        self._files: dict[Seat, int] = {}  # of each process, until they are closed
        self._by_token: dict[str, Seat] = {}
        self._idle: dict[Seat, int | None] = {}  # the longest idle first; its memory, once paused
        self._first_loads: dict[Hashable, trio.Event] = {}
        self._attempts_left: Counter[str] = Counter()
        self._failures: dict[str, Offence] = {}

    def capacity(self, entrants: Iterable[Entrant]) -> int:
        """How many of their processes the limit on open files allows."""
        return self._max_files // max(map(_files_for, entrants), default=FILES_AN_AGENT)

    def admit(self, connection: ClientConnection, hello: Hello, only: Seat | None = None) -> Peer:
        seat = self.seat_with(hello.token)
        if hello.role != "player" or seat is None or only not in (None, seat):
            raise Refusal("no seat has this token")
        seat.join(connection, hello)
        return seat

    def seat_with(self, token: str | None) -> Seat | None:
        return self._by_token.get(token or "") or self.remote.with_token(token or "")

    def invite(self, name: str) -> Seat:
        return self.remote.invite(name)

    def dismiss(self, seat: Seat) -> None:
        self.remote.dismiss(seat)

    def say_goodbye(self) -> None:
        self.remote.say_goodbye()

    # Getting an entrant ready

    async def seat(self, entrant: Entrant, start: Start) -> Seat | Offence:
        """A seat that has said ready, to be `release`d; or else why the entrant forfeits."""
        name = entrant.name
        is_back = entrant.is_remote and self.remote.named(name).connection is not None
        if name in self._failures and not is_back:
            return self._failures[name]
        if entrant.problem is not None:
            offence = Offence("failed_to_start", "it cannot be loaded", output=entrant.problem)
            return self._count_failure(name, offence)
        if not entrant.is_remote:
            return await self._launched_seat(entrant, start)
        seat = self.remote.named(name)
        seat.offence = None
        await self._get_ready(seat, start)
        return await self._verdict_on_start(seat, is_final=not seat.is_guest)

    def clear_failure(self, name: str) -> None:
        """Try again to start an entrant that failed to."""
        self._failures.pop(name, None)

    def forget(self, entrant: Entrant) -> None:
        """End its idle processes; and if it is in no game, delete its copy."""
        for seat in [seat for seat in self._idle if seat.name == entrant.name]:
            self._retire(seat)
        if all(seat.name != entrant.name for seat in self.launched):
            self.copies.discard(entrant)

    async def _launched_seat(self, entrant: Entrant, start: Start) -> Seat | Offence:
        launch = await self.copies.launch_for(entrant)
        warm = self._take_warm(entrant, (launch, start.game))
        if warm and await self._ready_again(warm, entrant, start):
            return warm
        # A first load may build a table beside the bot's file, or fill the compile cache.
        file = entrant.main_file or entrant.name
        agent = (launch.command, entrant.digest, start.game)
        async with (
            self._first_alone(file),
            self._first_alone(agent) as may_compile,
            self.cores.lend_to(entrant) as cores,
        ):
            for second_chances in reversed(range(START_ATTEMPTS + 1)):
                if entrant.name in self._failures:
                    break
                suspended = self._clock.suspended()
                seat = await self._launch(entrant, start.game, cores)
                compiled = await self._get_ready(seat, start, may_compile)
                if seat.offence is None:
                    again, may_compile = compiled, False  # it holds the compiler, unmetered
                    if compiled and (sandbox := _process(seat).sandbox):
                        sandbox.keep_compiled()
                else:  # a program's own limit on connecting runs on through a suspend
                    again = self._clock.suspended() > suspended
                    again |= await self.was_moved(seat, entrant)
                if not (again and second_chances):
                    if entrant.is_program and not (entrant.is_bridged or seat.has_joined):
                        seat.offence = seat.offence and _point_to_stdio(seat.offence)
                    is_final = self.gives_up and not entrant.settings
                    return await self._verdict_on_start(seat, is_final=is_final)
                self._retire(seat)
        return self._failures[entrant.name]

    async def _ready_again(self, seat: Seat, entrant: Entrant, start: Start) -> bool:
        """Wake a warm process for a game. If it broke between games, that costs it nothing."""
        try:
            async with self.cores.lend_to(entrant) as cores:
                _process(seat).wake(cores)
                await self._get_ready(seat, start)
                if seat.offence is None:
                    return True
                await self._end(seat)
                return False
        except BaseException:
            self._retire(seat)
            raise

    @asynccontextmanager
    async def _first_alone(self, key: Hashable) -> AsyncIterator[bool]:
        """The first to come for `key` is told so, and the others wait until it has left."""
        while (left := self._first_loads.get(key)) is not None and not left.is_set():
            await left.wait()
        if left is not None:
            yield False
            return
        left = self._first_loads[key] = trio.Event()
        try:
            yield True
        except BaseException:
            del self._first_loads[key]
            raise
        finally:
            left.set()

    async def _get_ready(self, seat: Seat, start: Start, may_compile: bool = False) -> bool:
        """Wait until it is ready or has an offence. Returns whether it was allowed to compile."""
        settled, notes, compiled = trio.Event(), list[str](), False
        began, allowed = self._clock.now(), self._start_seconds
        if seat.person:
            allowed = max(allowed, PERSON_START_SECONDS)

        def hear(news: SeatMessage) -> None:
            nonlocal allowed, compiled
            if isinstance(news, Compiling) and may_compile and not compiled:
                allowed, compiled = allowed + COMPILE_SECONDS, True
                seat.memory_limit = seat.memory_limit and seat.memory_limit + COMPILE_BYTES
            elif isinstance(news, Ready) or seat.offence is not None:
                notes.extend(news.notes if isinstance(news, Ready) else ())
                settled.set()

        self._clock.hold(seat)
        seat.on_news = hear
        seat.start(start)
        try:
            while seat.offence is None and not settled.is_set():
                if (left := began + allowed - self._clock.now()) <= 0:
                    seat.fail(_not_ready(seat, allowed))
                with trio.move_on_after(max(0.0, left)):
                    await settled.wait()
            await seat.pause_until_its_game()
        except trio.Cancelled:
            self.release(seat, keep=False)
            raise
        for note in notes:
            self._feed.notice(Notice("note", note, seat.name))
        if seat.offence is None and seat.process is not None:
            peak = seat.process.meter.start_game()
            seat.offence = memory_offence(peak, seat.memory_limit)
        return compiled

    async def was_moved(self, seat: Seat, entrant: Entrant) -> bool:
        """Whether its files have been taken from under it since it was launched."""
        return not seat.remote and await self.copies.launch_for(entrant) != seat.launch

    async def _verdict_on_start(self, seat: Seat, *, is_final: bool) -> Seat | Offence:
        """A failure that `is_final` counts against the entrant's later games too."""
        if seat.offence is None:
            self.clear_failure(seat.name)
            self._attempts_left[seat.name] = 1 if seat.remote else START_ATTEMPTS
            return seat
        offence = await self.diagnose_exit(seat, seat.offence)
        self.release(seat)
        if offence.reason not in ("memory", "protocol_error"):
            offence = offence._replace(reason="failed_to_start")
        return self._count_failure(seat.name, offence) if is_final else offence

    def _count_failure(self, name: str, offence: Offence) -> Offence:
        self._attempts_left[name] -= 1
        if self._attempts_left[name] < 1:
            self._failures[name] = offence
            why = ": ".join(filter(None, [offence.detail, last_line(offence.output)]))
            text = f"failed to start, and forfeits its games; {why}"
            self._feed.notice(Notice("failed_to_start", text, name))
        return offence

    # After a game

    async def diagnose_exit(self, seat: Seat, offence: Offence) -> Offence:
        """End an offender's process. Returns its offence, now known better, with its output."""
        if (process := seat.process) is None:
            return offence
        if offence.reason == "disconnect":
            process.wake(process.cores)  # it may have been paused on its way out
            with trio.move_on_after(EXIT_SECONDS):
                offence = exit_offence(await process.wait())
        self._retire(seat)
        with trio.move_on_after(EXIT_SECONDS):
            await process.output_ended.wait()
        return offence._replace(output=seat.take_output(), rules_error=seat.rules_error)

    def release(self, seat: Seat, *, keep: bool = True) -> None:
        """Its process is kept warm, if it is fit to play again."""
        fit = keep and seat.offence is None and not seat.is_thinking and seat in self.launched
        seat.finish()
        self._clock.let_go(seat)
        if fit:
            self._idle[seat] = None
        elif not seat.remote:
            self._retire(seat)

    # Processes

    def _take_warm(self, entrant: Entrant, wanted: tuple[Launch, str]) -> Seat | None:
        for seat in reversed(self._idle):
            if seat.name == entrant.name and (seat.launch, self.launched[seat]) == wanted:
                _apply_limits(seat, entrant)
                del self._idle[seat]
                return seat
        return None

    async def run_aside(self, entrant: Entrant, command: tuple[str, ...], seconds: float) -> str:
        """The end of what `command` prints, run in the entrant's place and under its watch."""
        async with self.cores.lend_to(entrant) as cores:
            seat = await self._launch(entrant, "", cores, command)
            try:
                if seat.process is not None:
                    seat.process.max_output = MAX_ASIDE_BYTES
                    with trio.move_on_after(seconds):
                        await seat.process.output_ended.wait()
            finally:
                await self._end(seat)
        return seat.take_output()

    async def _launch(
        self, entrant: Entrant, game: str, cores: Sequence[int], command: tuple[str, ...] = ()
    ) -> Seat:
        """A seat with a new process, or with the offence of not having one."""
        launch, files = await self.copies.launch_for(entrant), _files_for(entrant)
        if command:
            launch = launch.of_tool(command)
        while sum(self._files.values()) + files > self._max_files:
            if self._idle:
                self._make_room()
            elif len(self.launched) == len(self._files):
                raise HostError(
                    f"the limit of {self.file_limit} open files leaves no room to start "
                    f"{entrant.name}; raise `ulimit -n`"
                )
            await trio.sleep(MONITOR_SECONDS)
        seat = Seat(entrant.name, remote=False)
        seat.launch = launch
        _apply_limits(seat, entrant)
        self._clock.hold(seat)
        self._by_token[seat.token], self.launched[seat] = seat, game
        self._files[seat], self.launches = files, self.launches + 1
        await self._nursery.start(self._keep, seat, launch, cores)
        return seat

    async def _keep(
        self, seat: Seat, launch: Launch, cores: Sequence[int], task_status: trio.TaskStatus[None]
    ) -> None:
        """The whole life of one process."""
        try:
            with trio.CancelScope(shield=True):
                url = self._listener.url
                process = await self._launcher.launch(launch, url, seat.token, cores)
                seat.process = process
            self._nursery.start_soon(process.collect_output, self._echo)
            task_status.started()
            async with trio.open_nursery() as nursery:
                if process.sandbox:
                    admit = partial(self.admit, only=seat)
                    nursery.start_soon(self._listener.serve_sandbox, process.sandbox.door, admit)
                status = await process.wait()
                await trio.sleep(LAST_WORDS_SECONDS)
                seat.fail(exit_offence(status))
                nursery.cancel_scope.cancel()
        except (OSError, ValueError) as error:
            if isinstance(error, OSError):
                system.blame_host(error)
            if seat.process is not None:
                raise
            seat.fail(Offence("failed_to_start", f"its command cannot be run: {error}"))
            task_status.started()
        finally:
            self._retire(seat)
            if seat.process is not None:
                await self._launcher.bury(seat.process)
            del self._files[seat]

    async def _end(self, seat: Seat) -> None:
        """Retire a seat, and wait for any sandbox to end, so that its cores are quiet again."""
        self._retire(seat)
        if seat.process is not None and seat.process.sandbox:
            with trio.move_on_after(EXIT_SECONDS):
                await seat.process.output_ended.wait()

    def _retire(self, seat: Seat) -> None:
        self._clock.let_go(seat)
        self._by_token.pop(seat.token, None)
        self.launched.pop(seat, None)
        self._idle.pop(seat, None)
        if seat.process is not None:
            seat.process.kill()
        seat.hang_up()

    def _make_room(self) -> None:
        """A second copy of an agent goes before anybody's only one."""
        names = [seat.name for seat in self._idle]
        spares = (seat for seat in self._idle if names.count(seat.name) > 1)
        self._retire(next(spares, next(iter(self._idle))))
        self.has_filled = True

    async def monitor(self) -> None:
        """Follow each agent's children, enforce memory limits, and pause whoever has no game."""
        with closing(self.cores):
            while True:
                await self._clock.needed()
                await trio.sleep(MONITOR_SECONDS)
                self._rest_the_idle()
                self.cores.drop_unused_claims()
                await self._survey([seat for seat in self.launched if self._needs_survey(seat)])

    def _needs_survey(self, seat: Seat) -> bool:
        if seat.process is None or seat in self._idle or not seat.process.has_run:
            return False
        return not seat.process.sandbox or seat.process.weighing.is_due(seat.memory_limit)

    async def _survey(self, seats: list[Seat]) -> None:
        """Find these agents' processes, and check their memory."""
        processes = [_process(seat) for seat in seats]
        follow_families([process.meter for process in processes])
        for process in processes:
            process.has_run = not (process.is_paused and process.is_settled)
        for seat in seats:
            await self._check_memory(seat)

    def _rest_the_idle(self) -> None:
        """Paused, an agent with no game takes no CPU time from those that have one."""
        for seat in [seat for seat, weight in self._idle.items() if weight is None]:
            self._idle[seat] = system.private_memory(_process(seat).meter.pids)
            _process(seat).pause()
        while sum(filter(None, self._idle.values())) > WARM_BYTES:
            self._make_room()

    async def _check_memory(self, seat: Seat) -> None:
        process = _process(seat)
        if len(pids := process.meter.pids) > 1:
            process.meter.saw_total(await trio.to_thread.run_sync(process.weighing.total, pids))
        elif seat.memory_limit is None:
            return  # the reading at each move sees all there is to see
        process.meter.read()
        if offence := memory_offence(process.meter.peak, seat.memory_limit):
            seat.fail(offence)
            process.kill()


def _not_ready(seat: Seat, seconds: float) -> Offence:
    who, was = ("they", "were") if seat.person else ("it", "was")
    what = "did not connect" if seat.connection is None else f"{was} not ready"
    return Offence("timeout", f"{who} {what} within {format_duration(seconds)}")


def _point_to_stdio(offence: Offence) -> Offence:
    if offence.reason != "crash" or offence.signal:
        return offence
    advice = "(a program that reads a line and prints a move enters as stdio:, not cmd:)"
    return offence._replace(detail=f"{offence.detail} without connecting {advice}")


def _apply_limits(seat: Seat, entrant: Entrant) -> None:
    seat.memory_limit, seat.may_ponder = entrant.memory_limit, bool(entrant.limits.ponder)


def _files_for(entrant: Entrant) -> int:
    return FILES_AN_AGENT + FILES_A_SANDBOX * entrant.sandboxed


def _process(seat: Seat) -> AgentProcess:
    assert seat.process is not None
    return seat.process
