"""ALPHA-BETA-SEARCH, from Russell & Norvig's Artificial Intelligence: A Modern Approach, 4th ed.

As in the book's depth-limited version, IS-CUTOFF (`deep_enough`) and EVAL (`static`) stand in for
IS-TERMINAL and UTILITY. Where the book returns a move, this returns the path that begins with it.
RESULT is `unchecked_result`, which takes the move on trust, since `move_gen` lists only legal ones.
"""

from plycourt_agents.native.paths import MovePath, empty_path, prepend
from plycourt_agents.search.bookkeeping import Search
from plycourt_agents.search.procedures import deep_enough, move_gen, static
from plycourt_agents.search.scores import INFINITY
from plycourt_protocol.games.interface import State


def alpha_beta_search(search: Search, state: State) -> tuple[float, MovePath]:
    """Russell & Norvig's ALPHA-BETA-SEARCH is two procedures that call each other.

    Every value is for the player at the root. MAX-VALUE takes the highest value among a position's
    moves and MIN-VALUE the lowest. Alpha is the most that MAX is already sure of, and beta the
    least that MIN is: a position whose value falls outside them will never be reached, so its
    remaining moves are cut off.
    """
    player = search.game.to_move(state)
    return max_value(search, state, search.first_depth, player, -INFINITY, INFINITY)


def max_value(
    search: Search, state: State, depth: int, player: int, alpha: float, beta: float
) -> tuple[float, MovePath]:
    """MAX-VALUE returns the highest value that MAX, who is to move, can reach, with its path."""
    search.enter(state, alpha, beta)
    if deep_enough(search, state, depth):
        return search.leave(static(search, state, depth, player), empty_path())
    v, path = -INFINITY, empty_path()
    for a in move_gen(search, state):
        result = search.game.unchecked_result(state, a)
        v2, path2 = min_value(search, result, depth + 1, player, alpha, beta)
        if v2 > v:
            v, path = v2, prepend(a, path2)
            alpha = max(alpha, v)
        if v >= beta:
            break
    return search.leave(v, path)


def min_value(
    search: Search, state: State, depth: int, player: int, alpha: float, beta: float
) -> tuple[float, MovePath]:
    """MIN-VALUE returns the lowest value that MIN, who is to move, can reach, with its path."""
    search.enter(state, alpha, beta)
    if deep_enough(search, state, depth):
        return search.leave(static(search, state, depth, player), empty_path())
    v, path = INFINITY, empty_path()
    for a in move_gen(search, state):
        result = search.game.unchecked_result(state, a)
        v2, path2 = max_value(search, result, depth + 1, player, alpha, beta)
        if v2 < v:
            v, path = v2, prepend(a, path2)
            beta = min(beta, v)
        if v <= alpha:
            break
    return search.leave(v, path)
