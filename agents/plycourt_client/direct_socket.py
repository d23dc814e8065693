"""The websocket of a launched agent: plain, on loopback, and read by the thread that thinks.

It is written out here because a bot's own Python may have no library at all, and `websockets` does
not run on Python 3.10. Its only peer is our referee, which neither pings nor splits a message.
"""

import os
import socket
from base64 import b64encode
from collections.abc import Iterator

from plycourt_protocol.common.errors import InputError, PlycourtError
from plycourt_protocol.wire.messages import SUBPROTOCOL, URL_VARIABLE

TEXT, BINARY = 0x81, 0x82  # a frame's first byte, for a whole message
MASKED = 0x80
TWO_BYTE_LENGTH, EIGHT_BYTE_LENGTH = 126, 127
NO_MASK = bytes(4)  # a mask keeps a web page from fooling a proxy; here there is neither


class DirectSocket:
    """A blocking websocket to the referee, whose address is in the environment.

    It has no timeouts, because the referee keeps the time and may itself be suspended. `kind` is
    `TEXT` or `BINARY`, and every message in both directions is of that kind.
    """

    def __init__(self, kind: int) -> None:
        if URL_VARIABLE not in os.environ:
            raise InputError(f"{URL_VARIABLE} is not set; a referee starts this program")
        place = os.environ[URL_VARIABLE].removeprefix("ws://")
        host, _, port = place.partition(":")
        self._kind = kind
        self._sock = socket.socket()
        self._sock.connect((host, int(port)))
        self._sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = self._sock.makefile("rb")
        self._sock.sendall(
            f"GET / HTTP/1.1\r\nHost: {place}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Key: {b64encode(os.urandom(16)).decode()}\r\n"
            f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: {SUBPROTOCOL}\r\n\r\n".encode()
        )
        status = self._stream.readline()
        if b" 101 " not in status:
            raise PlycourtError(f"the referee refused the connection: {status.decode().strip()}")
        while self._stream.readline().strip():
            pass

    def send(self, message: bytes) -> None:
        """Send one message, which must be shorter than 64 KiB."""
        if (size := len(message)) < TWO_BYTE_LENGTH:
            head = bytes([self._kind, MASKED | size])
        else:
            head = bytes([self._kind, MASKED | TWO_BYTE_LENGTH]) + size.to_bytes(2, "big")
        self._sock.sendall(head + NO_MASK + message)

    def __iter__(self) -> Iterator[bytes]:
        """Yield each message that arrives, until the referee closes the connection."""
        read = self._stream.read
        while len(head := read(2)) == 2 and head[0] == self._kind:
            if (size := head[1]) >= TWO_BYTE_LENGTH:
                size = int.from_bytes(read(8 if size == EIGHT_BYTE_LENGTH else 2), "big")
            yield read(size)
