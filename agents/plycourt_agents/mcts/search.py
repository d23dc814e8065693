"""UCT (Kocsis and Szepesvari), with proofs backed up as in MCTS-Solver (Winands and others)."""

from collections.abc import Sequence
from math import inf, log, sqrt

from plycourt_agents.mcts.tree import DRAWN, LOST, ROOT, UNPROVEN, WON, Tree
from plycourt_agents.native import stands_in_for
from plycourt_protocol.games.interface import NOBODY, State, opposite


def grow(tree: Tree, state: State, simulations: int) -> None:
    """Simulate until the root has had so many visits, or is proven. Raises `OutOfBudget`."""
    while tree.visits[ROOT] < simulations and tree.proof[ROOT] == UNPROVEN:
        simulate(tree, ROOT, state, opposite(tree.game.to_move(state)))


def simulate(tree: Tree, node: int, state: State, player: int) -> int:
    """Select, expand, play out and back up. The result is for `player`, who moved into `node`."""
    tree.visit()
    game = tree.game
    if game.is_over(state):
        tree.proof[node] = outcome(tree, state, player)
    elif tree.child_count[node] == 0 and (tree.visits[node] > 0 or node == ROOT):
        expand(tree, node, state)

    if tree.proof[node] != UNPROVEN:
        result: int = tree.proof[node]
    elif tree.child_count[node] == 0:
        result = outcome(tree, play_out(tree, state), player)
    else:
        child = select(tree, node)
        mover = game.to_move(state)
        sign = -1 if game.alternates or mover != player else 1
        result = sign * simulate(tree, child, game.unchecked_result(state, tree.move[child]), mover)
        if tree.proof[child] != UNPROVEN:
            proof = proof_from_children(tree, node)
            tree.proof[node] = proof if proof == UNPROVEN else sign * proof
    back_up(tree, node, result)
    return result


def select(tree: Tree, node: int) -> int:
    """Choose the first child not yet tried, or else the one with the highest confidence bound."""
    best, highest = ROOT, -inf
    weight = tree.exploration * sqrt(log(tree.visits[node] + 1))
    for child in tree.children(node):
        bound = tree.mean[child] + weight * tree.uncertainty[child]
        if bound > highest:
            best, highest = child, bound
    return best


def back_up(tree: Tree, node: int, result: int) -> None:
    """Add one simulation's result to a node, and update the figures that `select` reads."""
    tree.visits[node] += 1
    tree.score[node] += result
    if tree.proof[node] == UNPROVEN:
        share = 1 / tree.visits[node]
        tree.mean[node], tree.uncertainty[node] = tree.score[node] * share, sqrt(share)
    else:  # a lost move is never selected again, and a won one has proved its parent
        tree.mean[node], tree.uncertainty[node] = -inf if tree.proof[node] == LOST else 0.0, 0.0


def expand(tree: Tree, node: int, state: State) -> None:
    """Give a leaf its children. In a full tree it stays a leaf, and playouts go on from it."""
    game = tree.game
    if tree.size + max(game.cols * game.rows, len(game.legal_moves(state))) <= len(tree.move):
        moves = tree.list_moves(state)
        tree.first_child[node], tree.child_count[node] = tree.size, len(moves)
        for move in moves:
            tree.add(move)


def play_out(tree: Tree, state: State) -> State:
    """Play uniformly random moves to the end of the game, and return that position."""
    while not tree.game.is_over(state):
        moves = tree.list_moves(state)
        state = tree.game.unchecked_result(state, nth(moves, tree.random_below(len(moves))))
        tree.visit()
    return state


def nth(moves: Sequence[int], index: int) -> int:
    """Return `moves[index]`. It is a function so that compiled code can replace it."""
    return moves[index]


@stands_in_for(nth)
def _nth(moves: Sequence[int], index: int) -> int:
    """Index the moves without a jump, which the processor could not predict."""
    found = 0
    for move in moves:
        found = move if index == 0 else found
        index -= 1
    return found


def outcome(tree: Tree, state: State, player: int) -> int:
    """Return WON, DRAWN or LOST for `player`, in a finished game."""
    winner = tree.game.winner(state)
    return DRAWN if winner == NOBODY else WON if winner == player else LOST


def proof_from_children(tree: Tree, node: int) -> int:
    """Return what a node's children prove for the player to move.

    One winning move proves a win. To prove a draw or a loss, every move must be proven.
    """
    proof = LOST
    for child in tree.children(node):
        if tree.proof[child] == WON:
            return WON
        if tree.proof[child] == UNPROVEN:
            proof = UNPROVEN
        elif tree.proof[child] == DRAWN and proof == LOST:
            proof = DRAWN
    return proof
