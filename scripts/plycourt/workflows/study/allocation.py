"""A search's own peak allocation, by tracemalloc.

Tracing is slow and sees only Python's objects, so the search runs interpreted, in a process of
its own, after everything has been timed.
"""

import gc
import os
import subprocess
import sys
import tracemalloc
from contextlib import redirect_stdout
from dataclasses import replace

import trio

from plycourt_agents.kinds.textbook import load_interpreted
from plycourt_agents.search.deepening import search_to_depth
from plycourt_agents.specs import parse_agent, working_folder
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.games.notation import play_moves
from plycourt_server.tournament.openings import Opening

MOST_NODES = 3000  # by then a depth-first search has been to its full depth many times
PATIENCE_SECONDS = 120


class _Enough(Exception):
    """Carries the peak, read before the traceback can add to it."""


async def measure_allocation(game: str, agent: str, depth: int, moves: Opening) -> int | None:
    """Bytes, or None if the search failed or took too long."""
    command = [sys.executable, "-P", "-m", __name__, game, agent, str(depth), *moves]
    with trio.move_on_after(PATIENCE_SECONDS):
        done = await trio.run_process(
            command, capture_stdout=True, stderr=subprocess.DEVNULL, check=False
        )
        return None if done.returncode else int(done.stdout.split()[-1])
    return None


def peak_allocation(game: Game, agent: str, depth: int, state: State) -> int:
    spec = parse_agent(agent, game)
    os.chdir(working_folder(spec))
    player = load_interpreted(spec, game)

    def evaluate(game: Game, state: State) -> float:
        if search.visited > MOST_NODES:
            raise _Enough(tracemalloc.get_traced_memory()[1])
        return player.settings.evaluate(game, state)

    search = replace(player.settings, evaluate=evaluate)
    search_to_depth(player.algorithm, replace(player.settings), state, 1)  # first calls allocate
    gc.collect()  # empties the free lists, whose objects would be reused unseen
    tracemalloc.start()
    try:
        search_to_depth(player.algorithm, search, state, depth)
        return tracemalloc.get_traced_memory()[1]
    except _Enough as enough:
        return int(enough.args[0])
    finally:
        tracemalloc.stop()


def _main(spec: str, agent: str, depth: str, *moves: str) -> None:
    game = parse_game(spec)
    with redirect_stdout(sys.stderr):
        peak = peak_allocation(
            game, agent, int(depth), play_moves(game, map(game.parse_move, moves))
        )
    print(f"\n{peak}")


if __name__ == "__main__":
    _main(*sys.argv[1:])
