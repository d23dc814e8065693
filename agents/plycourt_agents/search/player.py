"""A textbook search as a player."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

from plycourt_agents.search.bookkeeping import NO_NODE_LIMIT, Search
from plycourt_agents.search.deepening import Algorithm, Answer, search_within_limits, value_of_move
from plycourt_agents.search.scores import INFINITY
from plycourt_client.player import Budget, Choice
from plycourt_protocol.games import default_depth
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.games.notation import names_along
from plycourt_protocol.wire.limits import MAX_DEPTH
from plycourt_protocol.wire.search_report import MAX_REPORTED_PLIES, SearchReport

# Time kept back for the reply's way to the referee.
RESERVED_SECONDS = 0.001
RESERVED_SHARE = 0.05


@dataclass(frozen=True)
class TextbookPlayer:
    """A `Player` that runs one of the textbook algorithms, and remembers nothing between moves."""

    algorithm: Algorithm
    settings: Search
    """The search that each move copies, to have its own limits and counters."""
    compiled: bool = False
    notes: Sequence[str] = ()

    @property
    def game(self) -> Game:
        """The real game, even if the search sees it through `Alternating`."""
        seen: Any = self.settings.game
        return seen.game if self.settings.has_waits else seen  # type: ignore[no-any-return]

    def root(self, state: State) -> State:
        """Return a position in the form that the search takes."""
        seen: Any = self.settings.game
        return seen.root(state) if self.settings.has_waits else state

    def new_game(self, seed: int) -> None:
        """Seed `random`, which a user's evaluator may draw on."""
        random.seed(seed)

    def choose(self, state: State, budget: Budget) -> Choice:
        """Search as deep as the budget allows, and return the best move with a report."""
        search = replace(self.settings)
        search.node_limit = budget.nodes or NO_NODE_LIMIT
        search.deadline = safe_deadline(budget)
        limited = budget.nodes is not None or budget.seconds is not None
        depth = budget.depth or (MAX_DEPTH if limited else default_depth(self.game))
        started = perf_counter()
        answer = search_within_limits(self.algorithm, search, self.root(state), depth)
        return Choice(answer.path[0], self._report(search, state, answer, perf_counter() - started))

    def rate(self, state: State, move: int, depth: int) -> SearchReport:
        """Find one move's exact value at this depth, by a search of its own."""
        search = replace(self.settings)
        started = perf_counter()
        answer = value_of_move(self.algorithm, search, self.root(state), move, depth)
        return self._report(search, state, answer, perf_counter() - started)

    def _report(self, search: Search, state: State, answer: Answer, seconds: float) -> SearchReport:
        path = [move for move in answer.path if move in self.game.all_moves]
        return SearchReport(
            value=answer.value,
            path=names_along(self.game, state, path[:MAX_REPORTED_PLIES]),
            depth=answer.depth,
            proven=answer.proven,
            plies_to_end=len(path) if answer.proven else None,
            nodes_visited=search.visited,
            nodes_generated=search.generated,
            nodes_expanded=search.expanded,
            seconds=seconds,
            compiled=self.compiled,
            stopped=answer.stopped,
            stops={
                "game_over": search.stopped_by_game_over,
                "depth": search.stopped_by_depth,
                "time": search.stopped_by_time,
                "promise": search.stopped_by_promise,
                "stability": search.stopped_by_stability,
            },
        )


def nodes_per_clock_reading(users_evaluator: bool) -> int:
    """Return how many positions a compiled search may visit between looks at the clock.

    It is fewer with a user's evaluator, which may be slow even when it is compiled.
    """
    return 8 if users_evaluator else 256


def safe_deadline(budget: Budget) -> float:
    """Return when, by `perf_counter`, a search must stop for its move to arrive in time."""
    if budget.seconds is None:
        return INFINITY
    reserve = min(RESERVED_SECONDS + RESERVED_SHARE * budget.seconds, budget.seconds / 2)
    return budget.started + budget.seconds - reserve
