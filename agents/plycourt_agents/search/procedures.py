"""Rich & Knight's auxiliary procedures, which all three searches share."""

from collections.abc import Sequence

from plycourt_agents.search.bookkeeping import OutOfBudget, Search
from plycourt_agents.search.scores import INFINITY
from plycourt_protocol.games.interface import Game, State


def move_gen(search: Search, position: State) -> Sequence[int]:
    """MOVE-GEN lists the moves from a position, in the order in which they will be tried."""
    moves = search.list_moves(search.game, position)
    search.expanded += 1
    search.generated += len(moves)
    if search.may_omit:
        search.omitted += len(search.game.legal_moves(position)) - len(moves)
    return moves


def static(search: Search, position: State, depth: int, player: int) -> float:
    """STATIC scores a position for a player: exactly if the game is over, else by the evaluator."""
    if search.game.is_over(position):
        value = search.utility(position, depth)
    else:
        value = search.estimate(search.game, position, search.root_player)
    return value if search.game.to_move(position) == player else -value


def deep_enough(search: Search, position: State, depth: int) -> bool:
    """DEEP-ENOUGH decides whether a line stops here, by Rich & Knight's five factors.

    They are: how much time is left; whether the game is over; how many plies have been explored;
    how promising the line is; and how stable the position is. The last two are off unless `margin`
    or `extend` is set.
    """
    if search.out_of_budget():
        search.stopped_by_time += 1
        raise OutOfBudget
    if search.game.is_over(position):
        search.stopped_by_game_over += 1
        return True
    if depth == 0:
        return False
    if search.is_deep(search.game, position, depth, search.depth_limit):
        if not search.extend or depth >= search.depth_limit + search.extend:
            search.stopped_by_depth += 1
            return True
        if is_stable(search.game, position):
            if depth <= search.depth_limit:
                search.stopped_by_depth += 1
            else:
                search.stopped_by_stability += 1
            return True
    if search.margin < INFINITY and not is_promising(search, position, depth):
        search.stopped_by_promise += 1
        return True
    return False


def is_stable(game: Game, position: State) -> bool:
    """Whether neither player threatens to win with one move."""
    return not (game.can_win_now(position) or game.can_win_now(game.pass_turn(position)))


def is_promising(search: Search, position: State, depth: int) -> bool:
    """Whether the root's player stands less than `margin` worse here than at the root."""
    return static(search, position, depth, search.root_player) > search.root_value - search.margin
