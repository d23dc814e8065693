"""From 10,000 to 100,000 games: time a game, the referee's memory, `resume` and `report`."""

import argparse
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bench.common import Targets, measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000)
    games, targets = parser.parse_args().games, Targets()
    field = ["tournament", "random,name=a", "random,name=b", "--openings", "50"]
    with tempfile.TemporaryDirectory() as folder:
        short = measured(*field, "--rounds", games // 1000, "--out", "short.db", cwd=folder)
        long = measured(*field, "--rounds", games // 100, "--out", "long.db", cwd=folder)
        before, after = (1000 * short.seconds / (games / 10), 1000 * long.seconds / games)
        figure = f"{before:.2f} ms, then {after:.2f} ms"
        targets.check("time a game", figure, "grows under 20%", after < 1.2 * before)
        figure = f"{short.peak_bytes / 1e6:.1f} MB, then {long.peak_bytes / 1e6:.1f} MB"
        flat = long.peak_bytes < 1.2 * short.peak_bytes
        targets.check("the referee's memory", figure, "grows under 20%", flat)

        print(f"The file is {Path(folder, 'long.db').stat().st_size / 1e6:.0f} MB")
        seconds = measured("report", "long.db", cwd=folder).seconds
        targets.check(f"report of {games:,} games", f"{seconds:.1f} s", "under 5 s", seconds < 5)
        with closing(sqlite3.connect(Path(folder, "long.db"))) as db:
            db.executescript(f"PRAGMA foreign_keys = ON; DELETE FROM games WHERE id = {games}")
        seconds = measured("resume", "long.db", cwd=folder).seconds
        targets.check("resume, playing the last game", f"{seconds:.1f} s", "under 5 s", seconds < 5)
    targets.finish()


if __name__ == "__main__":
    main()
