"""Nodes a second of the compiled textbook searches, beside OpenSpiel's Python alpha-beta.

Both sides use the `cells` evaluator. With `order=left` they also walk the same trees, which is
checked first. The sides take turns, timed by CPU, and the medians are compared.
"""

import argparse
from collections.abc import Callable
from statistics import median
from time import process_time
from typing import Any

from bench.common import Targets, use_peers
from plycourt_agents.player import Budget, Player
from plycourt_agents.specs import load_player, parse_agent
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves, read_moves

TARGETS = {
    "alpha-beta+cells": 250,
    "alpha-beta+cells,order=left": 250,
    "minimax-ab+cells": 200,
    "minimax-ab+cells,order=left": 200,
}
POSITIONS = ["", "4453", "3452", "444433", "17265344"]
PEER_DEPTH = 6
OUR_DEPTH = 10

GAME = parse_game("connect4")
LOWER_ROWS = [3, 4, 5, 7, 5, 4, 3], [4, 6, 8, 10, 8, 6, 4], [5, 8, 11, 13, 11, 8, 5]
WEIGHTS = [*LOWER_ROWS, *LOWER_ROWS[::-1]]


class Peer:
    def __init__(self) -> None:
        use_peers()
        import pyspiel
        from open_spiel.python.algorithms import minimax

        self.minimax, self.game = minimax, pyspiel.load_game("connect_four")

    def search(self, moves: str) -> None:
        state = self.game.new_initial_state()
        for move in read_moves(GAME, moves):
            state.apply_action(move)
        assert state.current_player() == 0
        self.minimax.alpha_beta_search(self.game, state, peer_cells, PEER_DEPTH)

    def nodes(self, moves: str) -> int:
        """Counted in a pass of its own, so that counting does not slow the timed passes."""
        recursion, calls = self.minimax._alpha_beta, 0

        def counted(*args: Any, **kwargs: Any) -> Any:
            nonlocal calls
            calls += 1
            return recursion(*args, **kwargs)

        self.minimax._alpha_beta = counted
        try:
            self.search(moves)
        finally:
            self.minimax._alpha_beta = recursion
        return calls


def peer_cells(state: Any) -> float:
    """`cells` for the first player, scaled to lie inside OpenSpiel's wins and losses of 1.

    Replaying the history is the quickest way to it: OpenSpiel's board tensor is slower to read.
    """
    heights, value, sign = [0] * 7, 0, 1
    for col in state.history():
        value += sign * WEIGHTS[heights[col]][col]
        heights[col] += 1
        sign = -sign
    return value / 1000


def our_nodes(player: Player, moves: str, depth: int) -> int:
    report = player.choose(play_moves(GAME, read_moves(GAME, moves)), Budget(depth=depth)).search
    assert report is not None
    assert report.compiled, player.notes
    return report.nodes_visited or 0


def per_second(work: Callable[[], int]) -> float:
    started = process_time()
    return work() / (process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats

    peer = Peer()
    players = {spec: load_player(parse_agent(spec, GAME), GAME) for spec in TARGETS}
    peer_nodes = {moves: peer.nodes(moves) for moves in POSITIONS}
    # Elsewhere the trees differ a little, because OpenSpiel scores all wins alike.
    for spec, player in players.items():
        assert "left" not in spec or our_nodes(player, "", PEER_DEPTH) == peer_nodes[""]

    def run_peer() -> int:
        for moves in POSITIONS:
            peer.search(moves)
        return sum(peer_nodes.values())

    def run_ours(player: Player) -> Callable[[], int]:
        return lambda: sum(our_nodes(player, moves, OUR_DEPTH) for moves in POSITIONS)

    sides = {"OpenSpiel": run_peer} | {spec: run_ours(player) for spec, player in players.items()}
    rounds = [{name: per_second(work) for name, work in sides.items()} for _ in range(repeats)]
    speed = {name: median(speeds[name] for speeds in rounds) for name in sides}

    print(f"OpenSpiel alpha_beta_search with cells: {speed['OpenSpiel'] / 1e6:.3f} M nodes/s")
    targets = Targets()
    for spec, least in TARGETS.items():
        ratio = speed[spec] / speed["OpenSpiel"]
        figure = f"{speed[spec] / 1e6:.1f} M nodes/s, {ratio:.0f} times OpenSpiel"
        targets.check(spec, figure, f"{least} times", ratio >= least)
    targets.finish()


if __name__ == "__main__":
    main()
