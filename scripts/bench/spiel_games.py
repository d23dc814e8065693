"""A tournament in each of OpenSpiel's suitable games, by the real command, and then its report.

A game passes if every generic agent plays it to the end without a forfeit, and the report opens.
"""

import argparse
import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from bench.common import PLYCOURT, Targets
from plycourt_protocol.games.external.openspiel import PREFIX, suitable_games

AGENTS = ("random", "alpha-beta,depth=1", "engine,depth=1", "mcts,simulations=2")


def trouble_with(name: str, concurrency: int) -> str | None:
    flags = ["--game", PREFIX + name, "--openings", "1", "--concurrency", str(concurrency)]
    commands = [
        ["tournament", *AGENTS, *flags, "--out", "run.db", "--json"],
        ["replay", "run.db", "1"],
        ["report", "run.db", "--out", "run.html"],
    ]
    with TemporaryDirectory() as folder:
        done = [
            subprocess.run([*PLYCOURT, *words], cwd=Path(folder), capture_output=True, text=True)
            for words in commands
        ]
    if failed := [each for each in done if each.returncode]:
        return failed[0].stderr.strip()
    forfeits = {row["name"]: row["forfeits"] for row in json.loads(done[0].stdout)["standings"]}
    return f"forfeits: {forfeits}" if any(forfeits.values()) else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="all of them unless given")
    parser.add_argument("--concurrency", type=int, default=2)
    args = parser.parse_args()
    names, failed = args.games or suitable_games(), []
    for name in names:
        began, trouble = perf_counter(), trouble_with(name, args.concurrency)
        print(f"        {name}: {trouble or 'ok'} ({perf_counter() - began:.0f} s)", flush=True)
        failed += [name] * bool(trouble)
    targets = Targets()
    figure = f"{len(names) - len(failed)} of {len(names)}" + "".join(f", not {n}" for n in failed)
    targets.check("OpenSpiel's games played", figure, "all", not failed)
    targets.finish()


if __name__ == "__main__":
    main()
