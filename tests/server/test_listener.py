"""The limits on a connection, over real sockets."""

import json
from contextlib import suppress

import pytest
import trio
from rogue import frame, handshake

from plycourt_protocol.errors import InputError
from plycourt_protocol.messages.playing import Error
from plycourt_server.network.listener import Address, Listener


class Guest:
    """The peer of whoever says hello."""

    def __init__(self):
        self.arrived, self.left = trio.Event(), trio.Event()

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
        ("Upgrade: websocket\r\n", "", 404),
    ],
)
async def test_the_handshake_checks_host_origin_and_version(nursery, old, new, status):
    port, _ = listen(nursery)
    request = handshake("localhost:1").replace(old.encode(), new.encode(), 1)
    assert (await answer_to(port, request)).startswith(f"HTTP/1.1 {status}")


async def test_past_its_limit_the_server_says_that_it_is_full(nursery):
    port, _ = listen(nursery, max_connections=1)
    async with await dial(port, handshake("localhost")) as first:
        await first.receive_some()
        refusal = await answer_to(port, handshake("localhost"))
    assert refusal.startswith("HTTP/1.1 503")
    assert "The server is full" in refusal


async def test_a_client_that_never_says_hello_is_dropped(nursery, monkeypatch):
    monkeypatch.setattr("plycourt_server.network.link.HANDSHAKE_SECONDS", 0.1)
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


def test_a_port_in_use_is_named():
    taken = Listener(Address())
    with pytest.raises(InputError, match="already in use"):
        Listener(Address(port=int(taken.url.rpartition(":")[2])))
    taken.close()
