"""One `serve` with 1,000 clients in 500 games, each game making a move a second."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import msgpack
import trio
from websockets.trio.client import connect
from websockets.typing import Subprotocol

from bench.common import PLYCOURT, Targets, peak_memory
from plycourt_protocol.wire.messages import SUBPROTOCOL
from plycourt_server.system import allow_open_files

THINK_SECONDS = 1.0
CHALLENGE = {"type": "challenge", "against": "anyone", "limits": {"move-time": "1.25s"}}


@dataclass
class Crowd:
    url: str
    token: str
    playing: int = 0
    max_playing: int = 0
    moves: int = 0
    endings: Counter[str] = field(default_factory=Counter)

    def dial(self) -> connect:
        return connect(
            self.url, subprotocols=[Subprotocol(SUBPROTOCOL)], proxy=None, ping_interval=None
        )

    async def guest(self) -> None:
        async with self.dial() as server:
            await server.send(msgpack.packb({"type": "hello", "token": self.token}))
            async for data in server:
                message = msgpack.unpackb(data)
                reply: dict[str, object] | None = None
                if message["type"] == "start":
                    self.playing += 1
                    self.max_playing = max(self.max_playing, self.playing)
                    reply = {"type": "ready"}
                elif message["type"] == "turn":
                    await trio.sleep(THINK_SECONDS)
                    self.moves += 1
                    move = random.choice(message["legal_moves"])
                    reply = {"type": "move", "turn": message["id"], "move": move}
                elif message["type"] == "end":
                    self.playing -= 1
                    self.endings[message["reason"]] += 1
                if message["type"] in ("welcome", "end"):
                    reply = dict(CHALLENGE)
                if reply:
                    await server.send(msgpack.packb(reply))

    async def gather(self, clients: int, seconds: float) -> str:
        """Returns what one client too many is told."""
        async with trio.open_nursery() as nursery:
            for _ in range(clients):
                nursery.start_soon(self.guest)
                await trio.sleep(0.004)
            await trio.sleep(seconds)
            async with self.dial() as server:
                await server.send(msgpack.packb({"type": "hello", "token": self.token}))
                told = str(msgpack.unpackb(await server.recv()).get("message", "nothing"))
            nursery.cancel_scope.cancel()
        return told


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=45)
    args, targets = parser.parse_args(), Targets()
    allow_open_files(args.clients + 100)
    capacity = args.clients * 4 // 3  # of which the guests may hold three quarters
    command = [*PLYCOURT, "serve", "--port", "0", "--max-connections", str(capacity)]
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stderr=log) as server,
    ):
        try:
            crowd = Crowd(*wait_for_link(Path(log.name)))
            told = trio.run(crowd.gather, args.clients, args.seconds)
            megabytes = peak_memory(server.pid) / 1e6
        finally:
            server.terminate()
    games, forfeits = (
        crowd.max_playing // 2,
        (crowd.endings.total() - crowd.endings["normal"]) // 2,
    )
    targets.check("games at once", f"{games}", f"{args.clients // 2}", 2 * games == args.clients)
    figure = (
        f"{forfeits} in {crowd.moves:,} moves and {crowd.endings.total() // 2:,} finished games"
    )
    targets.check("false forfeits", figure, "none", not forfeits and crowd.endings.total() > 0)
    targets.check("the server's memory", f"{megabytes:.0f} MB", "under 500 MB", megabytes < 500)
    targets.check("one client more is told", told, "that it is full", "full" in told)
    targets.finish()


def wait_for_link(log: Path) -> tuple[str, str]:
    """The websocket's address, and the guests' pass."""
    for _ in range(300):
        if found := re.search(r"In a browser: http(\S+)/#token=(\w+)\s", log.read_text()):
            return f"ws{found[1]}", found[2]
        time.sleep(0.1)
    sys.exit(f"the server did not start:\n{log.read_text()}")


if __name__ == "__main__":
    main()
