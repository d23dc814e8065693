"""The default tournament with a cold and a warm compile cache, its referee's memory, and --help."""

import json
import statistics
import tempfile
import time

from bench.common import Targets, measured, plycourt


def help_seconds() -> float:
    began = time.perf_counter()
    plycourt("--help")
    return time.perf_counter() - began


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        for cache, most in (("cold", 60), ("warm", 25)):
            run = measured(
                "tournament", "--json", cwd=folder, env={"PLYCOURT_CACHE": f"{folder}/cache"}
            )
            report = json.loads(run.output)
            whole = report["reasons"] == {"normal": 120}
            whole &= all(row["compiled"] for row in report["standings"])
            figure = f"{run.seconds:.1f} s, {report['reasons']}"
            targets.check(
                f"120 games, {cache}", figure, f"under {most} s", whole and run.seconds < most
            )
            megabytes = run.peak_bytes / 1e6
            targets.check("its referee", f"{megabytes:.0f} MB", "under 100 MB", megabytes < 100)
    seconds = statistics.median(help_seconds() for _ in range(11))
    targets.check("--help, median of 11", f"{seconds:.2f} s", "under 0.3 s", seconds < 0.3)
    targets.finish()


if __name__ == "__main__":
    main()
