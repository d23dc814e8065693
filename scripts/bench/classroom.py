"""A class's folder of bots that answer at once, in one round robin.

With five of them broken, every forfeit must be explained. With all of them sound, the whole
command is timed against that for two of them playing as many games.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import psutil

from bench.common import PLYCOURT, Targets, measured

MAX_SECONDS = 300
MAX_BYTES = 2 * 10**9
MAX_SLOWDOWN = 1.25
SAMPLE_SECONDS = 1.0
LIMITS = ("--move-time", "500ms", "--memory-limit", "100MB")
COMMAND = ("tournament", "class", "--openings", "0", "--json", *LIMITS)
UNSANDBOXED = (*COMMAND, "--no-sandbox")  # the `sandbox` benchmark measures what that adds

HEAD = "import random, time\n\ndef choose_move(game, state, limits):\n    "
WORKING = HEAD + "return random.choice(game.legal_moves(state))\n"

# Each one's source, the reason for its forfeits, and words that their explanation must have.
BROKEN = {
    "does not parse": (HEAD + "return (\n", "failed_to_start", "SyntaxError"),
    "raises": (HEAD + "return 1 / 0\n", "crash", "ZeroDivisionError: division by zero (raises.py"),
    "returns nothing": (HEAD + "pass\n", "illegal_move", "returned None"),
    "never answers": (HEAD + "while True: pass\n", "timeout", "no move within 500ms"),
    "hoards": (HEAD + "keep = b'x' * 100_000_000; time.sleep(9)\n", "memory", "over its 100MB"),
}


def write_class(folder: Path, bots: int, broken: Collection[str] = BROKEN) -> None:
    """Every third working bot has a subfolder, and imports from beside it."""
    folder.mkdir()
    for name in broken:
        (folder / f"{name}.py").write_text(BROKEN[name][0])
    for number in range(bots - len(broken)):
        entry = folder / f"Élève {number:02}"
        if number % 3:
            entry.with_suffix(".py").write_text(WORKING)
        else:
            entry.mkdir()
            (entry / "strategy.py").write_text(WORKING)
            (entry / "bot.py").write_text("from strategy import choose_move\n")


def memory_of_family(leader: psutil.Process) -> int:
    """Shared pages count once (PSS) where the system can tell, and otherwise in each process."""
    total = 0
    for process in (leader, *leader.children(recursive=True)):
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total


def play(folder: Path) -> tuple[list[dict[str, Any]], float, int]:
    """The games, the seconds that they took, and the most memory held at once."""
    peak, started = 0, perf_counter()
    with (folder / "run.json").open("wb") as output:
        run = psutil.Popen([*PLYCOURT, *UNSANDBOXED], cwd=folder, stdout=output)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, memory_of_family(run))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                run.wait(SAMPLE_SECONDS)
    seconds = perf_counter() - started
    if run.returncode:
        sys.exit("plycourt tournament failed")
    return json.loads((folder / "run.json").read_bytes())["games"], seconds, peak


def is_explained(fault: dict[str, Any]) -> bool:
    """Whether it blames a broken bot for the right thing, in words that show the cause."""
    if fault["agent"] not in BROKEN:
        return False
    _, reason, words = BROKEN[fault["agent"]]
    return fault["reason"] == reason and words in f"{fault['detail']} {fault['output']}"


def seconds_for(bots: int, games: int) -> float:
    """Memory is not sampled meanwhile, as that takes time for each process."""
    with TemporaryDirectory() as folder:
        write_class(Path(folder, "class"), bots, broken=())
        run = measured(*UNSANDBOXED, "--rounds", games // (bots * (bots - 1)), cwd=folder)
    assert [game["reason"] for game in json.loads(run.output)["games"]] == ["normal"] * games
    return run.seconds


def sound_class(targets: Targets, bots: int, repeats: int) -> None:
    games = bots * (bots - 1)
    pairs = [(seconds_for(bots, games), seconds_for(2, games)) for _ in range(repeats)]
    (many, two), ratios = map(median, zip(*pairs, strict=True)), [a / b for a, b in pairs]
    figure = (
        f"{many:.1f} s against {two:.1f} s: {median(ratios):.2f} times "
        f"(from {min(ratios):.2f} to {max(ratios):.2f})"
    )
    met = median(ratios) <= MAX_SLOWDOWN
    targets.check(f"{bots} sound bots over two", figure, f"{MAX_SLOWDOWN} times", met)
    with TemporaryDirectory() as folder:
        write_class(Path(folder, "class"), bots, broken=())
        peak = play(Path(folder))[2]
    targets.check("their memory in all", f"{peak / 1e9:.2f} GB", "under 2 GB", peak < MAX_BYTES)


def broken_class(targets: Targets, bots: int) -> None:
    with TemporaryDirectory() as folder:
        write_class(Path(folder, "class"), bots)
        games, seconds, peak = play(Path(folder))

    faults = [fault for game in games for fault in game["faults"]]
    kinds = Counter((f["agent"], f["reason"], is_explained(f)) for f in faults)
    for (agent, reason, explained), times in sorted(kinds.items()):
        print(f"{agent}: {times} x {reason}{'' if explained else ', NOT AS EXPECTED'}")
    due, explained_in_all = bots * (bots - 1), sum(map(is_explained, faults))
    spoilt = [game for game in games if BROKEN.keys() & {game["first"], game["second"]}]
    forfeited = sum(bool(game["faults"]) for game in spoilt)

    targets.check("games with five bots broken", f"{len(games):,}", f"{due:,}", len(games) == due)
    targets.check("time", f"{seconds:.0f} s", f"under {MAX_SECONDS} s", seconds < MAX_SECONDS)
    targets.check("memory in all", f"{peak / 1e9:.2f} GB", "under 2 GB", peak < MAX_BYTES)
    figure = f"{forfeited} of {len(spoilt)}"
    targets.check("broken bots' games forfeited", figure, "all", forfeited == len(spoilt))
    figure = f"{explained_in_all} of {len(faults)}"
    targets.check("forfeits explained", figure, "all", explained_in_all == len(faults))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=60, help="the size of the class")
    parser.add_argument("--repeats", type=int, default=5)
    args, targets = parser.parse_args(), Targets()
    sound_class(targets, args.bots, args.repeats)
    broken_class(targets, args.bots)
    targets.finish()


if __name__ == "__main__":
    main()
