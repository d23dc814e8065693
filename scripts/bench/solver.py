"""The solver on Pascal Pons's solved Connect Four positions, and beside BitBully.

    scripts/bench/run solver FOLDER [--only scores|peer|threads] [--scale 0.5]

FOLDER holds Test_L3_R1 and the other five sets. Neither side has a book, each position starts
from an empty table, and emptying it is not timed. Only `threads` needs an idle second core.
The solver was tuned on lines 801 and up, and these are taken from the top.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Mapping
from math import ceil
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter, process_time
from typing import Any, NamedTuple, TypeAlias

from bench.common import Targets, use_peers
from plycourt_agents.solver.solver import Solver
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves, read_moves

GAME = parse_game("connect4")
SCORE_LINES = dict.fromkeys(["L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2"], 1000) | {"L1_R3": 50}
PEER_LINES = {"L2_R2": 200, "L1_R2": 150, "L1_R3": 20}
THREAD_LINES = 25

Contender: TypeAlias = Callable[[str], Callable[[], int]]
"""Gets ready for a position, and returns what is timed: the call that scores it."""


class Totals(NamedTuple):
    wall: dict[str, float]
    cpu: dict[str, float]
    wrong: Counter[str]


def ours(threads: int = 1) -> Contender:
    solver = Solver(GAME, threads=threads, book=False)

    def prepare(moves: str) -> Callable[[], int]:
        state = play_moves(GAME, read_moves(GAME, moves))
        solver.forget()

        def score() -> int:
            solution = solver.solve(state, distance=True)
            assert solution is not None
            assert solution.plies_to_end is not None
            winners_stones = (len(moves) + solution.plies_to_end + 1) // 2
            return (22 - winners_stones) * {"win": 1, "draw": 0, "loss": -1}[solution.outcome]

        return score

    return prepare


def bitbully() -> dict[str, Contender]:
    use_peers()
    from bitbully.bitbully_core import BitBullyCore, BoardCore

    peer = BitBullyCore()
    assert not peer.isBookLoaded()

    def contender(method: Callable[[Any], int]) -> Contender:
        def prepare(moves: str) -> Callable[[], int]:
            board = BoardCore()
            board.setBoard([int(move) - 1 for move in moves])
            peer.resetTranspositionTable()
            return lambda: method(board)

        return prepare

    return {
        "mtdf": contender(lambda board: peer.mtdf(board, 0)),
        "nullWindow": contender(peer.nullWindow),
    }


def race(contenders: Mapping[str, Contender], file: Path, lines: int) -> Totals:
    """They take turns position by position, so a change in the machine's load hits all alike."""
    totals = Totals(dict.fromkeys(contenders, 0.0), dict.fromkeys(contenders, 0.0), Counter())
    positions = [line.split() for line in file.read_text().splitlines()[:lines]]
    if len(positions) < lines:
        raise SystemExit(f"{file} has fewer than {lines} lines")
    for moves, expected in positions:
        for name, prepare in contenders.items():
            score = prepare(moves)
            wall, cpu = perf_counter(), process_time()
            found = score()
            totals.wall[name] += perf_counter() - wall
            totals.cpu[name] += process_time() - cpu
            totals.wrong[name] += found != int(expected)
    for name in contenders:
        wall_ms, cpu_ms = (1000 * total[name] / lines for total in (totals.wall, totals.cpu))
        print(
            f"  {file.name} x {lines}, {name}: {wall_ms:.2f} ms a position "
            f"({cpu_ms:.2f} ms of CPU), {totals.wrong[name]} wrong",
            flush=True,
        )
    return totals


def check_scores(folder: Path, scale: float, targets: Targets) -> None:
    solver = {"solver": ours()}
    sizes = {name: min(ceil(lines * scale), 1000) for name, lines in SCORE_LINES.items()}
    wrong = sum(race(solver, folder / f"Test_{name}", n).wrong.total() for name, n in sizes.items())
    targets.check("wrong scores", f"{wrong} of {sum(sizes.values()):,}", "0", wrong == 0)


def check_peer(folder: Path, scale: float, targets: Targets) -> None:
    peers = bitbully()
    contenders = {"solver": ours(), **peers}
    walls, cpus = [], []
    for name, lines in PEER_LINES.items():
        totals = race(contenders, folder / f"Test_{name}", ceil(lines * scale))
        wall, cpu = (min(t[p] for p in peers) / t["solver"] for t in (totals.wall, totals.cpu))
        met = wall >= 1 and not totals.wrong["solver"]
        targets.check(f"speed over BitBully's, {name}", _ratio(wall, cpu), "1x", met)
        walls.append(wall)
        cpus.append(cpu)
    wall, cpu = geometric_mean(walls), geometric_mean(cpus)
    targets.check("speed over BitBully's, geometric mean", _ratio(wall, cpu), "1.5x", wall >= 1.5)


def check_threads(folder: Path, scale: float, targets: Targets) -> None:
    contenders = {"one thread": ours(), "two threads": ours(threads=2)}
    totals = race(contenders, folder / "Test_L1_R3", ceil(THREAD_LINES * scale))
    ratio = totals.wall["one thread"] / totals.wall["two threads"]
    met = ratio >= 1.4 and not totals.wrong.total()
    targets.check("two threads' speed over one's, L1_R3", f"{ratio:.2f}x", "1.4x", met)


def _ratio(wall: float, cpu: float) -> str:
    return f"{wall:.2f}x ({cpu:.2f}x by CPU time)"


PARTS = {"scores": check_scores, "peer": check_peer, "threads": check_threads}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of lines")
    args = parser.parse_args()
    if missing := [name for name in SCORE_LINES if not (args.folder / f"Test_{name}").is_file()]:
        parser.error(f"{args.folder} has no file Test_{missing[0]}")
    if not 0 < args.scale <= 4:
        parser.error("--scale must be above 0, and at most 4 to stay clear of the tuning lines")
    targets = Targets()
    for part in args.only or PARTS:
        PARTS[part](args.folder, args.scale, targets)
    targets.finish()


if __name__ == "__main__":
    main()
