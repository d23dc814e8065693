"""Running trio from ordinary code, so that errors and Ctrl-C come out as they usually do."""

import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import trio

from plycourt_protocol.common.errors import PlycourtError
from plycourt_server.signals import interrupt, treated_stops
from plycourt_server.system import blame_host

T = TypeVar("T")


def run_loop(main: Callable[[], Awaitable[T]]) -> T:
    """Run `main` under trio, and return its result. Errors are raised as by `bare_errors`."""

    async def interruptible() -> T:
        async with trio.open_nursery() as nursery:
            if threading.current_thread() is threading.main_thread() and treated_stops():
                await nursery.start(_hear_stops)
            result = await main()
            nursery.cancel_scope.cancel()
        return result

    with bare_errors():
        return trio.run(interruptible, restrict_keyboard_interrupt_to_checkpoints=True)


async def _hear_stops(task_status: trio.TaskStatus[None]) -> None:
    """Turn SIGTERM and SIGHUP into Ctrl-C from within a task.

    Their usual handler could raise in the middle of trio's own code.
    """
    with trio.open_signal_receiver(*treated_stops()) as stops:
        task_status.started()
        await anext(stops)
    interrupt()


@contextmanager
def bare_errors() -> Iterator[None]:
    """Raise Ctrl-C, `OSError` and our own errors as themselves, not in a nursery's group.

    Of several, the first is raised. A group that holds any other error is a bug, and is left whole.
    """
    try:
        yield
    except (BaseExceptionGroup, OSError) as group:
        errors = list(_leaves(group))
        if not all(isinstance(e, KeyboardInterrupt | PlycourtError | OSError) for e in errors):
            raise
        if isinstance(errors[0], OSError):
            blame_host(errors[0])
        raise errors[0] from None


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _leaves(inner)
    else:
        yield error
