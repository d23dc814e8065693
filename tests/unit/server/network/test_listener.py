"""The limits on a connection, over real sockets."""

import json
import socket
from contextlib import suppress
from functools import partial

import msgpack
import pytest
import trio
import trio.testing
from rogue import frame, handshake

from plycourt_agents.remote.connection import open_websocket
from plycourt_client.direct_socket import BINARY
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.wire.messages.playing import Error
from plycourt_server.network.address import Address
from plycourt_server.network.listener import Listener
from plycourt_server.network.occupancy import SPARE_CONNECTIONS, Occupancy


class Guest:
    """The peer of whoever says hello."""

    def __init__(self):
        self.arrived, self.left, self.heard = trio.Event(), trio.Event(), []

    def receive(self, message):
        self.heard.append(message)
        assert message.type != "resign", "a bug of ours"

    def admit(self, link, hello):
        self.link, self.hello = link, hello
        self.arrived.set()
        return self

    def lost(self, link, violation):
        self.left.set()


def listen(nursery, **address):
    listener, guest = Listener(Address(**address)), Guest()
    nursery.start_soon(listener.serve, guest.admit)
    return int(listener.url.rpartition(":")[2]), guest


async def dial(port, request):
    stream = await trio.open_tcp_stream("127.0.0.1", port)
    await stream.send_all(request)
    return stream


async def answer_to(port, request):
    async with await dial(port, request) as stream:
        return (await stream.receive_some()).decode()


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("", "", 101),
        ("Upgrade:", "Origin: http://localhost:1\r\nUpgrade:", 101),
        ("Upgrade:", "Origin: http://elsewhere.example\r\nUpgrade:", 403),
        ("Upgrade:", "Origin: null\r\nUpgrade:", 403),
        ("localhost", "elsewhere.example", 403),
        ("plycourt.v1", "plycourt.v9", 400),
        ("Upgrade: websocket\r\n", "", 426),
        ("Upgrade:", "X-Forwarded-For: 192.0.2.1\r\nUpgrade:", 101),
    ],
)
async def test_the_handshake_checks_host_origin_and_version(nursery, old, new, status):
    port, _ = listen(nursery)
    request = handshake("localhost:1").replace(old.encode(), new.encode(), 1)
    assert (await answer_to(port, request)).startswith(f"HTTP/1.1 {status}")


@pytest.mark.parametrize(("origin", "status"), [("lab.example", 101), ("other.example", 403)])
async def test_behind_a_proxy_the_page_is_known_by_the_public_name(nursery, origin, status):
    listener = Listener(Address(public_name="https://Lab.example/games"))
    nursery.start_soon(listener.serve, Guest().admit)
    headers = f"Origin: https://{origin}\r\nX-Forwarded-For: 192.0.2.1\r\nUpgrade:".encode()
    request = handshake("127.0.0.1:1").replace(b"Upgrade:", headers, 1)
    assert (await answer_to(listener.port, request)).startswith(f"HTTP/1.1 {status}")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("lab.example", "http://lab.example:8765"),
        ("lab.example:80", "http://lab.example:80"),
        ("https://lab.example/", "https://lab.example"),
        (" WSS://lab.example:8443/a/b", "https://lab.example:8443/a/b/"),
        ("[::1]", "http://[::1]:8765"),
    ],
)
def test_a_public_name_makes_the_links_for_other_machines(name, shown):
    address = Address(public_name=name)
    assert (address.shown_url(8765), address.is_local) == (shown, False)


@pytest.mark.parametrize("name", ["my lab", "ftp://lab", "lab/#token=1", "lab\x1b[2J"])
def test_a_public_name_that_is_none_is_refused(name):
    with pytest.raises(InputError, match="--public-name"):
        Address(public_name=name)


async def test_an_idle_connection_is_kept_from_looking_dead(nursery, monkeypatch):
    monkeypatch.setattr("plycourt_server.network.listener.BEAT_SECONDS", 0.001)
    port, guest = listen(nursery)
    async with await dial(port, handshake("localhost")) as stream:
        await stream.receive_some()
        await stream.send_all(frame(b'{"type": "hello"}', 0x81))
        assert (await stream.receive_some(2), guest.left.is_set()) == (b"\x8a\x00", False)


async def test_past_its_limit_the_server_says_that_it_is_full(nursery):
    port, guest = listen(nursery, max_connections=1)
    async with await dial(port, handshake("localhost")) as slow:
        await slow.receive_some()
        async with await send_apart(port, plain(type="hello")):
            await guest.arrived.wait()
            refusal = await answer_to(port, handshake("localhost"))
            await slow.send_all(frame(b'{"type": "hello"}', 0x81))
            assert b'connections","fatal":true,"try_later":true' in await slow.receive_some()
    assert refusal.startswith("HTTP/1.1 503")
    assert "The server is full" in refusal


def test_connections_that_say_nothing_push_out_those_from_their_own_address():
    occupancy, dropped = Occupancy(capacity=10), []
    occupancy.arrive("playing", "the flood's", lambda: dropped.append("playing"))
    occupancy.admit("playing")
    occupancy.arrive("slow", "a student's", lambda: dropped.append("slow"))
    for number in range(10 + SPARE_CONNECTIONS + 1):
        occupancy.arrive(number, "the flood's", partial(dropped.append, number))
    assert (dropped, occupancy.is_full) == ([0, 1, 2], False)


async def test_a_client_that_never_says_hello_is_dropped(nursery, monkeypatch):
    monkeypatch.setattr("plycourt_server.network.connection.HANDSHAKE_SECONDS", 0.1)
    port, _ = listen(nursery)
    async with await dial(port, b"GET / HT") as stream:
        with trio.fail_after(30), suppress(trio.BrokenResourceError):
            assert await stream.receive_some() == b""


async def test_a_client_that_never_reads_is_dropped_without_a_wait(nursery):
    port, guest = listen(nursery)
    async with await dial(port, handshake("localhost")) as stream:
        await stream.receive_some()
        hello = json.dumps({"type": "hello", "name": "mute", "later": "field"}).encode()
        await stream.send_all(frame(hello[:9], 0x01) + frame(hello[9:], 0x80))
        await guest.arrived.wait()
        for _ in range(500):
            guest.link.send(Error(message="x" * 100_000))
        with trio.fail_after(30):
            await guest.left.wait()
    assert guest.hello.name == "mute"


def plain(**message):
    """As our own client writes it."""
    return frame(msgpack.packb(message), BINARY)


async def send_apart(port, *pieces):
    stream = await dial(port, handshake("localhost:1"))
    for piece in pieces:
        await trio.testing.wait_all_tasks_blocked(0.01)
        await stream.send_all(piece)
    await trio.testing.wait_all_tasks_blocked(0.01)
    return stream


async def test_part_of_a_frame_is_not_taken_for_a_whole_one_that_it_resembles(nursery):
    port, guest = listen(nursery)
    inner = plain(type="move", turn=9, move="9")
    outer = plain(type="move", turn=2, move="2", padding=inner)
    pieces = plain(type="move", turn=1, move="1"), outer.removesuffix(inner), inner
    async with await send_apart(port, plain(type="hello"), *pieces, plain(type="hint", turn=3)):
        assert [message.turn for message in guest.heard] == [1, 2, 3]


@pytest.mark.parametrize("public", [True, False])
async def test_a_bug_that_one_client_finds_ends_only_its_connection(nursery, caplog, public):
    listener, guest = Listener(Address(), public=public), Guest()
    nursery.start_soon(listener.serve, guest.admit)
    async with await send_apart(listener.port, plain(type="hello"), plain(type="resign")):
        await guest.left.wait()
    assert "a bug of ours" in caplog.text
    async with await send_apart(listener.port, plain(type="hello"), plain(type="ready")):
        assert [message.type for message in guest.heard] == ["resign", "ready"]


def test_a_port_in_use_is_named():
    taken = Listener(Address())
    with pytest.raises(InputError, match="already in use"):
        Listener(Address(port=int(taken.url.rpartition(":")[2])))
    taken.close()


@pytest.mark.parametrize(("host", "is_probed"), [("127.0.0.1", False), ("127.1", True)])
async def test_only_a_referee_that_may_be_distant_is_probed(nursery, monkeypatch, host, is_probed):
    """127.1 is loopback too, but the client does not know it by that name."""
    monkeypatch.setenv("no_proxy", "*")
    listener = Listener(Address(public_name=host))
    nursery.start_soon(listener.serve, None)

    def keeps_alive():
        with open_websocket(listener.url, None, 30) as websocket:
            return websocket.socket.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)

    assert bool(await trio.to_thread.run_sync(keeps_alive)) == is_probed
