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
BEATS_TOGETHER = 20  # links, before the games get the loop back
SPARE_FILES = 1000  # descriptors for everything else, the agents' pipes above all

Pages = Callable[[str], Response | None]
"""The response to a plain GET of a raw path, if there is such a page."""


class Listener:
    """Binds at once, so that a bad address is refused before anything else starts."""

    def __init__(self, address: Address, *, public: bool = True) -> None:
        """A `public` one waits out a shortage. Agents left waiting at the other would be blamed."""
        self.address, self._public = address, public
        self._sock = _bind(address)
        files = system.allow_open_files(address.max_connections + SPARE_CONNECTIONS + SPARE_FILES)
        capacity = min(address.max_connections, max(files - SPARE_FILES, files // 2))
        self.occupancy = Occupancy(capacity)
        self._links: set[ClientConnection] = set()
        self._watch: Watch = watch_alone
        self.port: int = self._sock.getsockname()[1]
        self.page_url = address.shown_url(self.port)
        self.url = self.page_url.replace("http", "ws", 1)

    def close(self) -> None:
        self._sock.close()

    async def serve(
        self, admit: Callable[[ClientConnection, Hello], Peer], pages: Pages | None = None
    ) -> None:
        with self._sock:
            async with trio.open_nursery() as nursery:
                if self._public:
                    nursery.start_soon(self._beat)
                elif sys.platform != "win32":  # its few clients are the ones that answer at once
                    self._watch = (switchboard := Poller()).watch
                    nursery.start_soon(switchboard.serve)
                door = _Acceptor(self.address, self.occupancy, admit, pages)
                while True:
                    nursery.start_soon(self._attend, await self._accept(self._sock), door)

    async def serve_sandbox(
        self, door: socket.socket, admit: Callable[[ClientConnection, Hello], Peer]
    ) -> None:
        """Take a few connections at a socket that listens within a sandbox, and then no more."""
        door.setblocking(False)
        # They are counted apart, so that a bot and those outside its sandbox share no room.
        own = _Acceptor(self.address, Occupancy(SANDBOX_CONNECTIONS), admit, pages=None)
        async with trio.open_nursery() as nursery:
            with door:
                for _ in range(SANDBOX_CONNECTIONS):
                    nursery.start_soon(self._attend, await self._accept(door), own)

    async def _beat(self) -> None:
        while True:
            await trio.sleep(BEAT_SECONDS)
            for place, link in enumerate(list(self._links), start=1):
                link.beat()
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

    async def _attend(self, sock: socket.socket, door: "_Acceptor") -> None:
        with sock:
            try:
                client_address = sock.getpeername()[0]
                wire = BufferedSocket(self._prepare(sock))
            except OSError:  # reset already
                return
            link = ClientConnection(wire, door, trio.current_time)
            self._links.add(link)
            door.occupancy.arrive(link, client_address, wire.abort)
            try:
                await wire.run(link.feed, self._watch)
            except* Exception:
                # A bug of ours that one client has found must not end everybody's games.
                logging.getLogger(__name__).exception("a connection was dropped")
            finally:
                self._links.remove(link)
                door.occupancy.leave(link)
            link.end()

    def _prepare(self, sock: socket.socket) -> socket.socket:
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        system.keep_alive(sock)
        if self.address.tls is None:
            return sock
        return self.address.tls.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)


@dataclass
class _Acceptor:
    address: Address
    occupancy: Occupancy
    admit_hello: Callable[[ClientConnection, Hello], Peer]
    pages: Pages | None

    def admit(self, link: ClientConnection, hello: Hello) -> Peer:
        if self.occupancy.is_full:  # it has filled since the handshake
            raise NoRoom(f"the {self.occupancy.why_full}")
        peer = self.admit_hello(link, hello)
        self.occupancy.admit(link)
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
