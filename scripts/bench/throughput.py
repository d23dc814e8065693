"""Moves a second of `random` against `random`, beside Kaggle's ConnectX runner and a bare echo."""

import argparse
import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import msgpack
import trio
from websockets.trio.server import ServerConnection, serve

from bench.common import Targets, measured, plycourt, use_peers
from bench.known_agent import spec
from plycourt_server.store.files import read_results
from plycourt_server.tournament.local import QUICK_CONCURRENCY

ECHO_CLIENT = """
import sys, msgpack
from websockets.sync.client import connect
with connect(sys.argv[1], proxy=None, compression=None, ping_interval=None) as server:
    for message in server:
        server.send(msgpack.packb(msgpack.unpackb(message)))
"""


def kaggle_rate(seconds: float) -> float:
    use_peers()
    import kaggle_environments

    environment = kaggle_environments.make("connectx")
    environment.run(["random", "random"])
    moves, began = 0, time.perf_counter()
    while time.perf_counter() - began < seconds:
        moves += len(environment.run(["random", "random"])) - 1
    return moves / (time.perf_counter() - began)


async def echo_rate(trips: int) -> float:
    rates = []

    async def bounce(client: ServerConnection) -> None:
        began = time.perf_counter()
        for trip in range(trips):
            await client.send(msgpack.packb({"type": "turn", "id": trip, "move": "4"}))
            msgpack.unpackb(await client.recv())
        rates.append(trips / (time.perf_counter() - began))

    async with trio.open_nursery() as nursery:
        server = await nursery.start(partial(serve, bounce, 0, host="127.0.0.1", compression=None))
        url = f"ws://127.0.0.1:{server.listeners[0].socket.getsockname()[1]}"
        await trio.run_process([sys.executable, "-c", ECHO_CLIENT, url])
        nursery.cancel_scope.cancel()
    return rates[0]


def our_rate(games: int, concurrency: list[str]) -> float:
    """Over the whole command, from its start to its printed results."""
    field = ["random,name=a", "random,name=b", "--openings", "0", "--rounds", str(games // 2)]
    with tempfile.TemporaryDirectory() as folder:
        run = measured("tournament", *field, *concurrency, "--out", "run.db", cwd=folder)
        with read_results(Path(folder, "run.db")) as results:
            log = [move for record in results.records() for move in record.log]
    assert all(move.cpu_seconds is not None and move.memory_bytes for move in log)
    return len(log) / run.seconds


def delays(concurrency: int) -> str:
    """From one agent's sending its move to the other's having its turn, on their shared clock."""
    field = [*(spec("none", 0, name) for name in "ab"), "--openings", "0", "--rounds", "250"]
    with tempfile.TemporaryDirectory() as folder:
        plycourt("tournament", *field, "--concurrency", concurrency, "--out", "run.db", cwd=folder)
        with read_results(Path(folder, "run.db")) as results:
            logs = [[m.search.counters or {} for m in r.log if m.search] for r in results.records()]
    gaps = [b["asked_us"] - a["answered_us"] for log in logs for a, b in pairwise(log)]
    cuts = statistics.quantiles(gaps, n=100)
    return f"median {cuts[49] / 1000:.2f} ms, 99th percentile {cuts[98] / 1000:.2f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=4000)
    parser.add_argument("--concurrency", help="instead of the default")
    args, targets = parser.parse_args(), Targets()
    before = kaggle_rate(4)
    ours = our_rate(args.games, ["--concurrency", args.concurrency] if args.concurrency else [])
    kaggle = (before + kaggle_rate(4)) / 2
    echo = trio.run(echo_rate, 15_000)
    print(
        f"Plycourt {ours:,.0f} moves/s; Kaggle {kaggle:,.0f}; bare echo {echo:,.0f} round trips/s"
    )
    print(f"Ratio to the echo: {ours / echo:.2f}")
    for concurrency in (1, QUICK_CONCURRENCY):
        print(f"Added delay a move, {concurrency} at once: {delays(concurrency)}")
    targets.check("ratio to Kaggle", f"{ours / kaggle:.1f}", "8 or more", ours >= 8 * kaggle)
    targets.finish()


if __name__ == "__main__":
    main()
