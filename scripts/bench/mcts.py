"""Simulations a second of `mcts`, beside OpenSpiel's C++ MCTSBot, in each game that both have.

Both run UCT with the same constant, proofs on, one uniformly random playout a simulation, and a
new tree for each search. They take turns on the same positions, timed by CPU.
"""

import argparse
from collections.abc import Callable
from statistics import median
from time import process_time
from typing import NamedTuple

from bench.common import Targets, use_peers
from plycourt_agents.specs import load_player, parse_agent
from plycourt_client.player import Budget
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves, read_moves

EXPLORATION = 1.4


class Trial(NamedTuple):
    peer_name: str
    positions: list[str]
    simulations: list[int]
    target: int
    action: Callable[[int, int], int]
    """OpenSpiel's number for a player's move."""


TRIALS = {
    "connect4": Trial(
        "connect_four",
        ["", "4453", "3452", "444433", "17265344"],
        [10_000, 100_000],
        10,
        lambda player, move: move,
    ),
    "othello": Trial(
        "othello",
        ["", "f5d6c3d3c4", "f5f6e6f4e3", "f5f4e3f6d3", "f5d6c5f4e3c6d3f6e6d7"],
        [10_000],
        40,
        lambda player, move: move,
    ),
    "kalah": Trial(
        "mancala",
        ["", "36", "3612", "14", "5263"],
        [10_000, 100_000],
        3,
        lambda player, move: 7 * player + move + 1,
    ),
}


def peer_rate(name: str, simulations: int, seed: int) -> float:
    import pyspiel

    ours, trial = parse_game(name), TRIALS[name]
    game, done, seconds = pyspiel.load_game(trial.peer_name), 0, 0.0
    playouts = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(game, playouts, EXPLORATION, simulations, 1000, True, seed, False)
    for moves in trial.positions:
        state = game.new_initial_state()
        for move in read_moves(ours, moves):
            state.apply_action_with_legality_check(trial.action(state.current_player(), move))
        started = process_time()
        root = bot.mcts_search(state)
        seconds += process_time() - started
        done += root.explore_count
    return done / seconds


def our_rate(name: str, simulations: int, seed: int) -> float:
    game = parse_game(name)
    spec = parse_agent(f"mcts,simulations={simulations},exploration={EXPLORATION}", game)
    player, done, seconds = load_player(spec, game), 0, 0.0
    player.new_game(seed)
    for moves in TRIALS[name].positions:
        state = play_moves(game, read_moves(game, moves))
        started = process_time()
        report = player.choose(state, Budget()).search
        seconds += process_time() - started
        assert report is not None
        assert report.counters is not None
        done += report.counters["simulations"]
    return done / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=TRIALS, default=TRIALS)
    parser.add_argument("--simulations", type=int, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    use_peers()
    targets = Targets()
    for name in args.games:
        for simulations in args.simulations or TRIALS[name].simulations:
            rounds = [
                (our_rate(name, simulations, seed), peer_rate(name, simulations, seed))
                for seed in range(args.rounds)
            ]
            ours, theirs = (median(rates) for rates in zip(*rounds, strict=True))
            targets.check(
                f"mcts beside OpenSpiel at {name}, {simulations:,} simulations a search",
                f"{ours:,.0f} a second against {theirs:,.0f}: {ours / theirs:.1f} times",
                f"{TRIALS[name].target} times",
                ours >= TRIALS[name].target * theirs,
            )
    targets.finish()


if __name__ == "__main__":
    main()
