"""Clocks and meters against known amounts, greedy neighbours, and resume after SIGKILL."""

import argparse
import random
import subprocess
import tempfile
import time
from pathlib import Path

from bench.common import PLYCOURT, Targets, charged_times, overshoot, plycourt
from bench.hogs import hogs
from bench.known_agent import spec
from plycourt_protocol.wire.records import GameRecord
from plycourt_server.store.files import read_results

MOVES_A_GAME = 19  # a little under the mean of random games from the empty board


def play(*args: object) -> list[GameRecord]:
    with tempfile.TemporaryDirectory() as folder:
        plycourt("tournament", *args, "--openings", 0, "--out", "run.db", cwd=folder)
        with read_results(Path(folder, "run.db")) as results:
            return list(results.records())


def clocks(targets: Targets, moves: int) -> None:
    """An agent that uses 80% of 50 ms has 60 ms of slack under the usual grace. One that uses all
    of it has only the grace, and its overshoot is the referee's and the machine's doing."""
    for share, grace in ((0.8, "50ms"), (0.8, "5ms"), (1.0, "5ms")):
        agents = [spec("share", share, name) for name in "ab"]
        rounds = moves // (2 * MOVES_A_GAME) + 1
        records = play(*agents, "--move-time", "50ms", "--grace", grace, "--rounds", rounds)
        times = [seconds for own in charged_times(records).values() for seconds in own]
        lost = sum(record.result.reason != "normal" for record in records)
        what = f"time losses using {share:.0%} of 50ms, with {grace} of grace"
        figure = f"{lost} in {len(times):,} moves; {overshoot(times, 0.05)}"
        if share < 1:
            targets.check(what, figure, "none", not lost and len(times) >= moves)
        else:
            print(f"        {what}: {figure}", flush=True)

    for flag, limit in (
        ("--move-time", "50ms"),
        ("--clock", "200ms+10ms"),
        ("--cpu-time", "200ms"),
    ):
        records = play(spec("over", 0.06, "late"), "random", flag, limit, "--rounds", 10)
        caught = sum(
            record.result.reason == "timeout" and len(record.log) < 2 for record in records
        )
        figure = f"{caught} of {len(records)} lost at once"
        targets.check(f"10 ms past the grace of {flag}", figure, "all", caught == len(records))


def meters(targets: Targets, *flags: str) -> None:
    for habit, amount, tolerance in (
        ("burn", 0.02, 0.05),
        ("child-burn", 0.2, 0.05),
        ("spike", 200e6, 0.1),
        ("child-hold", 400e6, 0.1),
    ):
        records = play(spec(habit, amount, "known"), "random", "--game", "tictactoe", *flags)
        usages = [r.result.usage[r.result.second == "known"] for r in records]
        if "burn" in habit:
            measured = sum(u.cpu_seconds or 0 for u in usages) / sum(u.moves for u in usages)
        else:
            measured = max(
                (u.peak_memory_bytes or 0) - (u.baseline_memory_bytes or 0) for u in usages
            )
        error = measured / amount - 1
        targets.check(
            f"{habit} {amount:g}",
            f"{error:+.1%}",
            f"within {tolerance:.0%}",
            abs(error) < tolerance,
        )


def games_in(path: Path) -> list[tuple[object, ...]]:
    with read_results(path) as results:
        return [(g.id, g.first, g.second, *g.moves, g.winner, g.reason) for g in results.games()]


def kills(targets: Targets, count: int) -> None:
    """Most kills fall among the games, and one in five while the run is starting."""
    field = ["random,name=a", "random,name=b", "alpha-beta+cells,depth=1,compiled=false"]
    args = ["tournament", *field, "--openings", "100", "--rounds", str(count // 3 + 1)]
    rng = random.Random(1)
    counts: list[int] = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "killed.db")
        for _ in range(count):
            command = ["resume", path.name] if path.exists() else [*args, "--out", path.name]
            with subprocess.Popen(
                [*PLYCOURT, *command], cwd=folder, stderr=subprocess.DEVNULL
            ) as run:
                early = rng.random() < 0.2
                while not early and run.poll() is None and saved(path) <= max(counts, default=0):
                    time.sleep(0.05)
                time.sleep(rng.uniform(0, 0.8))
                run.kill()
            counts.append(saved(path))
        plycourt("resume", path.name, cwd=folder)
        plycourt(*args, "--out", "whole.db", cwd=folder)
        killed, whole = games_in(path), games_in(Path(folder, "whole.db"))
    sound = killed == whole and counts == sorted(counts) and counts[-1] < len(whole)
    figure = f"{len(set(killed) & set(whole)):,} of {len(whole):,} games equal"
    targets.check(f"{count} SIGKILLs, the last at game {counts[-1]:,}", figure, "all", sound)


def saved(path: Path) -> int:
    if not path.exists():
        return 0
    with read_results(path) as results:
        return results.count()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["clocks", "meters", "hogs", "kills"])
    parser.add_argument("--moves", type=int, default=10_000)
    parser.add_argument("--hog-moves", type=int, default=50, help="moves in each setting of hogs")
    parser.add_argument("--kills", type=int, default=30)
    args, targets = parser.parse_args(), Targets()
    if args.only in (None, "clocks"):
        clocks(targets, args.moves)
    if args.only in (None, "meters"):
        meters(targets)
    if args.only in (None, "hogs"):
        hogs(targets, args.hog_moves)
    if args.only in (None, "kills"):
        kills(targets, args.kills)
    targets.finish()


if __name__ == "__main__":
    main()
