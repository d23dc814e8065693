"""The ConnectX adapter against Kaggle's own package: the same agents must play the same games."""

import argparse
import json
import logging
import random
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.common import ROOT, Targets, plycourt, use_peers
from plycourt_client.adapters import kaggle_helpers
from plycourt_client.adapters.kaggle_helpers import Struct

AGENTS = sorted((ROOT / "tests" / "submissions").glob("kaggle_*.py"))
BOARDS = ((7, 6, 4), (5, 4, 3), (9, 8, 5))

TELLS = """
import json
from kaggle_environments.helpers import Configuration
def agent(obs, config):
    seen = [config[f] for f in {fields}] + [getattr(Configuration(config), n) for n in {names}]
    with open("seen.json", "w") as file: json.dump(seen, file)
    return 0
"""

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


def negamax_alike(board: Board, games: int = 5) -> Iterator[bool]:
    """In each position of random games, the two must draw the same random numbers and column."""
    from kaggle_environments.envs.connectx.connectx import negamax_agent

    config = Struct(zip(("columns", "rows", "inarow"), board, strict=True))
    for seed in range(games):
        cells, mark, chance = [0] * (config.columns * config.rows), 1, random.Random(seed)
        while 0 in cells:
            answers = []
            for agent in (negamax_agent, kaggle_helpers.negamax_agent):
                random.seed(seed)
                answers.append((agent(Struct(board=cells[:], mark=mark), config), random.random()))
            yield answers[0] == answers[1]
            column = chance.choice([c for c in range(config.columns) if not cells[c]])
            if kaggle_helpers.is_win(cells, column, mark, config, has_played=False):
                break
            kaggle_helpers.play(cells, column, mark, config)
            mark = 3 - mark


def configuration_alike() -> Iterator[bool]:
    """Each field and property that Kaggle's has, as an agent with no time limit sees it here."""
    from kaggle_environments import make
    from kaggle_environments.helpers import Configuration

    theirs = make("connectx").configuration
    names = [name for name, value in vars(Configuration).items() if isinstance(value, property)]
    wanted = [*theirs.values(), *(getattr(Configuration(theirs), name) for name in names)]
    with TemporaryDirectory() as folder:
        Path(folder, "a.py").write_text(TELLS.format(fields=list(theirs), names=names))
        plycourt("analyze", "--agent", "a.py", cwd=folder)
        ours = json.loads(Path(folder, "seen.json").read_text())
    return ((type(a), a) == (type(b), b) for a, b in zip(ours, wanted, strict=True))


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
    for what, found in {
        "games alike, move for move": alike,
        "negamax_agent's moves alike": [each for b in boards[:2] for each in negamax_alike(b)],
        "configuration alike": list(configuration_alike()),
    }.items():
        targets.check(what, f"{sum(found)} of {len(found)}", "all", all(found))
    targets.finish()


if __name__ == "__main__":
    main()
