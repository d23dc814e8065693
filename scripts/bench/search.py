"""Nodes a second of the compiled textbook searches, beside the same search in C and in Python.

All use the `cells` evaluator. The C is alpha_beta.c, built for this processor, and the Python is
OpenSpiel's, which is interpreted and tries moves from the left. That they walk our trees is checked
first. The sides take turns, timed by CPU, and the medians are compared.
"""

import argparse
import ctypes
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from bench.common import Targets, use_peers
from plycourt_agents.specs import load_player, parse_agent
from plycourt_client.player import Budget, Player
from plycourt_protocol.games.connect_four import connect_four
from plycourt_protocol.games.notation import play_moves, read_moves
from plycourt_protocol.wire.search_report import SearchReport

TARGETS = {
    "alpha-beta+cells": 250,
    "alpha-beta+cells,order=left": 250,
    "minimax-ab+cells": 200,
    "minimax-ab+cells,order=left": 200,
}
LEAST_OF_C = 0.8
POSITIONS = ["", "4453", "3452", "444433", "17265344"]
PEER_DEPTH = 6
OUR_DEPTH = 10
PASSES = 10  # over the positions, for a compiled search to take long enough to time

GAME = connect_four()
LOWER_ROWS = [3, 4, 5, 7, 5, 4, 3], [4, 6, 8, 10, 8, 6, 4], [5, 8, 11, 13, 11, 8, 5]
WEIGHTS = [*LOWER_ROWS, *LOWER_ROWS[::-1]]


class CSearch(ctypes.Structure):
    _fields_ = (
        ("depth_limit", ctypes.c_int64),
        ("lines_through", ctypes.c_uint64 * 4),
        *((count, ctypes.c_int64) for count in ("visited", "expanded", "generated")),
    )


class CPath(ctypes.Structure):
    _fields_ = (("length", ctypes.c_int), ("moves", ctypes.c_int8 * GAME.max_plies))


class PlainC:
    def __init__(self) -> None:
        with TemporaryDirectory() as folder:
            source, library = Path(__file__).with_name("alpha_beta.c"), f"{folder}/alpha_beta.so"
            flags = ["-O3", "-march=native", "-shared", "-fPIC"]
            subprocess.run(["cc", *flags, source, "-o", library], check=True)
            self._search = ctypes.CDLL(library).alpha_beta_search
        self._search.restype = ctypes.c_int64

    def search(self, moves: str) -> SearchReport:
        state = play_moves(GAME, read_moves(GAME, moves))
        search, path = CSearch(OUR_DEPTH, GAME.lines_through), CPath()
        stones = map(ctypes.c_uint64, (state.mine, state.theirs))
        return SearchReport(
            value=self._search(ctypes.byref(search), *stones, ctypes.byref(path)),
            path=[GAME.move_name(move) for move in path.moves[: path.length]],
            nodes_visited=search.visited,
            nodes_expanded=search.expanded,
            nodes_generated=search.generated,
        )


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


def our_search(player: Player, moves: str, depth: int = OUR_DEPTH) -> SearchReport:
    state = play_moves(GAME, read_moves(GAME, moves))
    report: SearchReport = player.choose(state, Budget(depth=depth)).search
    assert report.compiled, player.notes
    return report


def findings(report: SearchReport) -> tuple[object, ...]:
    counts = report.nodes_visited, report.nodes_expanded, report.nodes_generated
    return report.value, report.path, *counts


def per_second(work: Callable[[], int]) -> float:
    started = process_time()
    return work() / (process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats

    peer, plain_c = Peer(), PlainC()
    players = {spec: load_player(parse_agent(spec, GAME), GAME) for spec in TARGETS}
    peer_nodes = {moves: peer.nodes(moves) for moves in POSITIONS}
    # Elsewhere the trees differ a little, because OpenSpiel scores all wins alike.
    for spec, player in players.items():
        if "left" in spec:
            assert our_search(player, "", PEER_DEPTH).nodes_visited == peer_nodes[""]
    for moves in POSITIONS:
        ours = our_search(players["alpha-beta+cells"], moves)
        assert findings(ours) == findings(plain_c.search(moves)), moves

    def run_peer() -> int:
        for moves in POSITIONS:
            peer.search(moves)
        return sum(peer_nodes.values())

    def runner(search: Callable[[str], SearchReport]) -> Callable[[], int]:
        return lambda: sum(search(moves).nodes_visited or 0 for moves in POSITIONS * PASSES)

    sides = {"OpenSpiel": run_peer, "C": runner(plain_c.search)}
    sides |= {spec: runner(partial(our_search, player)) for spec, player in players.items()}
    rounds = [{name: per_second(work) for name, work in sides.items()} for _ in range(repeats)]
    speed = {name: median(speeds[name] for speeds in rounds) for name in sides}

    print(f"OpenSpiel alpha_beta_search with cells: {speed['OpenSpiel'] / 1e6:.3f} M nodes/s")
    print(f"Plain C: {speed['C'] / 1e6:.1f} M nodes/s")
    targets, of_c = Targets(), speed["alpha-beta+cells"] / speed["C"]
    targets.check("alpha-beta+cells over C", f"{of_c:.2f}", f"{LEAST_OF_C}", of_c >= LEAST_OF_C)
    for spec, least in TARGETS.items():
        ratio = speed[spec] / speed["OpenSpiel"]
        figure = f"{speed[spec] / 1e6:.1f} M nodes/s, {ratio:.0f} times interpreted OpenSpiel"
        targets.check(spec, figure, f"{least} times", ratio >= least)
    targets.finish()


if __name__ == "__main__":
    main()
