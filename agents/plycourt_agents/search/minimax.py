"""Plain minimax: the baseline that shows what pruning saves."""

from plycourt_agents.native.paths import MovePath, empty_path, prepend
from plycourt_agents.search.bookkeeping import Search
from plycourt_agents.search.procedures import deep_enough, move_gen, static
from plycourt_agents.search.scores import INFINITY
from plycourt_protocol.games.interface import State


def minimax_search(search: Search, state: State) -> tuple[float, MovePath]:
    """Plain minimax tries every move of every position, down to the depth limit.

    Every value is for the player at the root, who takes the highest value among a position's
    moves, while the opponent takes the lowest. Nothing is cut off.
    """
    return minimax_value(search, state, search.first_depth, search.game.to_move(state))


def minimax_value(search: Search, state: State, depth: int, player: int) -> tuple[float, MovePath]:
    """Return a position's value for `player`, and the path that leads to it."""
    search.enter(state, -INFINITY, INFINITY)
    if deep_enough(search, state, depth):
        return search.leave(static(search, state, depth, player), empty_path())
    maximising = search.game.to_move(state) == player
    best = -INFINITY if maximising else INFINITY
    best_path = empty_path()
    for move in move_gen(search, state):
        result = search.game.unchecked_result(state, move)
        value, path = minimax_value(search, result, depth + 1, player)
        is_better = value > best if maximising else value < best
        if is_better:
            best, best_path = value, prepend(move, path)
    return search.leave(best, best_path)
