"""What the sandbox changes: the meters' errors, depth-limited games, and a class's running time."""

import argparse
import json
from itertools import filterfalse
from pathlib import Path
from shutil import copytree
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from bench import classroom, fairness
from bench.common import ROOT, Targets, plycourt

FLAGS = ("--no-sandbox", "--sandbox")
FIELD = (
    *("alpha-beta+streaks.py", "minimax-ab+network.py", "alpha-beta+own_procedures.py"),
    *("kaggle_lookahead.py", "kaggle_numpy.py", "kaggle_one_argument.py", "random"),
)
MAX_SLOWDOWN = 1.25


def same_games(targets: Targets) -> None:
    with TemporaryDirectory() as folder:
        for source in ("examples/evaluators", "tests/submissions"):
            copytree(ROOT / source, folder, dirs_exist_ok=True)
        runs = (
            plycourt("tournament", *FIELD, "--depth", 4, "--json", f, cwd=folder) for f in FLAGS
        )
        outside, inside = (json.loads(run)["games"] for run in runs)
    alike = sum(
        (a["moves"], a["reason"]) == (b["moves"], "normal") and a["reason"] == b["reason"]
        for a, b in zip(outside, inside, strict=True)
    )
    figure = f"{alike} of {len(outside)}"
    targets.check("games at depth 4, alike and unforfeited", figure, "all", alike == len(outside))


def slowdown(targets: Targets, runs: int) -> None:
    """Memory is not sampled: that costs time for each process, and a sandbox has four."""
    ratios, faults = [], []
    with TemporaryDirectory() as folder:
        classroom.write_class(Path(folder, "class"), 60)
        for number in range(runs):
            seconds = {}
            for flag in FLAGS[:: -1 if number % 2 else 1]:  # so that drift favours neither
                began = perf_counter()
                run = json.loads(plycourt(*classroom.COMMAND, flag, cwd=folder))
                seconds[flag] = perf_counter() - began
                found = [fault for game in run["games"] for fault in game["faults"]]
                for fault in filterfalse(classroom.is_explained, found):
                    print(f"{flag}, NOT AS EXPECTED: {fault}")
                faults += found
                print(f"{flag}: {seconds[flag]:.1f} s", flush=True)
            ratios.append(seconds["--sandbox"] / seconds["--no-sandbox"])
    ratio, explained = median(ratios), sum(map(classroom.is_explained, faults))
    targets.check("the class's time", f"{ratio - 1:+.0%}", "under +25%", ratio < MAX_SLOWDOWN)
    figure = f"{explained:,} of {len(faults):,}"
    targets.check("forfeits explained", figure, "all", explained == len(faults))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="how often the class plays, each way")
    runs, targets = parser.parse_args().runs, Targets()
    fairness.meters(targets, "--sandbox")
    same_games(targets)
    slowdown(targets, runs)
    targets.finish()


if __name__ == "__main__":
    main()
