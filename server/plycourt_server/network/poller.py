"""Reading many sockets from one task.

Waking a trio task costs a sixth of a quick move. While replies keep coming, this wakes none.
"""

import selectors
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

MAX_ROUNDS = 8  # of the sockets that are ready, before the other tasks get the loop back

Watch = Callable[[socket.socket, Callable[[], None]], Awaitable[None]]
"""Calls a function whenever a socket has something to read, until it is cancelled."""


async def watch_alone(sock: socket.socket, read: Callable[[], None]) -> None:
    while True:
        await trio.lowlevel.wait_readable(sock)
        read()


class Poller:
    """What it calls must not raise, since that would end every socket's reading.

    It is not for Windows, where a selector is not a thing that can be waited on.
    """

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    async def watch(self, sock: socket.socket, read: Callable[[], None]) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()  # in which case the selector may be closed
        self._selector.register(sock, selectors.EVENT_READ, read)
        try:
            await trio.sleep_forever()
        finally:
            with suppress(KeyError):  # it has closed, as everything is ending
                self._selector.unregister(sock)

    async def serve(self) -> None:
        with self._selector as selector:
            while True:
                await trio.lowlevel.wait_readable(selector)
                for _ in range(MAX_ROUNDS):
                    if not (ready := selector.select(0)):
                        break
                    for key, _ in ready:
                        key.data()
