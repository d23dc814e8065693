"""The one parameter that the search carries: its tree, random numbers, limits and counters."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from time import perf_counter

from plycourt_agents.native.arrays import Numbers, zeros
from plycourt_agents.native.words import mix
from plycourt_agents.search.bookkeeping import NO_NODE_LIMIT, OutOfBudget
from plycourt_protocol.games.interface import Game, State

ROOT = 0
NODE_BYTES = 25

WON = 1
DRAWN = 0
LOST = -1
UNPROVEN = 2


@dataclass(slots=True)
class Tree:
    """The nodes of a search, held in arrays so that compiled code can use them.

    A node is an index into each array, and its results are for the player who moved into it. The
    first `size` nodes are in use, with the root first and each node's children side by side.
    """

    game: Game
    exploration: float

    move: Numbers
    visits: Numbers
    score: Numbers
    """Simulations won, less simulations lost."""
    mean: Numbers
    """Score over visits; infinite until the first visit."""
    uncertainty: Numbers
    """1 / sqrt(visits). Like `mean`, it is kept up to date so that selection is quick."""
    proof: Numbers
    """WON, DRAWN, LOST or UNPROVEN."""
    first_child: Numbers
    child_count: Numbers
    size: int = 0

    seed: int = 0
    random_numbers: int = 0

    node_limit: int = NO_NODE_LIMIT
    deadline: float = inf
    check_every: int = 1
    """Positions between two looks at the clock."""
    next_check: int = 0

    visited: int = 0
    expanded: int = 0
    generated: int = 0

    def add(self, move: int) -> None:
        """Add an unvisited leaf for a move. The caller has made sure that there is room."""
        node = self.size
        self.move[node], self.proof[node] = move, UNPROVEN
        self.visits[node] = self.score[node] = self.first_child[node] = self.child_count[node] = 0
        self.mean[node], self.uncertainty[node] = inf, 0.0
        self.size += 1

    def children(self, node: int) -> range:
        """Return a node's children."""
        first = self.first_child[node]
        return range(first, first + self.child_count[node])

    def random_below(self, limit: int) -> int:
        """Return the next random number from 0 to `limit` - 1."""
        self.random_numbers += 1
        return (mix(self.seed ^ self.random_numbers) >> 31) * limit >> 32

    def visit(self) -> None:
        """Count a position, in the tree or in a playout. Raises `OutOfBudget`."""
        if self.visited >= self.next_check:
            if self.visited >= self.node_limit or perf_counter() >= self.deadline:
                raise OutOfBudget
            self.next_check = min(self.visited + self.check_every, self.node_limit)
        self.visited += 1

    def list_moves(self, state: State) -> Sequence[int]:
        """Return the legal moves, counting them as generated."""
        moves = self.game.legal_moves(state)
        self.expanded += 1
        self.generated += len(moves)
        return moves


def new_tree(game: Game, exploration: float, size: int) -> Tree:
    """Make an empty tree that never takes more than `size` bytes."""
    nodes = size // NODE_BYTES
    return Tree(
        game,
        exploration,
        move=zeros(nodes, "int16"),
        visits=zeros(nodes, "int32"),
        score=zeros(nodes, "int32"),
        mean=zeros(nodes, "float32"),
        uncertainty=zeros(nodes, "float32"),
        proof=zeros(nodes, "int8"),
        first_child=zeros(nodes, "int32"),
        child_count=zeros(nodes, "int16"),
    )
