"""Running a search within its limits, and reading what it proved."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from plycourt_agents.native.paths import MovePath
from plycourt_agents.search.bookkeeping import NO_NODE_LIMIT, OutOfBudget, Search
from plycourt_agents.search.scores import INFINITY, plies_to_win_or_loss
from plycourt_protocol.games.interface import State

Algorithm: TypeAlias = Callable[[Search, State], tuple[float, MovePath]]
Proven: TypeAlias = Literal["win", "draw", "loss"] | None

OPPOSITE_OUTCOME: dict[Proven, Proven] = {"win": "loss", "draw": "draw", "loss": "win", None: None}


class Answer(NamedTuple):
    """The result of the deepest search that finished. Values are for the player to move."""

    value: float | None
    """None if the budget ran out before depth 1 was finished."""
    path: MovePath
    depth: int
    proven: Proven
    stopped: Literal["depth", "nodes", "time", "solved"]


def search_to_depth(algorithm: Algorithm, search: Search, state: State, depth: int) -> Answer:
    """Run one search to a fixed depth, adding to the counters. Raises `OutOfBudget`."""
    _set_root(search, state)
    return _answer(algorithm, search, state, depth)


def value_of_move(
    algorithm: Algorithm, search: Search, state: State, move: int, depth: int
) -> Answer:
    """Search one move to `depth` as if it were the only one, so that its value is exact."""
    _set_root(search, state)
    search.first_depth = 1
    reply = _answer(algorithm, search, search.game.unchecked_result(state, move), depth)
    proven = OPPOSITE_OUTCOME[reply.proven]
    return Answer(-(reply.value or 0), (move, *reply.path), depth, proven, reply.stopped)


def search_within_limits(algorithm: Algorithm, search: Search, state: State, depth: int) -> Answer:
    """Search to `depth`; under a time or node limit, a ply deeper at a time until it runs out."""
    if search.deadline == INFINITY and search.node_limit == NO_NODE_LIMIT:
        return search_to_depth(algorithm, search, state, depth)
    answer = Answer(None, (search.list_moves(search.game, state)[0],), 0, None, "depth")
    try:
        while answer.depth < depth and not answer.proven:
            answer = search_to_depth(algorithm, search, state, answer.depth + 1)
    except OutOfBudget:
        return answer._replace(stopped="nodes" if search.visited >= search.node_limit else "time")
    return answer


def _set_root(search: Search, state: State) -> None:
    search.root_player = search.game.to_move(state)
    if search.margin < INFINITY:
        search.root_value = search.estimate(search.game, state, search.root_player)


def _answer(algorithm: Algorithm, search: Search, state: State, depth: int) -> Answer:
    """Run the algorithm, and work out whether its value is proven or only an estimate."""
    search.depth_limit = depth
    estimates, omitted = _estimates(search), search.omitted
    value, path = algorithm(search, state)
    value = int(value) if value == int(value) else value
    if search.omitted > omitted:  # one of those moves may be a better one
        return Answer(value, path, depth, None, "depth")
    if plies_to_win_or_loss(value) is not None:
        return Answer(value, path, depth, "win" if value > 0 else "loss", "solved")
    if _estimates(search) == estimates:
        return Answer(value, path, depth, "draw", "solved")
    return Answer(value, path, depth, None, "depth")


def _estimates(search: Search) -> int:
    """How many lines have ended in an estimate, not in the game's end."""
    return search.stopped_by_depth + search.stopped_by_promise + search.stopped_by_stability
