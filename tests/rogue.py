"""An agent that misbehaves as its argument says in game 1, and else plays its first legal move.

It speaks the websocket protocol by hand, so that it can break it, and starts in milliseconds.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time

TEXT, BINARY, PING = 0x81, 0x82, 0x89


def frame(data, kind=TEXT):
    size = len(data)
    if size < 126:
        length = bytes([0x80 | size])
    else:
        length = b"\xfe" + size.to_bytes(2) if size < 2**16 else b"\xff" + size.to_bytes(8)
    return bytes([kind]) + length + bytes(4) + data  # a mask of zeros changes nothing


def handshake(host):
    return (
        f"GET / HTTP/1.1\r\nHost: {host}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Protocol: plycourt.v1\r\n\r\n"
    ).encode()


class Client:
    def __init__(self, url):
        host = url.removeprefix("ws://")
        self.sock = socket.create_connection(("127.0.0.1", int(host.split(":")[1])))
        self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.sock.makefile("rb")
        self.sock.sendall(handshake(host))
        while self.stream.readline().strip():
            pass

    def send(self, **message):
        self.sock.sendall(frame(json.dumps(message).encode()))

    def __iter__(self):
        while len(head := self.stream.read(2)) == 2:
            size = head[1] if head[1] < 126 else int.from_bytes(self.stream.read(2))
            data = self.stream.read(size)
            if head[0] == TEXT:
                yield json.loads(data)


def burn(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


def python(code):
    return subprocess.Popen([sys.executable, "-S", "-c", code])


def misbehave(client, turn, mode):
    """Runs `mode` as code. It may replace `move` and `search`, which are then sent."""
    names = {"client": client, "turn": turn, "move": turn["legal_moves"][0], "search": None}
    exec(mode, globals(), names)
    client.send(type="move", turn=turn["id"], move=names["move"], search=names["search"])


def main(on_turn="", on_import=""):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    exec(on_import)
    client = Client(os.environ["PLYCOURT_URL"])
    client.send(type="hello", token=os.environ["PLYCOURT_TOKEN"])
    for message in client:
        if message["type"] == "start":
            mode = on_turn if message["game_id"] in (1, None) else ""
            client.send(type="ready")
        elif message["type"] == "turn":
            misbehave(client, message, mode)


if __name__ == "__main__":
    main(*sys.argv[1:])
