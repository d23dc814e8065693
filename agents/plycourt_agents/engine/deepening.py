"""Iterative deepening: when to begin another iteration, and what each one proved."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple, TypeAlias

from plycourt_agents.engine.memory import NO_MOVE, Engine
from plycourt_agents.native.paths import MovePath
from plycourt_agents.search.bookkeeping import OutOfBudget
from plycourt_agents.search.deepening import Answer, Proven
from plycourt_agents.search.player import safe_deadline
from plycourt_agents.search.scores import INFINITY, plies_to_win_or_loss
from plycourt_client.player import Budget
from plycourt_protocol.games.interface import Game, State

Searcher: TypeAlias = Callable[[Engine, State, int, float, float], tuple[float, MovePath]]

# In fair shares of the clock. The last moves of a game are solved at once and need none, so the
# earlier ones can average more than one.
SETTLED_SHARES = 0.8
UNSETTLED_SHARES = 2.0
MAX_SHARES = 4.0


class Pace(NamedTuple):
    """When a search must stop, and when it should begin no more iterations, by `perf_counter`."""

    deadline: float
    begin_by: float = INFINITY
    """No iteration begins after this, if the last one kept the best move."""
    begin_unsettled_by: float = INFINITY
    """No iteration begins after this, if the last one changed the best move."""


def steady(budget: Budget) -> Pace:
    """Return the pace that uses the move's time to the full."""
    return Pace(safe_deadline(budget))


def managed(budget: Budget, moves: int) -> Pace:
    """Return a pace that saves time on a clock.

    It spends nothing on a forced move, and most on a move whose answer keeps changing.
    """
    share, longest = budget.seconds, budget.longest
    if share is None or longest is None or longest <= share:
        return steady(budget)  # time saved now would be of no use later
    deadline = safe_deadline(replace(budget, seconds=min(longest, MAX_SHARES * share)))
    if moves == 1:
        return Pace(deadline, budget.started, budget.started)
    return Pace(
        deadline, budget.started + SETTLED_SHARES * share, budget.started + UNSETTLED_SHARES * share
    )


def deepen(
    search: Searcher, engine: Engine, state: State, depths: Iterable[int], pace: Pace
) -> Answer:
    """Search to each depth in turn, until the position is solved or the budget is spent."""
    answer = Answer(None, (engine.game.legal_moves(state)[0],), 0, None, "depth")
    begin_by = INFINITY
    for depth in depths:
        if perf_counter() >= begin_by:
            return answer._replace(stopped="time")
        try:
            last, answer = answer, _iterate(search, engine, state, depth)
        except OutOfBudget:
            return _interrupted(engine, state, answer)
        if answer.stopped == "solved":
            break
        begin_by = pace.begin_by if answer.path[0] == last.path[0] else pace.begin_unsettled_by
    return answer


def _iterate(search: Searcher, engine: Engine, state: State, depth: int) -> Answer:
    """Search to one depth, and work out whether the value is proven."""
    engine.depth_limit = depth
    estimates = engine.estimates
    value, path = search(engine, state, depth, -INFINITY, INFINITY)
    value = _from_the_root(engine.game, state, value)
    to_the_end = engine.estimates == estimates
    plies = plies_to_win_or_loss(value)
    if plies is None and not to_the_end:
        return Answer(value, path, depth, None, "depth")
    proven: Proven = "draw" if plies is None else "win" if value > 0 else "loss"
    # The table may know of an end beyond this depth, and then there may be a nearer one.
    is_exact = to_the_end or (plies or 0) <= depth
    path = _with_winning_move(engine.game, state, path)
    return Answer(value, path, depth, proven, "solved" if is_exact else "depth")


def _interrupted(engine: Engine, state: State, last: Answer) -> Answer:
    """Return the last finished answer, improved by what the unfinished iteration found.

    That iteration searched the last best move first, so any move that has beaten it is better.
    """
    last = last._replace(stopped="nodes" if engine.visited >= engine.node_limit else "time")
    if engine.best_move in (NO_MOVE, last.path[0]):
        return last
    value, path = _from_the_root(engine.game, state, engine.best_value), (engine.best_move,)
    if plies_to_win_or_loss(value) is None:
        return last._replace(value=value, path=path, proven=None)
    if value > 0:
        return last._replace(value=value, path=path, proven="win")
    return last._replace(path=path)  # it loses too, but a move not yet searched may not


def _from_the_root(game: Game, state: State, value: float) -> float:
    """Convert a value to the other agents' scale, which counts a win's plies from the root."""
    if plies_to_win_or_loss(value) is not None:
        value += game.ply(state) if value > 0 else -game.ply(state)
    return int(value) if value == int(value) else value


def _with_winning_move(game: Game, state: State, path: MovePath) -> MovePath:
    """Add the last move to a path, since the search stops once the mover can win at once."""
    for move in path:
        state = game.unchecked_result(state, move)
    for move in game.legal_moves(state):
        if game.winner(game.unchecked_result(state, move)) == game.to_move(state):
            return (*path, move)
    return path
