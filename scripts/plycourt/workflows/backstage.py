"""A referee on a thread of its own, for commands whose main thread is a blocking client."""

import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import trio

from plycourt_server.loop import run_loop
from plycourt_server.model.events import Event, Feed, Notice
from plycourt_server.referee.referee import Referee, open_referee

T = TypeVar("T")


class Backstage:
    def __init__(self, referee: Referee, nursery: trio.Nursery) -> None:
        self.referee = referee
        """Touch it only within `submit`."""
        self._nursery, self._loop = nursery, trio.lowlevel.current_trio_token()

    def submit(self, work: Callable[..., Awaitable[T]], *args: Any) -> Future[T]:
        """Run `work` on the referee's thread."""
        outcome: Future[T] = Future()

        async def task() -> None:
            try:
                outcome.set_result(await work(*args))
            except Exception as error:
                outcome.set_exception(error)
            finally:
                outcome.cancel()  # which does nothing to one that has ended

        self._loop.run_sync_soon(self._nursery.start_soon, task)
        return outcome

    def stop(self) -> None:
        with suppress(trio.RunFinishedError):
            self._loop.run_sync_soon(self._nursery.cancel_scope.cancel)


@contextmanager
def open_backstage(notify: Callable[[str], None]) -> Iterator[Backstage]:
    """When the block ends, however it ends, no agent's process is left. Notices go to `notify`."""
    opened: Future[Backstage] = Future()
    closed: Future[None] = Future()

    def pass_on(event: Event) -> None:
        if isinstance(event, Notice):
            notify(event.text)

    async def serve() -> None:
        async with open_referee(Feed(pass_on)) as referee, trio.open_nursery() as nursery:
            opened.set_result(Backstage(referee, nursery))
            await trio.sleep_forever()

    def run() -> None:
        try:
            closed.set_result(run_loop(serve))
        except BaseException as error:
            (closed if opened.done() else opened).set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    backstage = opened.result()
    try:
        yield backstage
    finally:
        backstage.stop()
        closed.result()
