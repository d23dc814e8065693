"""A listening socket, and the checks on whoever connects to it."""

import logging
import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus

import trio
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.wire.messages.playing import Hello
from plycourt_server import system
from plycourt_server.network.address import Address
from plycourt_server.network.buffered_socket import BufferedSocket
from plycourt_server.network.connection import BEAT_SECONDS, ClientConnection, NoRoom, Peer
from plycourt_server.network.occupancy import SPARE_CONNECTIONS, Occupancy
from plycourt_server.network.poller import Poller, Watch, watch_alone

SANDBOX_CONNECTIONS = 3  # a bot needs one, and must not use up the referee's descriptors
BEATS_TOGETHER = 20  # connections that get their beat before other tasks get a turn
SPARE_FILES = 1000  # descriptors for everything else, the agents' pipes above all

Pages = Callable[[str], Response | None]
"""Gives the response to a plain GET of a raw path, or None if there is no such page."""


class Listener:
    """A listening socket, and the connections that it has accepted.

    It binds its port as it is made, so that a bad address is refused before anything else starts.
    It accepts nobody until `serve` is called.
    """

    def __init__(self, address: Address, *, public: bool = True) -> None:
        """Bind the address. `public` is false for the listener of the agents that we launch.

        When the system runs short of descriptors or memory, a public listener waits and tries
        again. The other raises `HostError`, since agents left waiting would be blamed for it.
        """
        self.address = address
        self._public = public
        self._sock = _bind(address)
        files = system.allow_open_files(address.max_connections + SPARE_CONNECTIONS + SPARE_FILES)
        capacity = min(address.max_connections, max(files - SPARE_FILES, files // 2))
        self.occupancy = Occupancy(capacity)
        self._connections: set[ClientConnection] = set()
        self._watch: Watch = watch_alone
        self.port: int = self._sock.getsockname()[1]
        self.page_url = address.shown_url(self.port)
        self.url = self.page_url.replace("http", "ws", 1)

    def close(self) -> None:
        """Free the port of a listener that is not serving."""
        self._sock.close()

    async def serve(
        self, admit: Callable[[ClientConnection, Hello], Peer], pages: Pages | None = None
    ) -> None:
        """Accept connections until this is cancelled. `admit` is called with each one's hello."""
        with self._sock:
            async with trio.open_nursery() as nursery:
                if self._public:
                    nursery.start_soon(self._beat)
                elif sys.platform != "win32":  # a poller reads launched agents' moves sooner
                    poller = Poller()
                    self._watch = poller.watch
                    nursery.start_soon(poller.serve)
                acceptor = _Acceptor(self.address, self.occupancy, admit, pages)
                while True:
                    nursery.start_soon(self._attend, await self._accept(self._sock), acceptor)

    async def serve_sandbox(
        self, listening: socket.socket, admit: Callable[[ClientConnection, Hello], Peer]
    ) -> None:
        """Take a few connections at a socket that listens within a sandbox, and then no more."""
        listening.setblocking(False)
        # They are counted apart, so that a bot and those outside its sandbox share no room.
        own = _Acceptor(self.address, Occupancy(SANDBOX_CONNECTIONS), admit, pages=None)
        async with trio.open_nursery() as nursery:
            with listening:
                for _ in range(SANDBOX_CONNECTIONS):
                    nursery.start_soon(self._attend, await self._accept(listening), own)

    async def _beat(self) -> None:
        while True:
            await trio.sleep(BEAT_SECONDS)
            for place, connection in enumerate(list(self._connections), start=1):
                connection.beat()
                if place % BEATS_TOGETHER == 0:
                    await trio.lowlevel.checkpoint()

    async def _accept(self, listening: socket.socket) -> socket.socket:
        while True:
            await trio.lowlevel.wait_readable(listening)
            try:
                return listening.accept()[0]
            except OSError as error:
                if error.errno in system.SHORTAGES and not isinstance(error, BlockingIOError):
                    if not self._public:
                        system.blame_host(error)
                    await trio.sleep(0.1)

    async def _attend(self, sock: socket.socket, acceptor: "_Acceptor") -> None:
        with sock:
            try:
                client_address = sock.getpeername()[0]
                buffered = BufferedSocket(self._prepare(sock))
            except OSError:  # the client has reset the connection already
                return
            connection = ClientConnection(buffered, acceptor, trio.current_time)
            self._connections.add(connection)
            acceptor.occupancy.arrive(connection, client_address, buffered.abort)
            try:
                await buffered.run(connection.feed, self._watch)
            except* Exception:
                # A bug of ours that one client has found must not end everybody's games.
                logging.getLogger(__name__).exception("a connection was dropped")
            finally:
                self._connections.remove(connection)
                acceptor.occupancy.leave(connection)
            connection.end()

    def _prepare(self, sock: socket.socket) -> socket.socket:
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        system.keep_alive(sock)
        if self.address.tls is None:
            return sock
        return self.address.tls.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)


@dataclass
class _Acceptor:
    """Turns away requests that are unsafe or find no room, and passes on the hellos of the rest."""

    address: Address
    occupancy: Occupancy
    admit_hello: Callable[[ClientConnection, Hello], Peer]
    pages: Pages | None

    def admit(self, connection: ClientConnection, hello: Hello) -> Peer:
        if self.occupancy.is_full:  # it has filled since the handshake
            raise NoRoom(f"the {self.occupancy.why_full}")
        peer = self.admit_hello(connection, hello)
        self.occupancy.admit(connection)
        return peer

    def respond(self, request: Request) -> Response | None:
        if self.occupancy.is_full:
            return plain_response(HTTPStatus.SERVICE_UNAVAILABLE, f"The {self.occupancy.why_full}.")
        if objection := self._objection(request.headers):
            return plain_response(HTTPStatus.FORBIDDEN, objection)
        if "Upgrade" in request.headers:
            return None
        if "Sec-WebSocket-Key" in request.headers:
            why = "A proxy on the way does not pass on websockets; see docs/remote.md."
            return plain_response(HTTPStatus.UPGRADE_REQUIRED, why)
        if request.method != "GET":
            return plain_response(HTTPStatus.METHOD_NOT_ALLOWED, "Only GET is served.")
        page = self.pages(request.path) if self.pages else None
        return page or plain_response(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _objection(self, headers: Headers) -> str | None:
        address, hosts = self.address, headers.get_all("Host")
        if len(hosts) != 1 or not address.answers_to(hosts[0]):
            return "Unknown Host; see --public-name."
        if not all(address.is_own_page(origin, hosts[0]) for origin in headers.get_all("Origin")):
            return "Pages of another site may not connect. Behind a proxy, see --public-name."
        return None


def plain_response(status: HTTPStatus, text: str) -> Response:
    """An HTTP response whose body is one line of plain text."""
    body = f"{text}\n".encode()
    headers = Headers(
        {
            "Connection": "close",
            "Content-Type": "text/plain; charset=utf-8",
            "Content-Length": str(len(body)),
        }
    )
    return Response(status.value, status.phrase, headers, body)


def _bind(address: Address) -> socket.socket:
    if not 0 <= address.port <= 65535:
        raise InputError(f"--port: {address.port} is not a port from 0 to 65535")
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        sock = socket.create_server((address.host, address.port), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        # Only the first error has the system's own words, and its number means nothing portable.
        first = error.__context__ or error
        is_unknown = isinstance(first, socket.gaierror) or not isinstance(first, OSError)
        why = "no such host" if is_unknown else getattr(first, "strerror", first)
        where = f"{address.host} port {address.port}"
        raise InputError(f"cannot listen on {where}: {why}; try another --host or --port") from None
    sock.setblocking(False)
    return sock
