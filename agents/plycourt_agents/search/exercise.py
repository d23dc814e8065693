"""A textbook's game tree, like `[[3, 12, 8], [2, 4, 6], [14, 5, 2]]`, as a game to search."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from plycourt_agents.search.deepening import Algorithm
from plycourt_agents.search.strategy import for_the_mover
from plycourt_agents.search.trace import TracedSearch
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import printable, shorten
from plycourt_protocol.games.interface import Game, O, State, X

MAX_TREE_DEPTH = 20
MAX_TREE_NODES = 2000
MAX_LEAF_VALUE = 10**9

_EXAMPLE = "write it like [[3,12,8],[2,4,6],[14,5,2]]"


class Subtree(NamedTuple):
    """A position in an `ExerciseTree`: a node, with all that is below it."""

    branches: Any
    """A list of subtrees' branches, or a leaf's value for MAX."""
    ply: int


class ExerciseTree:
    """As much of a game as the searches need. MAX is at the root, and moves count from 1."""

    def to_move(self, state: Subtree) -> int:
        """Return X, who is MAX, at even plies, and O at odd ones."""
        return O if state.ply % 2 else X

    def legal_moves(self, state: Subtree) -> Sequence[int]:
        """Return the indexes of the node's branches."""
        return () if self.is_over(state) else range(len(state.branches))

    def unchecked_result(self, state: Subtree, move: int) -> Subtree:
        """Go down one branch."""
        return Subtree(state.branches[move], state.ply + 1)

    def is_over(self, state: Subtree) -> bool:
        """Whether the node is a leaf."""
        return not isinstance(state.branches, list)

    def move_name(self, move: int) -> str:
        """Name a branch by its number, counting from 1."""
        return str(move + 1)


class _ExerciseSearch(TracedSearch):
    def utility(self, position: State, depth: int) -> float:
        return _leaf_value(self.game, position)


def search_exercise(algorithm: Algorithm, text: str) -> TracedSearch:
    """Search the whole tree in `text`. The result holds the counters, and the trace's root."""
    game = cast(Game, ExerciseTree())
    search = _ExerciseSearch(game, for_the_mover(_leaf_value), max_nodes=MAX_TREE_NODES)
    search.depth_limit = MAX_TREE_DEPTH + 1
    algorithm(search, Subtree(_read_tree(text), 0))
    return search


def _leaf_value(game: Game, leaf: Subtree) -> float:
    return cast(float, leaf.branches if game.to_move(leaf) == X else -leaf.branches)


def _read_tree(text: str) -> list[Any]:
    shown = f'the tree "{printable(shorten(text, 60))}"'
    try:
        tree = json.loads(text.translate(str.maketrans("()\N{MINUS SIGN}+", "[]- ")))
    except json.JSONDecodeError as error:
        raise InputError(f"cannot read {shown} at character {error.pos + 1}; {_EXAMPLE}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{shown} is too large") from None
    if not isinstance(tree, list):
        raise InputError(f"{shown} has no branches; {_EXAMPLE}")
    if _checked_size(tree, ()) > MAX_TREE_NODES:
        raise InputError(f"{shown} has more than {MAX_TREE_NODES:,} nodes")
    return tree


def _checked_size(node: object, route: tuple[int, ...]) -> int:
    if len(route) > MAX_TREE_DEPTH:
        raise InputError(f"the tree is more than {MAX_TREE_DEPTH} plies deep")
    if isinstance(node, list) and node:
        return 1 + sum(_checked_size(child, (*route, n)) for n, child in enumerate(node, start=1))
    if isinstance(node, int | float) and not isinstance(node, bool) and abs(node) <= MAX_LEAF_VALUE:
        return 1
    place = f"branch {'.'.join(map(str, route))} of the tree" if route else "the tree"
    raise InputError(
        f"{place} is {shorten(json.dumps(node), 20)}; it must be a list of branches, "
        f"or a number up to {MAX_LEAF_VALUE:,} either way"
    )
