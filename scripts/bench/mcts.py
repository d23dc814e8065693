"""Simulations a second of `mcts`, beside OpenSpiel's C++ MCTSBot, on Connect Four.

Both run UCT with the same constant, proofs on, one uniformly random playout a simulation, and a
new tree for each search. They take turns on the same positions, timed by CPU.
"""

import argparse
from statistics import median
from time import process_time

from bench.common import Targets, use_peers
from plycourt_agents.player import Budget
from plycourt_agents.specs import load_player, parse_agent
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves, read_moves

GAME = parse_game("connect4")
POSITIONS = ["", "4453", "3452", "444433", "17265344"]
EXPLORATION = 1.4
TARGET = 10


def peer_rate(simulations: int, seed: int) -> float:
    import pyspiel

    game, done, seconds = pyspiel.load_game("connect_four"), 0, 0.0
    playouts = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(game, playouts, EXPLORATION, simulations, 1000, True, seed, False)
    for moves in POSITIONS:
        state = game.new_initial_state()
        for move in read_moves(GAME, moves):
            state.apply_action(move)
        started = process_time()
        root = bot.mcts_search(state)
        seconds += process_time() - started
        done += root.explore_count
    return done / seconds


def our_rate(simulations: int, seed: int) -> float:
    spec = parse_agent(f"mcts,simulations={simulations},exploration={EXPLORATION}", GAME)
    player, done, seconds = load_player(spec, GAME), 0, 0.0
    player.new_game(seed)
    for moves in POSITIONS:
        state = play_moves(GAME, read_moves(GAME, moves))
        started = process_time()
        report = player.choose(state, Budget()).search
        seconds += process_time() - started
        assert report is not None
        assert report.counters is not None
        done += report.counters["simulations"]
    return done / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    use_peers()
    targets = Targets()
    for simulations in args.simulations:
        rounds = [(our_rate(simulations, n), peer_rate(simulations, n)) for n in range(args.rounds)]
        ours, theirs = (median(rates) for rates in zip(*rounds, strict=True))
        targets.check(
            f"mcts, {simulations:,} simulations a search",
            f"{ours:,.0f} a second against OpenSpiel's {theirs:,.0f}: {ours / theirs:.1f} times",
            f"{TARGET} times",
            ours >= TARGET * theirs,
        )
    targets.finish()


if __name__ == "__main__":
    main()
