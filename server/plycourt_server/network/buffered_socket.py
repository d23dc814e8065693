"""A socket whose `write` never waits, so that no peer can hold up the referee."""

import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import trio

from plycourt_server import system
from plycourt_server.network.poller import Watch

MAX_BACKLOG_BYTES = 2**21  # of unsent data; a client that lets more pile up is dropped
LINGER_SECONDS = 2.0  # after we close, for our last message to reach the client
READ_BYTES = 4096  # few enough that a burst of tiny frames is parsed in milliseconds

_NOT_YET = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class BufferedSocket:
    """A plain or TLS socket that keeps whatever it cannot send at once, and sends it later.

    It is open until `close` or `abort`, and then closing: it takes no more writes, and discards
    what it reads. `run` returns once it has closed. TLS needs no step of its own, since a
    non-blocking `ssl.SSLSocket` shakes hands when it is first read.
    """

    def __init__(self, sock: socket.socket) -> None:
        self._sock = sock
        self._tls = sock if isinstance(sock, ssl.SSLSocket) else None
        self._backlog = bytearray()
        self._closing = False
        self._scope = trio.CancelScope()
        self._nursery: trio.Nursery
        self._bug: Exception | None = None

    @property
    def congested(self) -> bool:
        """Whether some of what was written is still waiting to be sent."""
        return bool(self._backlog)

    def unread_seconds(self) -> float:
        """How long ago the latest bytes arrived, as far as the system can tell."""
        return system.seconds_since_data(self._sock)

    def write(self, data: bytes) -> None:
        """Send bytes now or later. If too many are waiting already, drop the connection."""
        if self._closing:
            return
        if not self._backlog:
            data = data[self._send(data) :]
            if not data:
                return
            self._nursery.start_soon(self._flush)
        self._backlog += data
        if len(self._backlog) > MAX_BACKLOG_BYTES:
            self.abort()

    def close(self) -> None:
        """Send what is left, then hang up."""
        if not self._closing:
            self._closing = True
            self.allow(LINGER_SECONDS)
            if not self._backlog:
                self._send_eof()

    def allow(self, seconds: float) -> None:
        """Drop the connection in `seconds`, unless this is called again."""
        self._scope.deadline = trio.current_time() + seconds

    async def run(self, feed: Callable[[bytes], None], watch: Watch) -> None:
        """Call `feed` with all the bytes that arrive, until the connection ends."""
        with self._sock, self._scope:
            async with trio.open_nursery() as self._nursery:
                try:
                    await watch(self._sock, partial(self._read, feed))
                finally:
                    self.abort()
        if self._bug is not None:
            raise self._bug

    def _read(self, feed: Callable[[bytes], None]) -> None:
        while data := self._receive():
            # Reading on after `close` stops the kernel from resetting the connection, which would
            # destroy our last message.
            try:
                if not self._closing:
                    feed(data)
            except Exception as error:  # `run` raises it, since we may be in the poller's task
                self._bug = error
                self.abort()
            if self._tls is None or not self._tls.pending():
                break

    def _receive(self) -> bytes:
        try:
            if data := self._sock.recv(READ_BYTES):
                return data
        except _NOT_YET:
            return b""
        except OSError:
            pass
        self.abort()
        return b""

    async def _flush(self) -> None:
        while self._backlog:
            await trio.lowlevel.wait_writable(self._sock)
            del self._backlog[: self._send(self._backlog)]
        if self._closing:
            self._send_eof()

    def _send(self, data: bytes | bytearray) -> int:
        try:
            return self._sock.send(data)
        except _NOT_YET:
            return 0
        except OSError:
            return len(data)  # the peer is gone, as the reader will find

    def _send_eof(self) -> None:
        if self._tls is not None:
            with suppress(OSError):  # it sends close_notify, and would then wait for the peer's
                self._tls.unwrap()
            self._tls = None
        with suppress(OSError):
            self._sock.shutdown(socket.SHUT_WR)

    def abort(self) -> None:
        """Drop the connection at once, with whatever is unsent."""
        self._closing = True
        self._scope.cancel()
