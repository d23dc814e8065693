"""The null-window search for small games, which knows only the interface that they all share."""

from plycourt_agents.solver.scores import BEYOND, final_score, plies_left
from plycourt_agents.solver.table import look_up, lower_bound, scramble, store, upper_bound
from plycourt_agents.solver.worker import LIST_WORDS, Worker
from plycourt_protocol.games.interface import Game, State


def bound(worker: Worker, state: State, alpha: int) -> int:
    """Find out whether the player to move scores more than `alpha`. Raises `OutOfBudget`.

    An answer above `alpha` is a lower bound on the score, and any other is an upper bound.
    """
    worker.visit()
    game = worker.game
    if game.is_over(state):
        return final_score(game, state)
    left = plies_left(game, state)
    if left <= alpha:
        return left
    if -left > alpha:
        return -left

    code = scramble(worker.table, key_of(game, state))
    known = look_up(worker.table, code)
    if lower_bound(known) > alpha:
        return lower_bound(known)
    if upper_bound(known) <= alpha:
        return upper_bound(known)

    start = end = left * LIST_WORDS
    for move in game.legal_moves(state):  # those that leave the fewest replies go first
        replies = game.legal_moves(game.unchecked_result(state, move))
        worker.insert(start, end, -len(replies), move)
        end += 2
    nodes_before = worker.nodes
    best = -BEYOND
    for place in range(start, end, 2):
        after = game.unchecked_result(state, worker.lists[place + 1])
        best = max(best, -bound(worker, after, -alpha - 1))
        if best > alpha:
            break
    store(worker.table, code, known, best, alpha, worker.nodes - nodes_before)
    return best


def key_of(game: Game, state: State) -> int:
    """Return a number that identifies the position: the ply, then two bits for each square."""
    key = game.ply(state)
    for row in range(game.rows):
        for col in range(game.cols):
            key = key << 2 | game.cell(state, col, row)
    return key
