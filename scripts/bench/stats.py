"""Whether the statistics keep their promises, by simulations too long for the tests."""

import argparse
import math
import random
import time
import tracemalloc

from bench.common import Targets
from bench.simulated import WORLDS, World, coverage, error_rate, field, games, round_robin
from plycourt_server.stats.evidence import RatingData
from plycourt_server.stats.ratings import fit_ratings

# Agents, openings for each pairing, and the range of the true ratings.
TOURNAMENTS = [(6, 4, 400), (6, 4, 1000), (2, 30, 300), (20, 1, 800)]


def check_coverage(targets: Targets, runs: int) -> None:
    for agents, openings, spread in TOURNAMENTS:
        for name, world in WORLDS.items():
            share = coverage(world, agents, openings, spread, math.ceil(runs * 4 / agents))
            what = f"coverage, {agents} agents over {spread} Elo, {openings} openings, {name}"
            targets.check(what, f"{share:.1%}", "93% to 97%", 0.93 <= share <= 0.97)


def check_error_rates(targets: Targets, runs: int) -> None:
    noise = 2.5 * math.sqrt(0.05 * 0.95 / runs)
    for name in ("no draws", "colour bias, draws"):
        for stronger in (False, True):
            rate, pairs = error_rate(WORLDS[name], 20, runs, stronger=stronger)
            targets.check(
                f"wrong verdicts at a true {20 * stronger} Elo, {name}",
                f"{rate:.1%}, after {pairs:.0f} pairs on average",
                f"5%, give or take the simulation's {noise:.1%}",
                rate <= 0.05 + noise,
            )


def check_cost(targets: Targets) -> None:
    rng = random.Random(1)
    truth = field(60, 800, rng)
    played = list(games(truth, round_robin(truth, 29), World(), rng))
    rng.shuffle(played)  # so that many games wait for their partner

    def feed() -> RatingData:
        evidence = RatingData()
        for game in played:
            evidence.add(*game)
        return evidence

    start = time.process_time()
    fit_ratings(list(truth), feed())
    seconds = time.process_time() - start
    tracemalloc.start()
    feed()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    what = f"{len(played):,} games of 60 agents"
    targets.check(f"CPU to rate {what}", f"{seconds:.2f} s", "under 1.5 s", seconds < 1.5)
    targets.check(f"memory to hold {what}", f"{megabytes:.1f} MB", "under 4 MB", megabytes < 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="simulated matches for each figure")
    runs = parser.parse_args().runs
    targets = Targets()
    check_cost(targets)
    check_coverage(targets, runs)
    check_error_rates(targets, runs)
    targets.finish()


if __name__ == "__main__":
    main()
