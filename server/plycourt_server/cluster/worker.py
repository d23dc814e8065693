"""A worker's side: the ordinary referee, kept running between tasks so that agents stay warm."""

import tempfile
import threading
import time
from concurrent.futures import Future
from pathlib import Path

import msgspec
import trio
from distributed import get_worker

from plycourt_protocol.records import GameRecord
from plycourt_server.cluster.batches import Delivery, Order
from plycourt_server.cluster.bundles import unpack
from plycourt_server.loop import run_loop
from plycourt_server.model.entrant import Entrant, Fixture
from plycourt_server.model.events import Event, Feed, Notice
from plycourt_server.referee.referee import Referee, open_referee
from plycourt_server.system import this_machine

IDLE_SECONDS = 10.0  # without a task, the referee closes and its agents' files are deleted
DYING_SECONDS = 2.0

_lock = threading.Lock()
_runs: dict[str, "_RunOnWorker"] = {}


class WorkerClosing(Exception):
    """The batch says nothing about the agents, and must be played elsewhere."""


def play_batch(packed_order: bytes) -> bytes:
    """The Dask task."""
    order = msgspec.msgpack.decode(packed_order, type=Order)
    with _lock:
        if order.run_id not in _runs:
            _runs[order.run_id] = _RunOnWorker(order, get_worker().local_directory)
        run = _runs[order.run_id]
        run.tasks += 1
    try:
        delivery = run.play(order)
    finally:
        with _lock:
            run.tasks -= 1
            run.last_used = time.monotonic()
    if any(map(_was_killed, delivery.records)):
        # A batch system ends a job by signalling all its processes, the agents perhaps first.
        time.sleep(DYING_SECONDS)
        if get_worker().status.name not in ("running", "paused"):
            raise WorkerClosing
    return msgspec.msgpack.encode(delivery)


def _was_killed(record: GameRecord) -> bool:
    return any(fault.detail.endswith(("SIGTERM", "SIGKILL")) for fault in record.result.faults)


class _RunOnWorker:
    """One run's referee on this worker, in a thread of its own and shared by its tasks."""

    def __init__(self, order: Order, scratch: str) -> None:
        self.tasks = 0
        self.last_used = time.monotonic()
        self._machine = this_machine()
        self._entrants: dict[str, Entrant] = {}
        self._notices: list[str] = []
        self._opened: Future[tuple[Referee, Path, trio.lowlevel.TrioToken]] = Future()
        threading.Thread(target=self._live, args=(order, scratch), daemon=True).start()

    def play(self, order: Order) -> Delivery:
        referee, folder, token = self._opened.result()
        return trio.from_thread.run(self._play, order, referee, folder, trio_token=token)

    def _live(self, order: Order, scratch: str) -> None:
        try:
            with tempfile.TemporaryDirectory(prefix="plycourt-", dir=scratch) as folder:
                run_loop(lambda: self._serve(order, Path(folder)))
        except Exception as error:
            if self._opened.done():
                raise
            self._opened.set_exception(error)

    async def _serve(self, order: Order, folder: Path) -> None:
        async with open_referee(Feed(self._keep_notice), order.start_seconds) as referee:
            self._opened.set_result((referee, folder, trio.lowlevel.current_trio_token()))
            while True:
                await trio.sleep(1)
                with _lock:
                    if not self.tasks and time.monotonic() - self.last_used > IDLE_SECONDS:
                        del _runs[order.run_id]
                        return

    async def _play(self, order: Order, referee: Referee, folder: Path) -> Delivery:
        wanted = {e.name: e for fixture in order.fixtures for e in (fixture.first, fixture.second)}
        for name in order.bundles.keys() - self._entrants.keys():
            home = Path(tempfile.mkdtemp(dir=folder))
            self._entrants[name] = unpack(order.bundles[name], wanted[name], home)
        missing = sorted(wanted.keys() - self._entrants.keys())
        fixtures = [] if missing else map(self._localise, order.fixtures)
        records = [await referee.play(fixture) for fixture in fixtures]
        notices, self._notices = self._notices, []
        return Delivery(machine=self._machine, records=records, notices=notices, missing=missing)

    def _localise(self, fixture: Fixture) -> Fixture:
        first, second = self._entrants[fixture.first.name], self._entrants[fixture.second.name]
        return msgspec.structs.replace(fixture, first=first, second=second)

    def _keep_notice(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._notices.append(event.text)
