"""Moves a second between `random` agents, beside Kaggle's ConnectX runner and a bare echo.

Ours is the whole command, start-up included, with every move sent over a socket, metered and saved.
Kaggle's is its loop alone, with both agents inside its process, one game at a time. So is the echo,
which is why each of our runs is also made with one game at a time.
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import mean, median, quantiles

import msgpack
import trio
from websockets.trio.server import ServerConnection, serve

from bench.common import Targets, measured, plycourt, use_peers
from bench.known_agent import spec
from plycourt_server.store.files import read_results
from plycourt_server.tournament.local import QUICK_CONCURRENCY

TIMED = "random,name=a random,name=b random,name=c --move-time 1s --openings 500"
UNTIMED = "random,name=a random,name=b --openings 0 --rounds 2000"
RUNS = {
    "timed, a game for each core": (TIMED, 8),
    f"untimed, up to {QUICK_CONCURRENCY} games at once": (UNTIMED, 10),
    "timed, one game at a time": (f"{TIMED} --concurrency 1", None),
    "untimed, one game at a time": (f"{UNTIMED} --concurrency 1", None),
}
"""Each with its target, in times Kaggle's rate."""
KAGGLE_SECONDS = 2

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


def our_rate(words: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = measured("tournament", *words, "--out", "run.db", cwd=folder)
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
    cuts = quantiles(gaps, n=100)
    return f"median {cuts[49] / 1000:.2f} ms, 99th percentile {cuts[98] / 1000:.2f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats, targets = parser.parse_args().repeats, Targets()
    kaggle, echo = [kaggle_rate(KAGGLE_SECONDS)], []
    rates, ratios = defaultdict(list), defaultdict(list)
    for _ in range(repeats):
        for name, (words, _) in RUNS.items():
            rates[name].append(our_rate(words.split()))
            kaggle.append(kaggle_rate(KAGGLE_SECONDS))  # each run is set against those around it
            ratios[name].append(rates[name][-1] / mean(kaggle[-2:]))
        echo.append(trio.run(echo_rate, 15_000))
    print(f"Kaggle: {median(kaggle):,.0f} moves/s. Bare echo: {median(echo):,.0f} round trips/s")
    for name, (_, least) in RUNS.items():
        rate, ratio = median(rates[name]), median(ratios[name])
        figure = (
            f"{rate:,.0f} moves/s, {ratio:.1f} times Kaggle (from {min(ratios[name]):.1f} to "
            f"{max(ratios[name]):.1f}) and {rate / median(echo):.2f} times the echo"
        )
        if least:
            targets.check(name, figure, f"{least} times Kaggle", ratio >= least)
        else:
            print(f"        {name}: {figure}")
    for concurrency in (1, QUICK_CONCURRENCY):
        print(f"Added delay a move, {concurrency} at once: {delays(concurrency)}")
    targets.finish()


if __name__ == "__main__":
    main()
