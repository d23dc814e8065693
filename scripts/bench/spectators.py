"""What a crowd of spectators costs a timed tournament, and how soon a long run opens.

The tournament's bots play the same games every time, and spend a fixed CPU time on each move, on
every core. So all the CPU time that the crowd takes, in the referee and in this process, shows as
a lower rate. An agent that searched until its time was up would hide it.
"""

import argparse
import json
import random
import selectors
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from playwright.sync_api import sync_playwright
from websockets.client import ClientProtocol
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from bench.common import PLYCOURT, Targets, chromium
from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.messages import SUBPROTOCOL
from plycourt_protocol.wire.messages.playing import Move
from plycourt_protocol.wire.records import GameRecord
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant
from plycourt_server.referee.game import Cost, GameInPlay
from plycourt_server.runs.round_robin import RoundRobin
from plycourt_server.store.files import create_results, write_results
from plycourt_server.tournament.schedule import schedule_for

BOT = """
import random, time

def choose_move(game, state, limits):
    until = time.process_time() + 0.01
    while time.process_time() < until:
        pass
    return random.Random(hash(state)).choice(game.legal_moves(state))
"""
PLAYERS = 6
WARM_UP_GAMES = 30  # one of each pairing in both colours, by when the bots have started
TICK_SECONDS = 0.05
REPLAY_EVERY = 20.0  # seconds, for each spectator that reads
CLASS_SIZE = 30


class Spectator:
    """Reads bytes without decoding them, since a real one's browser is on another machine."""

    def __init__(self, url: str, *, reads: bool) -> None:
        address, _, token = url.partition("#token=")
        uri = parse_uri(address.replace("http", "ws", 1))
        self.sock = socket.socket()
        if not reads:
            self.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        self.sock.connect((uri.host, uri.port))
        self._protocol = ClientProtocol(uri, subprotocols=[Subprotocol(SUBPROTOCOL)])
        self._protocol.send_request(self._protocol.connect())
        self.sock.sendall(b"".join(self._protocol.data_to_send()))
        while not self._protocol.events_received():
            self._protocol.receive_data(self.sock.recv(4096))
        self.received = 0
        self.send(type="hello", role="spectator", token=token)

    def send(self, **message: object) -> None:
        self._protocol.send_text(json.dumps(message).encode())
        with suppress(OSError):  # the run has ended
            self.sock.sendall(b"".join(self._protocol.data_to_send()))


class Crowd:
    """All but one read everything and open a replay now and then. That one only ever asks."""

    def __init__(self, url: str, size: int) -> None:
        self.readers = [Spectator(url, reads=True) for _ in range(size - 1)]
        self._deaf = [Spectator(url, reads=False)] if size else []
        self._selector = selectors.DefaultSelector()
        for reader in self.readers:
            self._selector.register(reader.sock, selectors.EVENT_READ, reader)

    def tick(self, played: int) -> None:
        for key, _ in self._selector.select(0):
            with suppress(OSError):
                key.data.received += len(key.data.sock.recv(2**16))
        curious = [r for r in self.readers if random.random() < TICK_SECONDS / REPLAY_EVERY]
        for spectator in curious + self._deaf:
            spectator.send(type="show_game", game_id=random.randint(1, max(1, played)))

    def close(self) -> None:
        self._selector.close()
        for spectator in self.readers + self._deaf:
            spectator.sock.close()


@contextmanager
def served(folder: Path, *args: object) -> Iterator[tuple[subprocess.Popen[str], str]]:
    command = [*PLYCOURT, *map(str, args), "--port", "0"]
    with subprocess.Popen(
        command, cwd=folder, text=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        try:
            line = next(line for line in process.stderr or () if line.startswith("In a browser"))
            yield process, line.split()[-1]
        finally:
            process.terminate()


def count_games(path: Path, where: str = "1") -> int:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=10)) as db:
        return int(db.execute(f"SELECT count(*) FROM games WHERE {where}").fetchone()[0])


def timed_tournament(folder: Path, spectators: int, openings: int) -> tuple[float, int]:
    """The games a second after the warm-up, and how many were lost on time."""
    path = folder / f"{time.monotonic_ns()}.db"
    bots = [f"bot.py,name=bot{number}" for number in range(PLAYERS)]
    flags = ["--move-time", "50ms", "--openings", openings, "--out", path, "--web"]
    total, played, start = PLAYERS * (PLAYERS - 1) * openings, 0, None
    with (
        served(folder, "tournament", *bots, *flags) as (process, url),
        closing(Crowd(url, spectators)) as crowd,
    ):
        while played < total:
            time.sleep(TICK_SECONDS)
            ended, played = process.poll() is not None, count_games(path)
            if ended and played < total:
                sys.exit("the tournament stopped early")
            crowd.tick(played)
            if start is None and played >= WARM_UP_GAMES:
                start = (time.perf_counter(), played)
        assert start is not None
        rate = (total - start[1]) / (time.perf_counter() - start[0])
        if any(reader.received < 10_000 for reader in crowd.readers):
            sys.exit("a spectator was not kept informed")
    return rate, count_games(path, "reason = 'timeout'")


def bench_crowd(targets: Targets, folder: Path, options: argparse.Namespace) -> None:
    (folder / "bot.py").write_text(BOT)
    alone, watched = [], []
    for _ in range(options.repeats):
        alone.append(timed_tournament(folder, 0, options.openings))
        watched.append(timed_tournament(folder, options.spectators, options.openings))
    before, after = (statistics.median(rate for rate, _ in runs) for runs in (alone, watched))
    who, cost = f"{options.spectators} spectators", 1 - after / before
    figure = f"{cost:.1%} ({before:.2f} games a second alone, {after:.2f} watched)"
    targets.check(f"rate lost to {who}", figure, "under 10%", cost < 0.1)
    losses = [sum(lost for _, lost in runs) for runs in (watched, alone)]
    figure = f"{losses[0]} ({losses[1]} alone)"
    targets.check(f"time losses with {who}", figure, "none", not losses[0])


def write_long_run(path: Path, games: int) -> None:
    """Random Connect Four among a class, with a search's figures on every move."""
    entrants = tuple(Entrant(name=f"bot {n}", limits=Limits(depth=7)) for n in range(CLASS_SIZE))
    rounds = games // (CLASS_SIZE * (CLASS_SIZE - 1)) + 1
    config = RunConfig(game="connect4", entrants=entrants, plan=RoundRobin(), rounds=rounds)
    search = {"value": 12, "depth": 7, "nodes_generated": 9876, "path": list("4453321")}
    create_results(path, config)
    with write_results(path) as results:
        for fixture in islice(filter(None, schedule_for(config).fixtures()), games):
            match = GameInPlay(fixture)
            while not match.is_over:
                move = match.rules.move_name(random.choice(match.rules.legal_moves(match.state)))
                match.play(Move(turn=0, move=move, search=search), Cost(0.01, 0.01, 10**8))
            results.add(GameRecord(match.result(), match.log))


def bench_opening(targets: Targets, folder: Path, options: argparse.Namespace) -> None:
    write_long_run(folder / "long.db", options.games)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        times = []
        for _ in range(options.repeats):
            page = browser.new_page()
            page.wait_for_timeout(1000)  # for the browser's own window to load
            began = time.perf_counter()
            with served(folder, "serve", "long.db") as (_, url):
                page.goto(url)
                page.wait_for_selector(".crosstable a")
                opened = time.perf_counter()
                page.goto(f"{url.partition('#')[0]}#game={options.games}")
                page.wait_for_selector(".chart")
                times.append((opened - began, time.perf_counter() - opened))
                page.close()
    seconds, replay = map(statistics.median, zip(*times, strict=True))
    what = f"from `plycourt serve FILE` to the standings of {options.games:,} games in Chromium"
    figure = f"{seconds:.2f} s, and {replay:.2f} s more to a replay"
    targets.check(what, figure, "under 2 s", seconds < 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spectators", type=int, default=200)
    parser.add_argument("--openings", type=int, default=4, help="30 games each; 2 or more")
    parser.add_argument("--games", type=int, default=10_000, help="in the run that is opened")
    parser.add_argument("--repeats", type=int, default=3)
    options, targets = parser.parse_args(), Targets()
    if options.openings < 2:
        parser.error("the first opening only warms up, so give 2 or more")
    with tempfile.TemporaryDirectory() as folder:
        bench_crowd(targets, Path(folder), options)
        bench_opening(targets, Path(folder), options)
    targets.finish()


if __name__ == "__main__":
    main()
