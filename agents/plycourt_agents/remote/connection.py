"""A blocking websocket connection to a referee, in typed messages."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from time import perf_counter, sleep
from typing import Any, Protocol
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus, InvalidURI
from websockets.frames import Close, CloseCode
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

from plycourt_protocol.common.errors import InputError, PlycourtError, ProtocolError
from plycourt_protocol.common.text import printable
from plycourt_protocol.wire import codec
from plycourt_protocol.wire.messages import GOODBYE, SUBPROTOCOL
from plycourt_protocol.wire.messages.league import Chunk
from plycourt_protocol.wire.messages.playing import Beat, Error, Hello, Move, Ready, Welcome

CONNECT_SECONDS = 30.0
SILENT_SECONDS = 5.0  # without a beat, after which a connection that had beats counts as lost
MAX_MESSAGE_BYTES = 2**23
REQUESTS_A_SECOND, REQUEST_BURST = 40, 150  # a little under what a referee allows

# The system probes a silent peer, so a pulled cable is noticed in about 20 s even mid-search.
TCP_PROBES = {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 3, "TCP_KEEPCNT": 3, "TCP_USER_TIMEOUT": 20_000}


class Disconnected(PlycourtError):
    """The connection could not be made, or is gone. Trying again may help."""


class Crowded(Disconnected):
    """The referee has no room for this connection just now."""


class Refused(PlycourtError):
    """The referee turned this client away, and said why."""


class Channel(Protocol):
    """A client's means of talking to its referee, whether or not it reconnects."""

    @property
    def name(self) -> str | None:
        """What the referee calls this player."""

    def send(self, message: codec.FromClient) -> None:
        """Send a message to the referee."""

    def receive(self, timeout: float | None = None) -> codec.FromReferee | None:
        """The next message, or None once the referee has said goodbye.

        Raises `TimeoutError` if none comes within `timeout` seconds.
        """


class RefereeConnection:
    """One websocket to a referee, which has been welcomed. It is a `Channel`.

    Making one says hello and waits for the `welcome`. It does not reconnect: once the connection is
    lost, `receive` raises `Disconnected`.
    """

    def __init__(self, websocket: ClientConnection, hello: Hello) -> None:
        self._websocket = websocket
        self._beat_due = inf
        started = self._paced_until = perf_counter()
        self.send(hello)
        try:
            welcome = self.receive(CONNECT_SECONDS)
        except TimeoutError:
            raise Disconnected("the referee did not answer hello") from None
        if welcome is None:
            raise Disconnected("the referee closed the connection")
        if not isinstance(welcome, Welcome):
            raise ProtocolError("the referee did not answer hello with welcome")
        self.welcome = welcome
        self.name = welcome.name
        self.round_trip = perf_counter() - started

    def send(self, message: codec.FromClient) -> None:
        """Send a message. If the connection has closed, the next `receive` says why."""
        if not isinstance(message, Move | Ready | Chunk):
            self._keep_pace()
        try:
            self._websocket.send(codec.encode(message))
        except ConnectionClosed:
            return  # the next `receive` tells why

    def receive(self, timeout: float | None = None) -> codec.FromReferee | None:
        """The next message, or None once the referee has said goodbye.

        Raises `TimeoutError` after `timeout` seconds, `Disconnected` if the connection is lost, and
        `Refused` or `Crowded` if the referee sends a fatal error.
        """
        deadline = inf if timeout is None else perf_counter() + timeout
        while (data := self._next_frame(deadline)) is not None:
            message = codec.decode_from_referee(data)
            if isinstance(message, Error) and message.fatal:
                kind = Crowded if message.try_later else Refused
                raise kind(f"the referee says: {printable(message.message)}")
            if isinstance(message, Beat):
                self._beat_due = perf_counter() + SILENT_SECONDS
            elif message is not None:
                return message
        return None

    def say_goodbye(self) -> None:
        """Close the connection for good, so that the referee frees a guest's name at once."""
        self._websocket.close(reason=GOODBYE)

    def _next_frame(self, deadline: float) -> bytes | None:
        wait = min(deadline, self._beat_due) - perf_counter()
        try:
            return self._websocket.recv(None if wait == inf else max(0, wait), decode=False)
        except TimeoutError:
            if deadline < self._beat_due:
                raise
        except ConnectionClosed as closed:
            if closed.rcvd == Close(CloseCode.NORMAL_CLOSURE, GOODBYE):
                return None
        raise Disconnected("the connection to the referee was lost")

    def _keep_pace(self) -> None:
        """Sleep if need be, so that piped commands and quick games keep to the referee's rate."""
        now = perf_counter()
        self._paced_until = max(self._paced_until, now) + 1 / REQUESTS_A_SECOND
        if (ahead := self._paced_until - now - REQUEST_BURST / REQUESTS_A_SECOND) > 0:
            sleep(ahead)

    def __iter__(self) -> Iterator[codec.FromReferee]:
        return iter(self.receive, None)


@contextmanager
def join(
    url: str, hello: Hello, *, tls: ssl.SSLContext | None = None, seconds: float = CONNECT_SECONDS
) -> Iterator[RefereeConnection]:
    """Connect and say hello. `tls` replaces the system's trusted certificates for wss://."""
    with open_websocket(url, tls, seconds) as websocket:
        yield RefereeConnection(websocket, hello)


class _ProbedWebsocket(ClientConnection):
    """A websocket whose far end the system probes whenever it falls silent."""

    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        with suppress(OSError):
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in TCP_PROBES.items():
                if hasattr(socket, option):
                    sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
        super().__init__(sock, *args, **options)


def open_websocket(url: str, tls: ssl.SSLContext | None, seconds: float) -> ClientConnection:
    """Open a websocket to a referee, without saying hello. Raises `Disconnected` or `Refused`."""
    try:
        local = urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost")
        return connect(
            url,
            ssl=tls,
            subprotocols=[Subprotocol(SUBPROTOCOL)],
            compression=None,
            proxy=None if local else True,
            ping_interval=None,  # a search that holds the GIL would miss its own keepalive
            open_timeout=seconds,
            close_timeout=1,
            max_queue=None,  # or pings would go unanswered while an agent loads
            max_size=MAX_MESSAGE_BYTES,
            create_connection=None if local else _ProbedWebsocket,
        )
    except ssl.SSLCertVerificationError as error:
        raise Refused(
            f"the certificate of {url} is not trusted: {error.verify_message}. "
            "To trust a private one, give its file with --ca"
        ) from None
    except (InvalidURI, ValueError):
        raise InputError(f'"{url}" is not an address like ws://127.0.0.1:8765') from None
    except InvalidStatus as error:
        why = bytes(error.response.body[:300]).decode(errors="replace").strip()
        # A full server, or a proxy that has lost its own way there, may be well again soon.
        kind = Disconnected if error.response.status_code >= 500 else Refused
        raise kind(f"{url} refused the connection: {printable(why) or error}") from None
    except (OSError, InvalidHandshake, ConnectionClosed) as error:
        raise Disconnected(f"cannot reach a referee at {url}: {error}") from None
