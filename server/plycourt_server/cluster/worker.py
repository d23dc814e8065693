"""A worker's side: the ordinary referee, kept running between tasks so that agents stay warm.

Orders and deliveries travel as msgpack, never as pickled objects.
"""

import threading
import time

import msgspec
from distributed import get_worker
from msgspec import Struct, structs

from plycourt_protocol.wire.records import GameRecord
from plycourt_server.model.entrant import Fixture
from plycourt_server.model.events import Notice
from plycourt_server.model.machine import Machine
from plycourt_server.processes.versions import File, FileStore
from plycourt_server.referee.background import BackgroundReferee
from plycourt_server.referee.options import RefereeOptions
from plycourt_server.system import this_machine

IDLE_SECONDS = 10.0  # after this long without a task, the referee closes and its files go
DYING_SECONDS = 2.0  # how long a worker is given to show that it too has been told to stop

_lock = threading.Lock()
_runs: dict[str, "_RunOnWorker"] = {}


class Order(Struct, frozen=True, kw_only=True):
    """A batch of games for a worker to play, with all that it needs for them."""

    run_id: str
    options: RefereeOptions
    fixtures: list[Fixture]
    rules: str | None
    """The source of the game file, if there is one. It is sent once, not in each fixture."""
    files: dict[str, list[File]]
    """Entrants' files, by digest. They are sent only when the worker has asked for them."""


class Delivery(Struct, frozen=True, kw_only=True):
    """A worker's answer to an order."""

    machine: Machine
    records: list[GameRecord]
    notices: list[Notice]
    missing: set[str]
    """The digests of the files that the worker needs first. If any, nothing was played."""


class WorkerClosing(Exception):
    """The worker is being shut down, so the batch's results are void and it is played again."""


def play_batch(packed_order: bytes) -> bytes:
    """Play the games of a packed `Order`, and return a packed `Delivery`. This is the Dask task."""
    order = msgspec.msgpack.decode(packed_order, type=Order)
    with _lock:
        if order.run_id not in _runs:
            _runs[order.run_id] = _RunOnWorker(order)
        run = _runs[order.run_id]
        run.tasks += 1
    try:
        delivery = run.play(order)
    finally:
        with _lock:
            run.tasks -= 1
            run.last_used = time.monotonic()
    faults = (fault for record in delivery.records for fault in record.result.faults)
    if any(fault.signal in ("SIGTERM", "SIGKILL") for fault in faults):
        # A batch system ends a job by signalling all its processes, the agents perhaps first.
        time.sleep(DYING_SECONDS)
        if get_worker().status.name not in ("running", "paused"):
            raise WorkerClosing
    return msgspec.msgpack.encode(delivery)


class _RunOnWorker:
    """One run's referee and files on this worker, shared by the run's tasks.

    It is made by the first task, and closes itself once no task has used it for `IDLE_SECONDS`.
    """

    def __init__(self, order: Order) -> None:
        self.tasks = 0
        self.last_used = time.monotonic()
        self._file_store = FileStore()
        self._machine = this_machine()
        self._notices: list[Notice] = []
        options = structs.replace(order.options, scratch=get_worker().local_directory)
        self._background = BackgroundReferee(
            self._notices.append, options, file_store=self._file_store
        )
        threading.Thread(target=self._close_when_idle, args=[order.run_id], daemon=True).start()

    def play(self, order: Order) -> Delivery:
        digests = set().union(*(f.first.digests | f.second.digests for f in order.fixtures))
        with _lock:  # or another task could take a version for whole while it is half kept
            for digest, files in order.files.items():
                self._file_store.keep(digest, files)
            missing = {digest for digest in digests if not self._file_store.is_kept(digest)}
        fixtures = [] if missing else (_from_copies(f, order.rules) for f in order.fixtures)
        records = [self._background.call(self._background.referee.play, f) for f in fixtures]
        with _lock:
            notices = [self._notices.pop(0) for _ in range(len(self._notices))]
        return Delivery(machine=self._machine, records=records, notices=notices, missing=missing)

    def _close_when_idle(self, run_id: str) -> None:
        while True:
            time.sleep(1)
            with _lock:
                if not self.tasks and time.monotonic() - self.last_used > IDLE_SECONDS:
                    del _runs[run_id]
                    break
        self._background.close()


def _from_copies(fixture: Fixture, rules: str | None) -> Fixture:
    """The fixture as a worker plays it: with its rules, and with no use of users' folders."""
    first, second = fixture.first.from_its_copy(), fixture.second.from_its_copy()
    return structs.replace(fixture, first=first, second=second, rules=rules)
