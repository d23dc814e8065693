"""The strength, punctuality and memory of `engine`, `mcts` and `solver`.

  alpha-beta  engine against alpha-beta with the same evaluator, at 20ms a move
  work        CPU time to a fixed depth with each of engine's search techniques off
  techniques  matches of the full engine against itself with one technique off
  solver      solver moving first from the empty board, against engine, mcts and random
  rhino       engine against GRhino's levels 2 and 3 at Othello, at 100ms a move
  limits      time losses at 10ms a move, with 5ms and 50ms of grace, and peak memory

Run it on an idle machine. Every game is played by real processes under the real referee.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from math import ceil
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from bench.common import Targets, charged_times, overshoot, plycourt
from plycourt.workflows.entrants import enter
from plycourt_agents.evaluators import EVALUATORS
from plycourt_agents.specs import load_player, parse_agent
from plycourt_client.player import Budget
from plycourt_protocol.common.units import format_size
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves
from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.records import GameResult, MoveRecord
from plycourt_server.loop import run_loop
from plycourt_server.model.entrant import Fixture, seeds_for
from plycourt_server.referee.referee import open_referee
from plycourt_server.store.files import read_results
from plycourt_server.tournament.openings import choose_openings

CONNECT4 = parse_game("connect4")
DEPTHS = {"connect4": 12, "isolation,size=7": 7}
"""The games of the matches, each with about the depth that engine reaches in 20ms."""

SEARCH_TECHNIQUES = ("table", "pvs", "history", "killers", "wins")
# These save no work at a fixed depth, so only a match can show what they are worth.
TIME_TECHNIQUES = {"deepening": ("--move-time", "20ms"), "pacing": ("--clock", "200ms")}
STRONG_AGENTS = ("engine", "mcts", "solver")
RHINO = "/usr/games/gtp-rhino"  # from Debian's grhino
MAX_MEMORY = 300 * 10**6


class Bench:
    def __init__(self, size: float, concurrency: int) -> None:
        self.size, self.concurrency = size, concurrency
        self.targets = Targets()

    def scaled(self, full: int) -> int:
        return ceil(full * self.size)

    @contextmanager
    def tournament(self, *args: object) -> Iterator[tuple[dict[str, Any], Path]]:
        """Each agent's standing by name, and the results file."""
        with TemporaryDirectory() as folder:
            path = Path(folder, "run.db")
            flags = ("--concurrency", self.concurrency, "--out", path, "--json")
            standings = json.loads(plycourt("tournament", *args, *flags))["standings"]
            yield {row["name"]: row for row in standings}, path

    def match(self, rival: str, game: str, limit: tuple[str, str], pairs: int) -> tuple[float, str]:
        """The engine's score over paired games, and that in words."""
        flags = ("--game", game, "--openings", self.scaled(pairs), *limit)
        with self.tournament("engine", rival, *flags) as (standings, _):
            ours, forfeits = standings["engine"], sum(r["forfeits"] for r in standings.values())
        score = ours["points"] / ours["games"]
        games = f"+{ours['wins']} ={ours['draws']} -{ours['losses']}, {forfeits} forfeited"
        return score, f"{score:.1%} of {ours['games']} games ({games})"

    def alpha_beta(self) -> None:
        for game in DEPTHS:
            score, figure = self.match("alpha-beta", game, ("--move-time", "20ms"), 100)
            self.targets.check(f"engine against alpha-beta, {game}", figure, "60%", score >= 0.6)

    def work(self) -> None:
        seconds = {game: cpu_to_depth(game, self.scaled(200)) for game in DEPTHS}
        for technique in SEARCH_TECHNIQUES:
            ratios = {game: seconds[game][technique] / seconds[game][""] for game in DEPTHS}
            mean = geometric_mean(ratios.values())
            each = "; ".join(f"{game} {ratio:.2f}" for game, ratio in ratios.items())
            what = f"CPU time to depth with {technique}=false"
            self.targets.check(what, f"{mean:.2f} times ({each})", "over 1", mean > 1)

    def techniques(self) -> None:
        for technique, limit in TIME_TECHNIQUES.items():
            score, figure = self.match(f"engine,{technique}=false", "connect4", limit, 200)
            what = f"engine against {technique}=false, {' '.join(limit)}"
            self.targets.check(what, figure, "over 50%", score > 0.5)
        # No verdicts: it takes thousands of games to show a saving of a tenth of the time.
        for technique in SEARCH_TECHNIQUES:
            _, figure = self.match(
                f"engine,{technique}=false", "connect4", ("--move-time", "10ms"), 50
            )
            print(f"        engine against {technique}=false, --move-time 10ms: {figure}")

    def solver(self) -> None:
        wanted = self.scaled(100)
        games = run_loop(lambda: solver_games(wanted))
        wins = sum(game.winner == "X" and game.reason == "normal" for game in games)
        distinct = {tuple(game.moves): game for game in reversed(games)}
        rivals = Counter(game.second for game in distinct.values())
        mix = ", ".join(f"{number} against {name}" for name, number in sorted(rivals.items()))
        self.targets.check(
            "solver, first at 2s a move, against 5ms to 100ms",
            f"won {wins} of {len(games)} on the board; {len(distinct)} distinct: {mix}",
            f"all, {wanted} distinct",
            wins == len(games) and len(distinct) >= wanted,
        )

    def rhino(self) -> None:
        """GRhino goes by depth, so it has all the time that it wants."""
        for level in (2, 3):
            rival = f"gtp:{RHINO} -l {level},move-time=30s,name=rhino"
            score, figure = self.match(rival, "othello", ("--move-time", "100ms"), 50)
            what = f"engine at 100ms against gtp-rhino -l {level}"
            if level == 2:
                self.targets.check(what, figure, "60%", score >= 0.6)
            else:
                print(f"        {what}: {figure}")

    def limits(self) -> None:
        moves = self.scaled(5000)
        flags = ("--move-time", "10ms", "--openings", ceil(moves / 50))
        for grace in ("5ms", "50ms"):
            played = self.tournament(*STRONG_AGENTS, *flags, "--grace", grace)
            with played as (standings, path), read_results(path) as results:
                times = charged_times(results.records())
            for name, row in standings.items():
                what, tail = f"{name} at 10ms, with {grace} of grace", overshoot(times[name], 0.010)
                figure = f"{row['forfeits']} forfeits in {row['moves']:,} moves; {tail}"
                if grace == "5ms":  # which is promised to nobody, and shows what the default is for
                    print(f"        {what}: {figure}")
                else:
                    met = row["forfeits"] == 0 and row["moves"] >= moves
                    self.targets.check(what, figure, f"none in {moves:,}", met)
        for name, row in standings.items():
            peak = max(row["peak_memory_bytes"], run_loop(lambda: long_think(name)))  # noqa: B023
            what = f"{name}'s peak memory, with a move of 5s"
            self.targets.check(what, format_size(peak), "under 300MB", peak < MAX_MEMORY)


def cpu_to_depth(spec: str, positions: int) -> dict[str, float]:
    """By the technique that is off. They take turns on each position, so a load slows all alike."""
    game = parse_game(spec)
    agents = {"": "engine", **{name: f"engine,{name}=false" for name in SEARCH_TECHNIQUES}}
    players = {key: load_player(parse_agent(text, game), game) for key, text in agents.items()}
    seconds = dict.fromkeys(players, 0.0)
    for number, opening in enumerate(choose_openings(game, positions, seed=1)):
        state = play_moves(game, map(game.parse_move, opening))
        for _ in range(number % 12):  # on into the middle game
            if not game.is_over(state):
                state = game.result(state, players[""].choose(state, Budget(depth=4)).move)
        for key, player in players.items() if not game.is_over(state) else ():
            player.new_game(0)
            started = process_time()
            player.choose(state, Budget(depth=DEPTHS[spec]))
            seconds[key] += process_time() - started
    return seconds


def solver_rivals() -> Iterator[str]:
    """Engine uses no chance, so its games differ by its evaluator and its time."""
    evaluators = list(EVALUATORS["connect4"])
    for number in count():
        time = f"move-time={5 + number * 37 % 96}ms"
        yield f"engine+{evaluators[number % len(evaluators)]},{time},name=engine"
        yield f"mcts,{time},name=mcts"
        yield "random"


async def solver_games(distinct: int) -> list[GameResult]:
    """A tournament would swap the colours, so these games are handed to the referee one by one."""
    games: list[GameResult] = []
    limits = Limits(move_time=2.0)
    async with open_referee() as referee:
        for number, rival in enumerate(solver_rivals(), start=1):
            first, second = (enter(agent, CONNECT4, limits) for agent in ("solver", rival))
            fixture = Fixture(
                id=number,
                game=CONNECT4.spec,
                first=first,
                second=second,
                seeds=seeds_for(1, number),
            )
            games.append((await referee.play(fixture)).result)
            if len({tuple(game.moves) for game in games}) == distinct or number == 3 * distinct:
                break
    return games


async def long_think(agent: str) -> int:
    """The agent's peak memory over a move long enough to fill its table or tree."""
    async with open_referee() as referee:
        entrant = enter(agent, CONNECT4, Limits(move_time=5.0))
        answer = await referee.ask(entrant, CONNECT4, ["2"])
    assert isinstance(answer, MoveRecord), answer
    assert answer.memory_bytes is not None
    return answer.memory_bytes


PARTS = {
    "alpha-beta": Bench.alpha_beta,
    "work": Bench.work,
    "techniques": Bench.techniques,
    "solver": Bench.solver,
    "rhino": Bench.rhino,
    "limits": Bench.limits,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="all of them unless given")
    parser.add_argument("--size", type=float, default=1.0, help="0.1 plays a tenth of the games")
    parser.add_argument("--concurrency", type=int, default=1, help="games at once in a match")
    args = parser.parse_args()
    if wrong := set(args.parts) - set(PARTS):
        parser.error(f"no part is called {min(wrong)}; the parts are {', '.join(PARTS)}")
    bench = Bench(args.size, args.concurrency)
    for part in args.parts or PARTS:
        PARTS[part](bench)
    bench.targets.finish()


if __name__ == "__main__":
    main()
