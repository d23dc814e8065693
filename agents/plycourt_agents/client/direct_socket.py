"""The websocket of a launched agent: plain, on loopback, and read by the thread that thinks.

The client of `websockets` reads in a second thread, and handing each message over doubles what a
move costs an agent that answers at once. Remote play needs that client's TLS and proxies.
"""

import socket
from collections import deque
from contextlib import suppress
from typing import Self

from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from plycourt_protocol.messages import SUBPROTOCOL

READ_BYTES = 2**14


class DirectSocket:
    """The little of `websockets.sync.client.ClientConnection` that `Connection` uses."""

    def __init__(self, url: str, seconds: float) -> None:
        uri = parse_uri(url)
        self._protocol = ClientProtocol(uri, subprotocols=[Subprotocol(SUBPROTOCOL)])
        self._messages: deque[bytes] = deque()
        self._sock = socket.create_connection((uri.host, uri.port), seconds)
        self._sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol.send_request(self._protocol.connect())
        self._flush()
        while self._protocol.state is State.CONNECTING and self._protocol.handshake_exc is None:
            self._read()
        if self._protocol.handshake_exc is not None:
            self._sock.close()
            raise self._protocol.handshake_exc

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sock.close()

    def send(self, message: bytes) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_binary(message)
            self._flush()

    def recv(self, timeout: float | None, *, decode: bool) -> bytes:
        """Our referee sends each message as one binary frame."""
        if timeout != self._sock.gettimeout():
            self._sock.settimeout(timeout)
        while not self._messages:
            if self._protocol.state is not State.OPEN:
                raise ConnectionClosed(self._protocol.close_rcvd, None)
            self._read()
        return self._messages.popleft()

    def _read(self) -> None:
        try:
            data = self._sock.recv(READ_BYTES)
        except ConnectionError:
            data = b""
        if data:
            self._protocol.receive_data(data)
        else:
            self._protocol.receive_eof()
        for event in self._protocol.events_received():
            if isinstance(event, Frame) and event.opcode is Opcode.BINARY:
                self._messages.append(bytes(event.data))
        self._flush()

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            with suppress(ConnectionError):  # the next read finds that the referee has gone
                self._sock.sendall(data)
