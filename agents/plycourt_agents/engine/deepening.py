"""Iterative deepening, and reading what each iteration proved."""

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import TypeAlias

from plycourt_agents.engine.memory import NO_MOVE, Engine
from plycourt_agents.engine.pace import Pace
from plycourt_agents.native.paths import MovePath
from plycourt_agents.search.bookkeeping import OutOfBudget
from plycourt_agents.search.deepening import Answer, Proven
from plycourt_agents.search.scores import INFINITY, plies_to_win_or_loss
from plycourt_protocol.games.interface import Game, State

Searcher: TypeAlias = Callable[[Engine, State, int, float, float], tuple[float, MovePath]]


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
    engine.depth_limit, estimates = depth, engine.estimates
    value, path = search(engine, state, depth, -INFINITY, INFINITY)
    value, to_the_end = _from_the_root(engine.game, state, value), engine.estimates == estimates
    plies = plies_to_win_or_loss(value)
    if plies is None and not to_the_end:
        return Answer(value, path, depth, None, "depth")
    proven: Proven = "draw" if plies is None else "win" if value > 0 else "loss"
    # The table may know of an end beyond this depth, and then there may be a nearer one.
    is_exact = to_the_end or (plies or 0) <= depth
    path = _with_winning_move(engine.game, state, path)
    return Answer(value, path, depth, proven, "solved" if is_exact else "depth")


def _interrupted(engine: Engine, state: State, last: Answer) -> Answer:
    """The last best move was searched first, so one that has beaten it since is truly better."""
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
    """The value as other agents give it, with a win scored by its distance."""
    if plies_to_win_or_loss(value) is not None:
        value += game.ply(state) if value > 0 else -game.ply(state)
    return int(value) if value == int(value) else value


def _with_winning_move(game: Game, state: State, path: MovePath) -> MovePath:
    """The search ends a line where the mover can win, without asking how."""
    for move in path:
        state = game.unchecked_result(state, move)
    for move in game.legal_moves(state):
        if game.winner(game.unchecked_result(state, move)) == game.to_move(state):
            return (*path, move)
    return path
