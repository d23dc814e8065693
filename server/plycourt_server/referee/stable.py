"""The launched agents: starting them, keeping them warm between games, and watching them."""

import trio

from plycourt_protocol.messages import TOKEN_VARIABLE, URL_VARIABLE
from plycourt_server import system
from plycourt_server.model.entrant import Entrant
from plycourt_server.processes.launcher import AgentProcess, Launcher
from plycourt_server.referee.account import Offence, memory_offence
from plycourt_server.referee.seat import Seat

WARM_BYTES = 1_200_000_000  # idle processes are kept up to this much memory in all
PATROL_SECONDS = 0.05
LAST_WORDS_SECONDS = 0.02  # a move sent just before exiting is read first


class Stable:
    def __init__(self, nursery: trio.Nursery, launcher: Launcher, url: str) -> None:
        self._nursery, self._launcher, self._url = nursery, launcher, url
        self.seats: dict[str, Seat] = {}
        """By token."""
        self._idle: dict[Seat, Entrant] = {}  # the longest idle first
        self._weights: dict[Seat, int] = {}  # of those that are paused, and so cannot grow
        self.launches = 0

    def take_warm(self, entrant: Entrant) -> Seat | None:
        for seat, kept_for in reversed(self._idle.items()):
            if seat.name == entrant.name and kept_for.launches_like(entrant):
                seat.memory_limit = entrant.limits.memory
                del self._idle[seat]
                if self._weights.pop(seat, None) is not None:
                    _process(seat).set_paused(False)
                return seat
        return None

    async def launch(self, entrant: Entrant) -> Seat:
        """A seat with a new process, or with the offence of not having one."""
        seat = Seat(entrant.name, remote=False)
        seat.memory_limit = entrant.limits.memory
        self.seats[seat.token] = seat
        self.launches += 1
        await self._nursery.start(self._keep, seat, entrant)
        return seat

    def put_back(self, seat: Seat, entrant: Entrant) -> None:
        self._idle[seat] = entrant

    def retire(self, seat: Seat) -> None:
        self.seats.pop(seat.token, None)
        self._idle.pop(seat, None)
        self._weights.pop(seat, None)
        if seat.process is not None:
            seat.process.kill()
        seat.hang_up()

    def _least_needed(self) -> Seat:
        """A second copy of an agent goes before anybody's only one."""
        names = [seat.name for seat in self._idle]
        return next((s for s in self._idle if names.count(s.name) > 1), next(iter(self._idle)))

    async def _keep(self, seat: Seat, entrant: Entrant, task_status: trio.TaskStatus[None]) -> None:
        """The whole life of one process."""
        address = {URL_VARIABLE: self._url, TOKEN_VARIABLE: seat.token}
        try:
            with trio.CancelScope(shield=True):
                process = await self._launcher.launch(entrant.command, entrant.folder, address)
        except (OSError, ValueError) as error:
            seat.fail(Offence("failed_to_start", f"its command cannot be run: {error}"))
            return task_status.started()
        try:
            seat.process = process
            self._nursery.start_soon(process.collect_output)
            task_status.started()
            status = await process.wait()
            await trio.sleep(LAST_WORDS_SECONDS)
            seat.fail(Offence("crash", system.describe_exit(status)))
        finally:
            self.retire(seat)
            await self._launcher.bury(process)

    async def patrol(self) -> None:
        """Follow each agent's children, enforce memory limits, and pause whoever has no game."""
        while True:
            await trio.sleep(PATROL_SECONDS)
            await self._rest_the_idle()
            busy = {
                s.process.pid: s for s in self.seats.values() if s.process and s not in self._idle
            }
            for pid, family in system.families(busy).items() if busy else ():
                _process(busy[pid]).meter.follow(family)
            for seat in busy.values():
                await self._weigh(seat)

    async def _rest_the_idle(self) -> None:
        """Paused, an agent with no game takes no CPU time from those that have one."""
        for seat in [seat for seat in self._idle if seat not in self._weights]:
            pids = _process(seat).meter.pids
            weight = await trio.to_thread.run_sync(system.shared_memory_total, pids)
            if seat in self._idle:
                self._weights[seat] = weight
                _process(seat).set_paused(True)
        while sum(self._weights.values()) > WARM_BYTES:
            self.retire(self._least_needed())

    async def _weigh(self, seat: Seat) -> None:
        process = _process(seat)
        if len(pids := process.meter.pids) > 1:
            process.meter.saw_total(await trio.to_thread.run_sync(system.shared_memory_total, pids))
        elif seat.memory_limit is None:
            return  # the reading at each move sees all there is to see
        process.meter.read()
        if offence := memory_offence(process.meter.peak, seat.memory_limit):
            seat.fail(offence)
            process.kill()


def _process(seat: Seat) -> AgentProcess:
    assert seat.process is not None
    return seat.process
