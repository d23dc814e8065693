"""The null-window search for Connect Four.

It never tries a move that loses at once, and tries first the moves that leave the most threats. It
also cuts off by the follow-up rule (`threats.follow_up_bound`), which combines the rules known as
claimeven, baseinverse and the odd threat.

With `left` empty squares, winning with the next stone scores `left`, and with the one after it
`left - 2`. Each function returns a bound on the score, as `any_game.bound` does.
"""

from typing import NamedTuple

from plycourt_agents.native.words import prefetch
from plycourt_agents.solver.scores import BEYOND, plies_left
from plycourt_agents.solver.table import (
    bucket_of,
    busy_mark,
    look_up,
    lower_bound,
    scramble,
    store,
    upper_bound,
)
from plycourt_agents.solver.threats import (
    below,
    follow_up_bound,
    playable,
    safe_moves,
    threats_of,
    upper_squares,
)
from plycourt_agents.solver.worker import LIST_WORDS, Worker
from plycourt_protocol.games.connect_four import ConnectFour, ConnectFourState

# With fewer squares left than these, the subtrees are too small to repay the trouble.
LOOK_UP_MOVES_FROM = 22
SHARE_FROM = 25


class Node(NamedTuple):
    """A position with both players' threats, which are carried along to be worked out once."""

    mine: int
    filled: int
    my_threats: int
    their_threats: int
    left: int

    def after(self, move: int, threats: int) -> "Node":
        """Return the position after a move that leaves its player with `threats`."""
        theirs, their_threats = self.mine ^ self.filled, self.their_threats & ~move
        return Node(theirs, self.filled | move, their_threats, threats, self.left - 1)

    def key(self) -> int:
        """Return a number that identifies the position.

        In each column it is the mover's stones plus 2^height - 1, a sum that no other column gives.
        """
        return self.mine + self.filled


def bound(worker: Worker, state: ConnectFourState, alpha: int) -> int:
    """Find out whether the player to move scores more than `alpha`. Raises `OutOfBudget`."""
    game = worker.game
    filled = state.mine | state.theirs
    threats = threats_of(game, state.mine, filled)
    left = plies_left(game, state)
    if threats & playable(game, filled):
        worker.visit()
        return left
    node = Node(state.mine, filled, threats, threats_of(game, state.theirs, filled), left)
    return search(worker, node, alpha)


def search(worker: Worker, node: Node, alpha: int) -> int:
    """Bound the score of a position in which the player to move cannot win at once.

    Only safe moves are tried, so the same is true of every position below it.
    """
    worker.visit()
    left = node.left
    moves = safe_moves(worker.game, node.filled, node.their_threats)
    if not moves:
        return 1 - left
    if left <= 2:
        return 0
    if 3 - left > alpha:
        return 3 - left
    # Under two stacked threats, a move forces the block that makes the second one playable.
    if left - 2 <= alpha or moves & node.my_threats >> 1 & node.my_threats >> 2:
        return left - 2
    if not moves & moves - 1:  # a forced move is not worth an entry in the table
        threats = threats_of(worker.game, node.mine | moves, node.filled | moves)
        return -search(worker, node.after(moves, threats), -alpha - 1)

    code = scramble(worker.table, node.key())
    known = look_up(worker.table, code)
    if lower_bound(known) > alpha:
        return lower_bound(known)
    if upper_bound(known) <= alpha:
        return upper_bound(known)

    score = list_moves(worker, node, moves, alpha)
    if score > alpha:
        return score
    if max(left - 4, 0) <= alpha:  # only a win in three plies would do, and listing found none
        return max(left - 4, 0)
    nodes_before = worker.nodes
    score = try_moves(worker, node, moves.bit_count(), alpha)
    store(worker.table, code, known, score, alpha, worker.nodes - nodes_before)
    return score


def try_moves(worker: Worker, node: Node, count: int, alpha: int) -> int:
    """Search the listed moves until one beats `alpha`.

    In a team, a move that another thread is searching goes to the back of the list, unless it is
    the first: that one usually decides, so everybody helps with it.
    """
    start = place = node.left * LIST_WORDS
    listed = end = start + 2 * count
    sharing = worker.in_team and node.left >= SHARE_FROM
    best = -BEYOND
    while place < end and best <= alpha:
        rank, threats = worker.lists[place], worker.lists[place + 1]
        after = node.after(1 << (rank & 63), threats)
        mark = busy_mark(scramble(worker.table, after.key())) if sharing else 0
        if sharing and start < place < listed and worker.table[mark] == after.key():
            worker.insert(end, end, rank, threats)
            end += 2
        else:
            if sharing:
                worker.table[mark] = after.key()
            best = max(best, -search(worker, after, -alpha - 1))
            if sharing:
                worker.table[mark] = 0
        place += 2
    return best


def list_moves(worker: Worker, node: Node, moves: int, alpha: int) -> int:
    """List the moves, best first, each with the threats that it leaves the mover.

    Returns a score above `alpha` instead, as soon as some move shows one without a search.
    """
    game, table = worker.game, worker.table
    start = end = node.left * LIST_WORDS
    while moves:
        move = moves & -moves
        moves ^= move
        threats = threats_of(game, node.mine | move, node.filled | move)
        after = node.after(move, threats)
        prefetch(table, bucket_of(table, scramble(table, after.key())))
        replies = safe_moves(game, after.filled, threats)
        if not replies:
            return node.left - 2
        if alpha <= 1:
            least = -follow_up_bound(game, after.mine, after.filled, threats, after.left)
            if least > alpha:
                return least
        worker.insert(start, end, rank_move(game, node, move, threats, replies), threats)
        end += 2
    if node.left >= LOOK_UP_MOVES_FROM:
        for place in range(start, end, 2):
            after = node.after(1 << (worker.lists[place] & 63), 0)
            least = -upper_bound(look_up(table, scramble(table, after.key())))
            if least > alpha:
                return least
    return -BEYOND


def rank_move(game: ConnectFour, node: Node, move: int, threats: int, replies: int) -> int:
    """Return how promising a move is, shifted above six bits that hold its square."""
    # If the board fills up in pairs, the player who moves last gets the upper squares.
    my_rows = upper_squares(game) if node.left & 1 else ~upper_squares(game)
    reachable = threats & below(game, (node.their_threats & ~my_rows) << 1)
    square = move.bit_length() - 1
    promise = (
        32 * reachable.bit_count()
        + 16 * (replies & replies - 1 == 0)
        - 2 * abs(2 * (square // game.stride) + 1 - game.cols)
        + 2 * (move & my_rows != 0)
        - 100 * (move << 1 & node.my_threats != 0)  # the threat above would be blocked for nothing
    )
    return promise << 6 | square
