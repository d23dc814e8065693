"""The default study, once its searches are compiled, takes under a minute."""

import argparse
from tempfile import TemporaryDirectory
from time import perf_counter

from bench.common import Targets, plycourt

TARGET_SECONDS = 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1, help="timed runs; the slowest counts")
    runs = parser.parse_args().runs
    seconds = []
    for _ in range(1 + runs):
        with TemporaryDirectory() as folder:
            started = perf_counter()
            plycourt("study", cwd=folder)
            seconds.append(perf_counter() - started)
    print(f"The first run, which compiles whatever is not cached, took {seconds[0]:.1f} s.")
    slowest, targets = max(seconds[1:]), Targets()
    targets.check(
        "the default study, warm",
        f"{slowest:.1f} s",
        f"under {TARGET_SECONDS} s",
        slowest < TARGET_SECONDS,
    )
    targets.finish()


if __name__ == "__main__":
    main()
