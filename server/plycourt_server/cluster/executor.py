"""The coordinator of a cluster, which deals batches of games to the workers."""

import math
import secrets
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import AsyncExitStack
from typing import Any, TypeVar

import msgspec
import trio
from msgspec import structs

from plycourt_protocol.common.errors import HostError, InputError, PlycourtError, RulesError
from plycourt_server.cluster.scheduler import Scheduler
from plycourt_server.cluster.worker import Delivery, Order, WorkerClosing
from plycourt_server.hosting.server import Hosting, open_server
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Fixture
from plycourt_server.model.events import Notice
from plycourt_server.processes.versions import File, FileStore
from plycourt_server.referee.options import RefereeOptions
from plycourt_server.tournament.run import ActiveRun

T = TypeVar("T")

BATCH_SECONDS = 3.0  # long enough to hide Dask's overhead, short enough to lose little
MAX_BATCH = 200
CENSUS_SECONDS = 0.5
SILENCE_SECONDS = 30.0  # a scheduler that is silent for this long counts as lost
MAX_ATTEMPTS = 5  # the run stops once this many workers have been lost while playing one game


class ClusterExecutor:
    """Plays a run's games on Dask's workers. Only this process writes to the results file.

    Making one connects and waits for a worker, so that a run with no cluster fails before it
    begins. A batch whose worker is lost goes back to the run, and is played again elsewhere.
    """

    def __init__(
        self,
        address: str,
        config: RunConfig,
        *,
        local_workers: int,
        worker_wait: float,
        options: RefereeOptions,
        hosting: Hosting | None,
    ) -> None:
        if remote := [entrant.name for entrant in config.entrants if entrant.is_remote]:
            raise InputError(f"remote:{remote[0]} cannot play on a cluster; drop --cluster")
        self.hosting = hosting
        self._worker_wait = worker_wait
        self._options = options
        self._run_id = secrets.token_hex(8)
        self._attempts: Counter[int | None] = Counter()
        self._threads = trio.CapacityLimiter(math.inf)
        self._scheduler = Scheduler(address, local_workers)
        try:
            self._scheduler.wait_for_workers(worker_wait)
            self.concurrency = sum(self._scheduler.workers().values())
        except BaseException:
            self._scheduler.close()
            raise

    async def __call__(self, run: ActiveRun) -> None:
        async with AsyncExitStack() as stack:
            stack.callback(self._scheduler.close)
            if self.hosting is not None:
                await stack.enter_async_context(open_server(self.hosting, run, None))
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._follow_workers, run, nursery)
                await run.played()
                nursery.cancel_scope.cancel()
            run.scoreboard.finish()

    async def _follow_workers(self, run: ActiveRun, nursery: trio.Nursery) -> None:
        """Keep each worker busy from when it joins until it leaves."""
        employed: dict[str, trio.CancelScope] = {}
        last_seen = trio.current_time()
        while True:
            workers = await self._census()
            for refusal in self._scheduler.refusals.values():
                run.feed.notice(Notice("host", refusal))
            for address in employed.keys() - workers.keys():
                employed.pop(address).cancel()
                lost = f"worker {address} was lost; its unfinished games are played again"
                run.feed.notice(Notice("host", lost))
            for address in workers.keys() - employed.keys():
                employed[address] = trio.CancelScope()
                nursery.start_soon(self._employ, run, address, workers[address], employed[address])
            if workers:
                last_seen = trio.current_time()
                self.concurrency = sum(workers.values())
            elif trio.current_time() - last_seen > self._worker_wait:
                raise self._scheduler.no_workers(self._worker_wait)
            await trio.sleep(CENSUS_SECONDS)

    async def _census(self) -> dict[str, int]:
        """Ask the scheduler which fit workers it has, and how many threads each of them has."""
        try:
            with trio.fail_after(SILENCE_SECONDS):
                return await self._in_thread(self._scheduler.workers)
        except Exception:  # Dask has a dozen ways to say that the connection is gone
            raise PlycourtError(f"the scheduler at {self._scheduler.address} was lost") from None

    async def _employ(
        self, run: ActiveRun, worker: str, threads: int, scope: trio.CancelScope
    ) -> None:
        """Keep every thread of one worker busy, until `scope` is cancelled."""
        with scope:
            async with trio.open_nursery() as nursery:
                for _ in range(threads):
                    nursery.start_soon(self._deal, run, worker)

    async def _deal(self, run: ActiveRun, worker: str) -> None:
        """Send batch after batch to one thread of a worker, until the run has no games left.

        The batches grow until each takes about `BATCH_SECONDS`, and shrink again near the run's
        end, so that the workers finish together.
        """
        size = 1
        while batch := await run.take(size):
            began = trio.current_time()
            try:
                delivery = await self._play(batch, worker, run.results.file_store)
            except BaseException:
                run.give_back(batch)
                raise
            if delivery is None:
                run.give_back(batch)
                await trio.sleep(2 * CENSUS_SECONDS)
                continue
            with trio.CancelScope(shield=True):
                await self._keep(run, delivery)
            pace = BATCH_SECONDS * len(batch) / (trio.current_time() - began)
            board = run.scoreboard
            at_hand = min(board.total - board.played, board.schedule.max_in_play)
            fair_share = at_hand / (2 * self.concurrency)
            size = max(1, int(min(pace, 4 * size, fair_share, MAX_BATCH)))

    async def _keep(self, run: ActiveRun, delivery: Delivery) -> None:
        await run.note_machine(delivery.machine)
        for notice in delivery.notices:
            run.feed.notice(notice)
        for record in delivery.records:
            self._attempts.pop(record.result.id, None)
            await run.deliver(record)

    async def _play(
        self, batch: list[Fixture], worker: str, file_store: FileStore
    ) -> Delivery | None:
        """Have a worker play a batch, sending it any files that it asks for.

        Returns None if the worker or the scheduler went away meanwhile.
        """
        self._attempts[batch[0].id] += 1
        if self._attempts[batch[0].id] > MAX_ATTEMPTS:
            players = f"{batch[0].first.name} against {batch[0].second.name}"
            raise PlycourtError(f"{MAX_ATTEMPTS} workers were lost while playing {players}")
        files: dict[str, list[File]] = {}
        while (delivery := await self._send(batch, files, worker)) and delivery.missing:
            files |= {digest: file_store.files_in(digest) for digest in delivery.missing}
        return delivery

    async def _send(
        self, batch: list[Fixture], files: dict[str, list[File]], worker: str
    ) -> Delivery | None:
        """Send one order, and wait for its delivery. Returns None if the worker has gone."""
        order = Order(
            run_id=self._run_id,
            options=self._options,
            fixtures=[structs.replace(fixture, rules=None) for fixture in batch],
            rules=batch[0].rules,
            files=files,
        )
        future: Any = None
        try:
            future = self._scheduler.submit(msgspec.msgpack.encode(order), worker)
            return msgspec.msgpack.decode(await self._in_thread(future.result), type=Delivery)
        except (WorkerClosing, CancelledError):
            return None
        except RulesError:
            raise
        except Exception as error:
            await trio.sleep(2 * CENSUS_SECONDS)  # give the scheduler time to notice a lost worker
            if worker not in await self._census():
                return None
            why = str(error) if isinstance(error, PlycourtError) else repr(error)
            raise HostError(f"worker {worker} could not play: {why}") from None
        finally:
            if future is not None:
                future.release()

    async def _in_thread(self, call: Callable[[], T]) -> T:
        return await trio.to_thread.run_sync(call, abandon_on_cancel=True, limiter=self._threads)
