"""What `tune` gains at its defaults, and how often it claims a gain where there is none.

A gain is measured afterwards, by a match of fixed length on openings from another seed, less any
that the tuning used. `tune`'s own test stops at a bound, and so tends to exaggerate.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from bench.common import ROOT, Targets, plycourt
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import state_after
from plycourt_server.tournament.openings import choose_openings

FRESH_PAIRS = 300
POOR = f"alpha-beta+{ROOT / 'examples/evaluators/four_weights.py'}"
POOR_RANGES = ("CENTRE=0..20", "TWO=0..20", "THREE=0..50", "THREAT=-20..80")
BUILT_IN = {
    "windows": ("OPEN_TWO=0..20", "OPEN_THREE=0..50"),
    "threats": ("THREAT=0..150", "WELL_PLACED_THREAT=0..300"),
}
NOISY_BOT = """
import random

SALT = 50

def choose_move(game, state, limits):
    return random.Random(f"{random.random()} {SALT}").choice(game.legal_moves(state))
"""


def tune(agent: str, ranges: Sequence[str], seed: int, folder: str) -> tuple[Any, float]:
    flags = [word for each in ranges for word in ("--vary", each)]
    began = perf_counter()
    said = plycourt("tune", agent, *flags, "--depth", 4, "--seed", seed, "--json", cwd=folder)
    return json.loads(said), perf_counter() - began


def gain(tuned: Any, agent: str, folder: str) -> tuple[float, float]:
    """In Elo, with half the width of its 95% interval."""
    game = parse_game("connect4")
    used = {game.canonical(state_after(game, each["opening"])) for each in tuned["games"]}
    lines = choose_openings(game, 6000, 10**6 + tuned["seed"])
    fresh = [line for line in lines if game.canonical(state_after(game, line)) not in used]
    Path(folder, "fresh.txt").write_text("\n".join(map(" ".join, fresh[:FRESH_PAIRS])))
    agents = (f"{tuned['spec']},name=tuned", f"{agent},name=start")
    flags = ("--depth", 4, "--openings", "fresh.txt", "--out", "fresh.db")
    plycourt("tournament", *agents, *flags, cwd=folder)
    said = plycourt("report", "fresh.db", "--anchor", "start", "--format", "json", cwd=folder)
    row = next(row for row in json.loads(said)["standings"] if row["name"] == "tuned")
    return row["elo"], (row["elo_high"] - row["elo_low"]) / 2


def tune_and_measure(agent: str, ranges: Sequence[str], seed: int) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        tuned, seconds = tune(agent, ranges, seed, folder)
        elo, error = gain(tuned, agent, folder)
    print(f"        {tuned['values']}: {elo:+.0f} ±{error:.0f} Elo, in {seconds:.0f} s")
    print(f"          {tuned['comparison']['sentence']}", flush=True)
    return elo, seconds


def poor(targets: Targets) -> None:
    runs = [tune_and_measure(POOR, POOR_RANGES, seed) for seed in range(1, 11)]
    met = sum(elo >= 100 and seconds <= 180 for elo, seconds in runs)
    targets.check("100 Elo within 3 minutes", f"{met} of 10 seeds", "9", met >= 9)


def null(targets: Targets) -> None:
    with TemporaryDirectory() as folder:
        Path(folder, "bot.py").write_text(NOISY_BOT)
        runs = [tune("bot.py", ["SALT=0..100"], seed, folder)[0] for seed in range(1, 21)]
    claims = sum(run["comparison"]["verdict"] == "stronger" for run in runs)
    targets.check("Gains claimed where there is none", f"{claims} of 20", "3 at most", claims <= 3)


def built_in(targets: Targets) -> None:
    for name, ranges in BUILT_IN.items():
        tune_and_measure(f"alpha-beta+{name}", ranges, 1)


def main() -> None:
    parts = {"poor": poor, "null": null, "built-in": built_in}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    targets = Targets()
    for name in parser.parse_args().parts or parts:
        parts[name](targets)
    targets.finish()


if __name__ == "__main__":
    main()
