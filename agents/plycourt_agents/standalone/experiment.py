"""The experiment: every algorithm plays one game with every evaluator, and is measured."""

import random
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from time import perf_counter
from typing import Any, NamedTuple

from plycourt_agents.search.bookkeeping import Search
from plycourt_agents.search.deepening import Algorithm, search_to_depth
from plycourt_protocol.games.drawing import draw
from plycourt_protocol.games.interface import NOBODY, Game, O, State, X
from plycourt_protocol.games.notation import format_moves

PLIES_BETWEEN_BOARDS = 10

TABLE_KEY = """\
Path length: the plies of the game. The other figures are for X's searches alone.
Generated: the positions listed by MOVE-GEN. Expanded: the positions whose moves were listed.
Memory: the most that one search had allocated at once, measured in a second pass.
With equal move order, depth and evaluator, MINIMAX-A-B and ALPHA-BETA-SEARCH make the same
cut-offs, so their moves and node counts are equal."""


class Contestant(NamedTuple):
    """An algorithm with an evaluator and a depth, as a player."""

    name: str
    algorithm: Algorithm
    settings: Search
    """The game, the strategy and the options. Each game is searched with a copy."""
    depth: int

    def choose(self, search: Search, state: State) -> int:
        """Return the best move, adding to the counters of `search`."""
        return search_to_depth(self.algorithm, search, state, self.depth).path[0]

    def new_game(self) -> Callable[[State], int]:
        """Return a function that chooses this player's moves in one game."""
        return partial(self.choose, replace(self.settings))


class RandomOpponent(NamedTuple):
    """A player that moves at random, with the same random numbers in every game."""

    name: str
    game: Game
    seed: int

    def new_game(self) -> Callable[[State], int]:
        """Return a function that chooses this player's moves in one game."""
        chance = random.Random(self.seed)
        return lambda state: chance.choice(self.game.legal_moves(state))


def run_experiment(
    game: Game,
    algorithms: Mapping[str, Algorithm],
    evaluators: Mapping[str, Search],
    reference: Any,
    depth: int,
    seed: int,
) -> None:
    """Play each algorithm with each evaluator, and print a table of the measurements.

    Each plays X against the same opponent, so that the rows can be compared.
    """
    print(f"The initial state:\n{draw(game, game.initial())}")
    rows = []
    for evaluator, algorithm in product(evaluators, algorithms):
        name = f"{algorithm}+{evaluator}"
        settings = evaluators[evaluator]
        random.seed(seed)  # for an evaluator that draws random numbers
        contestant = Contestant(name, algorithms[algorithm], settings, depth)
        rows.append(play_and_measure(game, contestant, reference))
    print(f"\nEach as X, searching to depth {depth}, against {reference.name}:\n")
    headings = ["Run", "Path length", "Generated", "Expanded", "Time", "Memory", "Result"]
    print_table([headings, *rows])
    print(f"\n{TABLE_KEY}")


def play_and_measure(game: Game, contestant: Contestant, reference: Any) -> list[str]:
    """Play one game, showing it as it goes. Returns its row of the table."""
    print(f"\n{contestant.name} (X) against {reference.name} (O)")
    search = replace(contestant.settings)
    reply = reference.new_game()
    state = game.initial()
    path = []
    searched = []
    seconds = 0.0
    while not game.is_over(state):
        if game.to_move(state) == X:
            started = perf_counter()
            move = contestant.choose(search, state)
            seconds += perf_counter() - started
            searched.append(state)
        else:
            move = reply(state)
        last = game.square(state, move)
        state = game.result(state, move)
        path.append(game.move_name(move))
        if game.is_over(state) or len(path) % PLIES_BETWEEN_BOARDS == 0:
            heading = "The final state" if game.is_over(state) else f"After {len(path)} plies"
            print(f"{heading}:\n{draw(game, state, last=last)}", flush=True)
    print(f"Path: {format_moves(game, path)}")
    memory = max(peak_memory(contestant, position) for position in searched)
    counts = [f"{count:,}" for count in (len(path), search.generated, search.expanded)]
    result = {X: "won", O: "lost", NOBODY: "drawn"}[game.winner(state)]
    return [contestant.name, *counts, f"{seconds:.3f} s", f"{memory:,} B", result]


def peak_memory(contestant: Contestant, state: State) -> int:
    """Measure the most bytes that one search holds. This is slow, so it is not timed."""
    tracemalloc.start()
    contestant.choose(replace(contestant.settings), state)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print rows in columns: the first aligned to the left, and the rest to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        print(name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), sep="  ")
