"""Evaluators in ordinary Python: what compiling gains, and how long a study of three takes.

Each is searched by alpha-beta, compiled and interpreted by turns, timed by CPU. The figure is the
ratio of the medians of their nodes a second.
"""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from bench.common import Targets, plycourt
from plycourt_agents.specs import load_player, parse_agent
from plycourt_client.player import Budget, Player
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves, read_moves

TARGETS = {"streaks.py": 5, "network.py": 10}
STUDY_SECONDS = 120
POSITIONS = ["", "4453", "3452", "444433", "17265344"]
DEPTH = 5
REPEATS = 5

GAME = parse_game("connect4")


def nodes_per_second(player: Player) -> float:
    states = [play_moves(GAME, read_moves(GAME, moves)) for moves in POSITIONS]
    started = process_time()
    nodes = sum(player.choose(state, Budget(depth=DEPTH)).search.nodes_visited for state in states)
    return float(nodes / (process_time() - started))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    examples = Path(__file__).parents[2] / "examples" / "evaluators"
    parser.add_argument("folder", nargs="?", type=Path, default=examples, help="the three files'")
    folder, targets = parser.parse_args().folder.absolute(), Targets()
    for file, least in TARGETS.items():
        specs = (f"alpha-beta+{folder / file},compiled={mode}" for mode in (True, False))
        players = [load_player(parse_agent(spec, GAME), GAME) for spec in specs]
        rounds = [list(map(nodes_per_second, players)) for _ in range(REPEATS)]
        fast, slow = map(median, zip(*rounds, strict=True))
        figure = f"{fast:,.0f} nodes/s against {slow:,.0f}, {fast / slow:.1f} times"
        targets.check(file, figure, f"{least} times", fast >= least * slow)
    seconds = []
    for _ in range(2):
        with TemporaryDirectory() as place:
            started = perf_counter()
            plycourt(
                "study", *(str(folder / file) for file in (*TARGETS, "one_sided.py")), cwd=place
            )
            seconds.append(perf_counter() - started)
    figure = f"{seconds[1]:.0f} s, after {seconds[0]:.0f} s the first time"
    targets.check(
        "their study, warm", figure, f"under {STUDY_SECONDS} s", seconds[1] < STUDY_SECONDS
    )
    targets.finish()


if __name__ == "__main__":
    main()
