"""`plycourt report` gives the standings of 100,000 games in under five seconds."""

import argparse
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

from msgspec import structs

from bench.common import Targets, plycourt
from plycourt_protocol.records import GameRecord
from plycourt_server.store.files import create_results, read_results, write_results
from plycourt_server.tournament.formats import schedule_for

TARGET_SECONDS = 5
AGENTS = 10


def make_run(folder: Path, games: int) -> Path:
    """A few real games, dealt out again and again over a long schedule, their moves shuffled."""
    real = ("alpha-beta+cells", "alpha-beta+threats", "--depth", 3)
    plycourt("tournament", *real, "--out", "real.db", cwd=folder)
    with read_results(folder / "real.db") as results:
        config, records = results.config, list(results.records())
    entrants = [structs.replace(config.entrants[0], name=f"agent-{n}") for n in range(AGENTS)]
    config = structs.replace(config, entrants=tuple(entrants), rounds=games)
    path, chance = folder / "long.db", Random(1)
    create_results(path, config)
    with write_results(path) as results:
        for fixture in islice(schedule_for(config).fixtures(), games):
            assert fixture is not None
            record = chance.choice(records)
            result = structs.replace(
                record.result,
                id=fixture.id,
                pair=fixture.pair,
                first=fixture.first.name,
                second=fixture.second.name,
                moves=chance.sample(record.result.moves, len(record.result.moves)),
            )
            results.add(GameRecord(result, record.log))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000)
    games = parser.parse_args().games
    with TemporaryDirectory() as folder:
        path = make_run(Path(folder), games)
        started = perf_counter()
        shown = plycourt("report", path)
        seconds = perf_counter() - started
    targets = Targets()
    targets.check(
        f"the standings of {games:,} games",
        f"{seconds:.1f} s",
        f"under {TARGET_SECONDS} s",
        seconds < TARGET_SECONDS and f"{games:,} of" in shown,
    )
    targets.finish()


if __name__ == "__main__":
    main()
