"""The ConnectX adapter against Kaggle's own package: the same agents must play the same games."""

import argparse
import json
import logging
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.common import ROOT, Targets, plycourt, use_peers

AGENTS = sorted((ROOT / "tests" / "agents" / "submissions").glob("kaggle_*.py"))
BOARDS = ((7, 6, 4), (5, 4, 3), (9, 8, 5))

Board = tuple[int, int, int]
Played = tuple[list[str], str | None]
"""The moves, and the winner."""


def at_kaggle(board: Board, first: Path, second: Path) -> Played:
    from kaggle_environments import make

    columns, rows, inarow = board
    env = make("connectx", {"columns": columns, "rows": rows, "inarow": inarow}, debug=True)
    steps = env.run([str(first), str(second)])
    moves = [str(step[ply % 2].action + 1) for ply, step in enumerate(steps[1:])]
    rewards = zip((first, second), steps[-1], strict=True)
    return moves, next((agent.stem for agent, end in rewards if end.reward == 1), None)


def at_plycourt(board: Board) -> dict[tuple[str, str], Played]:
    """One game at a time, so that each agent's process is reused from game to game."""
    game = "connect4,cols={},rows={},connect={}".format(*board)
    with TemporaryDirectory() as folder:
        flags = ("--game", game, "--openings", 0, "--concurrency", 1, "--json")
        games = json.loads(plycourt("tournament", *AGENTS, *flags, cwd=folder))["games"]
    return {(g["first"], g["second"]): (g["moves"], g["winner"]) for g in games}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boards", type=int, default=len(BOARDS), help="how many sizes of board")
    boards = BOARDS[: parser.parse_args().boards]
    use_peers()
    logging.disable(logging.WARNING)  # the package lists every other game that it cannot load

    alike = []
    for board in boards:
        ours = at_plycourt(board)
        for first, second in permutations(AGENTS, 2):
            theirs = at_kaggle(board, first, second)
            alike.append(ours[first.stem, second.stem] == theirs)
            print("{}x{}, {} in a row:".format(*board), first.stem, "against", second.stem)
            print("  Kaggle  ", "".join(theirs[0]), theirs[1])
            if not alike[-1]:
                print("  Plycourt", *ours[first.stem, second.stem])
    targets = Targets()
    figure = f"{sum(alike)} of {len(alike)}"
    targets.check("games alike, move for move", figure, "all", all(alike))
    targets.finish()


if __name__ == "__main__":
    main()
