"""How soon `plycourt play --game isolation` shows its first suggestion, from a cold process."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from time import perf_counter

from bench.common import PLYCOURT, Targets

TARGET_SECONDS = 2.0
SUGGESTION = b"Suggestion: b2 wins in 9"


def seconds_to_first_suggestion() -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = perf_counter()
        with subprocess.Popen(
            [*PLYCOURT, "play", "--game", "isolation"],
            cwd=folder,
            env=os.environ | {"PLYCOURT_CACHE": folder},  # empty, as on a first run
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as game:
            assert game.stdout is not None
            shown = [perf_counter() - started for line in game.stdout if SUGGESTION in line]
    if game.returncode or not shown:
        sys.exit("plycourt play did not suggest b2")
    return shown[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    times = [seconds_to_first_suggestion() for _ in range(max(1, parser.parse_args().runs))]
    figure = f"median {statistics.median(times):.2f} s, slowest of {len(times)} {max(times):.2f} s"
    targets = Targets()
    met = max(times) < TARGET_SECONDS
    targets.check("first suggestion", figure, f"within {TARGET_SECONDS:g} s", met)
    targets.finish()


if __name__ == "__main__":
    main()
