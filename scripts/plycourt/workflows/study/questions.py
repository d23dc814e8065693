"""Questions about an agent that can only be answered by running it interpreted.

`probe` calls each of these functions in a process of its own. Tracing memory is slow and sees only
Python's objects, so that is done after everything has been timed.
"""

import gc
import tracemalloc
from dataclasses import replace
from time import monotonic

from plycourt.workflows.check.evaluators import check_both_sides
from plycourt_agents.evaluators import load_strategy
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_agents.kinds.textbook import load_interpreted
from plycourt_agents.search.deepening import search_to_depth
from plycourt_client.adapters.strategy_names import OPTIONAL_ROLES
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.games.notation import state_after

# By then a depth-first search has been to its full depth many times.
MAX_NODES = 3000
MAX_SECONDS = 3


class _Enough(Exception):
    """Ends a traced search early. It carries the peak, read before the traceback adds to it."""


def traits(spec: AgentSpec, game: Game) -> tuple[list[str], str | None]:
    """Return a strategy file's own procedures, and the reason if its values are not zero-sum."""
    strategy, own = load_strategy(spec.evaluator, game, spec.settings)
    assert own is not None
    sides = check_both_sides(strategy, own, game)
    one_sided = sides.grade == "warn" and not own.scores_the_searcher
    procedures = [role for role in OPTIONAL_ROLES if role in own.names]
    return procedures, sides.detail if one_sided else None


def peak_allocation(spec: AgentSpec, game: Game, depth: int, moves: list[str]) -> int:
    """Measure with tracemalloc the most bytes that one search has allocated at once."""
    player = load_interpreted(spec, game)
    state = player.root(state_after(game, moves))

    def estimate(game: Game, state: State, searcher: int) -> float:
        if search.visited > MAX_NODES or monotonic() > deadline:
            raise _Enough(tracemalloc.get_traced_memory()[1])
        return player.settings.estimate(game, state, searcher)

    search = replace(player.settings, estimate=estimate)
    search_to_depth(player.algorithm, replace(player.settings), state, 1)  # first calls allocate
    gc.collect()  # empties the free lists, whose objects would be reused unseen
    deadline = monotonic() + MAX_SECONDS
    tracemalloc.start()
    try:
        search_to_depth(player.algorithm, search, state, depth)
        return tracemalloc.get_traced_memory()[1]
    except _Enough as enough:
        return int(enough.args[0])
    finally:
        tracemalloc.stop()
