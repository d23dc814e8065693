"""Monte Carlo tree search as a player."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import perf_counter

from plycourt_agents.mcts.tree import DRAWN, LOST, ROOT, UNPROVEN, WON, Tree
from plycourt_agents.native.words import WORD, mix
from plycourt_agents.search.bookkeeping import NO_NODE_LIMIT, OutOfBudget
from plycourt_agents.search.deepening import Proven
from plycourt_agents.search.player import safe_deadline
from plycourt_client.player import Budget, Choice
from plycourt_protocol.games import DEFAULT_DEPTH, default_depth
from plycourt_protocol.games.interface import State
from plycourt_protocol.games.notation import names_along
from plycourt_protocol.wire.search_report import MAX_REPORTED_PLIES, SearchReport

MAX_SIMULATIONS = 2 * 10**9  # a node counts its visits in 31 bits
MAX_SIMULATIONS_BY_DEPTH = 10**7
SLOW_GAME_SIMULATIONS = 25  # doubled for each ply of a depth limit
BATCH = 100_000  # machine code does not notice Ctrl-C, so it returns this often

_FOR_THE_MOVER: dict[int, Proven] = {LOST: "win", DRAWN: "draw", WON: "loss", UNPROVEN: None}


@dataclass
class MctsPlayer:
    """A `Player` that grows a new tree for each move, with random numbers from the game's seed."""

    grow: Callable[[Tree, State, int], None]
    empty_tree: Tree
    """Each move gets a copy, which reuses its arrays."""
    simulations: int | None = None
    compiled: bool = False
    notes: Sequence[str] = ()
    seed: int = 0

    def new_game(self, seed: int) -> None:
        """Keep the seed, from which each move's random numbers follow."""
        self.seed = seed

    def choose(self, state: State, budget: Budget) -> Choice:
        """Simulate until the budget is spent or the position is proven, and play the best move."""
        started = perf_counter()
        game = self.empty_tree.game
        tree = replace(
            self.empty_tree,
            seed=mix(mix(self.seed & WORD) ^ game.ply(state)),
            node_limit=budget.nodes or NO_NODE_LIMIT,
            deadline=safe_deadline(budget),
        )
        tree.add(0)
        stopped = self._search(tree, state, self._simulations_for(budget))
        line = _best_line(tree)
        path = [int(tree.move[node]) for node in line] or [game.legal_moves(state)[0]]
        report = SearchReport(
            value=round(_mean(tree, line[0]), 3) if line else None,
            path=names_along(game, state, path[:MAX_REPORTED_PLIES]),
            depth=len(line),
            proven=_FOR_THE_MOVER[tree.proof[ROOT]],
            nodes_visited=tree.visited,
            nodes_generated=tree.generated,
            nodes_expanded=tree.expanded,
            seconds=perf_counter() - started,
            compiled=self.compiled,
            stopped=stopped,
            counters={"simulations": int(tree.visits[ROOT]), "tree_nodes": tree.size},
        )
        return Choice(path[0], report)

    def _simulations_for(self, budget: Budget) -> int:
        """Return how many simulations to run. A depth limit stands for a number of them."""
        if self.simulations:
            return self.simulations
        if budget.depth is None and (budget.nodes or budget.seconds is not None):
            return MAX_SIMULATIONS
        depth = budget.depth or default_depth(self.empty_tree.game)
        if self.empty_tree.game.traits.is_slow:
            return SLOW_GAME_SIMULATIONS << min(depth, DEFAULT_DEPTH)
        return min(100 << depth, MAX_SIMULATIONS_BY_DEPTH)

    def _search(self, tree: Tree, state: State, simulations: int) -> str:
        """Grow the tree, and return why it stopped."""
        try:
            for done in range(0, simulations, BATCH):
                self.grow(tree, state, min(done + BATCH, simulations))
                if tree.proof[ROOT] != UNPROVEN:
                    return "solved"
        except OutOfBudget:
            return "nodes" if tree.visited >= tree.node_limit else "time"
        return "simulations"


def _best_line(tree: Tree) -> list[int]:
    """List the best child of the root, that node's best child, and so on."""
    line = [ROOT]
    while tried := [child for child in tree.children(line[-1]) if tree.visits[child]]:
        line.append(_best_child(tree, tried))
    return line[1:]


def _best_child(tree: Tree, children: Sequence[int]) -> int:
    """Choose the most visited child that is not lost, unless a proven one is worth as much."""
    best = max(children, key=lambda child: (tree.proof[child] != LOST, tree.visits[child]))
    proven = [child for child in children if tree.proof[child] in (WON, DRAWN)]
    return max([*proven, best], key=lambda child: _mean(tree, child))


def _mean(tree: Tree, node: int) -> float:
    if tree.proof[node] != UNPROVEN:
        return int(tree.proof[node])
    return int(tree.score[node]) / int(tree.visits[node])
