"""Reading many sockets from one task.

Waking a trio task costs a sixth of a quick move. While replies keep coming, a poller reads them
without waking any other task.
"""

import selectors
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

MAX_ROUNDS = 8  # of reading every socket that is ready, before other tasks get a turn

Watch = Callable[[socket.socket, Callable[[], None]], Awaitable[None]]
"""Calls a function whenever a socket has something to read, until it is cancelled."""


async def watch_alone(sock: socket.socket, read: Callable[[], None]) -> None:
    """Call `read` whenever the socket has something to read, from the caller's own task."""
    while True:
        await trio.lowlevel.wait_readable(sock)
        read()


class Poller:
    """Watches many sockets, and reads whichever are ready from the one task that runs `serve`.

    The functions that it calls must not raise, since that would end the reading of every socket. It
    does not work on Windows, where trio cannot wait on a selector.
    """

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    async def watch(self, sock: socket.socket, read: Callable[[], None]) -> None:
        """Have `read` called whenever the socket has something to read, until this is cancelled."""
        await trio.lowlevel.checkpoint_if_cancelled()  # in which case the selector may be closed
        self._selector.register(sock, selectors.EVENT_READ, read)
        try:
            await trio.sleep_forever()
        finally:
            with suppress(KeyError):  # it has closed, as everything is ending
                self._selector.unregister(sock)

    async def serve(self) -> None:
        """Read the watched sockets as they become ready, until this is cancelled."""
        with self._selector as selector:
            while True:
                await trio.lowlevel.wait_readable(selector)
                for _ in range(MAX_ROUNDS):
                    if not (ready := selector.select(0)):
                        break
                    for key, _ in ready:
                        key.data()
