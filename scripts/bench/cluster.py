"""Two one-core Dask workers against one, on search-heavy games."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack

from distributed import Client, LocalCluster

from bench.common import Targets, measured, plycourt

FIELD = ["alpha-beta+cells", "minimax-ab+threats", "--depth", "13"]


def run_on(cores: list[int], openings: int, folder: str) -> tuple[float, object]:
    """The whole command's time, and its games. Each worker and its agents are held to one core."""
    quiet = {"dashboard_address": "127.0.0.1:0"}
    with ExitStack() as stack:
        cluster = LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet
        )
        address = stack.enter_context(cluster).scheduler_address
        for core in cores:
            command = ["taskset", "-c", str(core), sys.executable, "-m", "dask", "worker", address]
            command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
            worker = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(worker.terminate)
        with Client(address) as client:
            client.wait_for_workers(len(cores), timeout=60)
        args = [*FIELD, "--openings", str(openings), "--cluster", address, "--json"]
        run = measured("tournament", *args, cwd=folder)
    return run.seconds, json.loads(run.output)["games"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--openings", type=int, default=20)
    openings, targets = parser.parse_args().openings, Targets()
    cores = sorted(os.sched_getaffinity(0))[:2]
    with tempfile.TemporaryDirectory() as folder:
        plycourt("tournament", *FIELD[:2], "--openings", 0, cwd=folder)  # fills the compile cache
        one, games = run_on(cores[:1], openings, folder)
        two, same_games = run_on(cores, openings, folder)
    figure = f"{one / two:.2f} ({2 * openings} games in {one:.1f} s, then {two:.1f} s)"
    targets.check("two workers against one", figure, "1.7 or more", one >= 1.7 * two)
    targets.check("the same games", str(games == same_games), "True", games == same_games)
    targets.finish()


if __name__ == "__main__":
    main()
