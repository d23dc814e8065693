"""MINIMAX-A-B, from Rich & Knight's Artificial Intelligence."""

from plycourt_agents.native.paths import MovePath, empty_path, prepend
from plycourt_agents.search.bookkeeping import Search
from plycourt_agents.search.procedures import deep_enough, move_gen, static
from plycourt_agents.search.scores import INFINITY
from plycourt_protocol.games.interface import State, opposite


def minimax_a_b_search(search: Search, position: State) -> tuple[float, MovePath]:
    """Rich & Knight's MINIMAX-A-B is one procedure that serves both players.

    Every value is for the player to move, so it is negated on the way up, and the two thresholds
    are swapped and negated on the way down. Pass-Thresh is the best that the player has found so
    far. Use-Thresh is the most that the opponent will allow: once Pass-Thresh reaches it, the
    remaining moves are cut off. It returns a value and the path that leads to it.
    """
    player = search.game.to_move(position)
    return minimax_a_b(search, position, search.first_depth, player, INFINITY, -INFINITY)


def minimax_a_b(
    search: Search, position: State, depth: int, player: int, use_thresh: float, pass_thresh: float
) -> tuple[float, MovePath]:
    """MINIMAX-A-B returns a position's value for `player`, who is to move, and its best path."""
    search.enter(position, pass_thresh, use_thresh)

    # 1. If the search is deep enough, return the static value and an empty path.
    if deep_enough(search, position, depth):
        return search.leave(static(search, position, depth, player), empty_path())

    # 2. Otherwise generate one more ply.
    successors = move_gen(search, position)

    # 3. If there are no moves, return as in step 1.
    if not successors:
        return search.leave(static(search, position, depth, player), empty_path())

    # 4. Examine each successor, keeping track of the best.
    best_path = empty_path()
    for move in successors:
        succ = search.game.unchecked_result(position, move)
        value, path = minimax_a_b(
            search, succ, depth + 1, opposite(player), -pass_thresh, -use_thresh
        )
        new_value = -value
        if new_value > pass_thresh:
            pass_thresh = new_value
            best_path = prepend(move, path)
        if pass_thresh >= use_thresh:
            break

    # 5. Return the best value and its path.
    return search.leave(pass_thresh, best_path)
