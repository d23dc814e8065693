"""The one parameter that every search carries: its game, strategy, limits and counters."""

from dataclasses import dataclass
from time import perf_counter
from typing import Final

from plycourt_agents.native.paths import MovePath
from plycourt_agents.search.scores import INFINITY, WIN
from plycourt_agents.search.strategy import Estimate, IsDeep, ListMoves, at_the_limit, every_move
from plycourt_protocol.games.interface import NOBODY, Game, State

NO_NODE_LIMIT = 1 << 62


class OutOfBudget(Exception):
    """The time or the nodes are used up, so the search in progress is abandoned."""


@dataclass(slots=True)
class Search:
    """The settings and the counters of one search.

    The game, the strategy and the limits are set before it begins. The counters start at 0 and only
    grow, across the iterations of iterative deepening too, so each move is searched with a fresh
    copy.
    """

    game: Game

    # The fields of a `Strategy`.
    estimate: Estimate
    list_moves: ListMoves = every_move
    is_deep: IsDeep = at_the_limit
    may_omit: Final[bool] = False

    has_waits: Final[bool] = False
    """Whether some of the game's moves only stand for waiting, and so add nothing to its ply."""
    first_depth: int = 0
    """Where the search begins: at the root, or at 1 to rate a move from it."""
    depth_limit: int = 1
    node_limit: int = NO_NODE_LIMIT
    deadline: float = INFINITY
    """When to stop, by `perf_counter`."""
    margin: Final[float] = INFINITY
    """A line is given up when it looks this much worse than `root_value`."""
    root_player: int = NOBODY
    root_value: float = 0
    extend: Final[int] = 0
    """Plies that may be added while a win is threatened."""

    visited: int = 0
    """Positions entered, the root included."""
    expanded: int = 0
    """Positions whose moves were listed."""
    generated: int = 0
    """The sum of those lists' lengths."""
    omitted: int = 0
    """The legal moves that were left out of them."""

    # How often each of DEEP-ENOUGH's factors stopped a line.
    stopped_by_game_over: int = 0
    stopped_by_depth: int = 0
    stopped_by_time: int = 0
    stopped_by_promise: int = 0
    stopped_by_stability: int = 0

    check_every: int = 1
    """Positions between two looks at the clock."""
    next_check: int = 0
    """The value of `visited` at which to look next."""

    def enter(self, position: State, lower: float, upper: float) -> None:
        """Count a position as the search reaches it. A trace overrides this to record it."""
        self.visited += 1

    def leave(self, value: float, path: MovePath) -> tuple[float, MovePath]:
        """Pass on what a position returns. A trace overrides this to record it."""
        return value, path

    def utility(self, position: State, depth: int) -> float:
        """Return the exact value of a finished game, `depth` plies on, for the player to move."""
        winner = self.game.winner(position)
        if winner == NOBODY:
            return 0
        if self.has_waits:
            depth = self.game.ply(position)
        return WIN - depth if winner == self.game.to_move(position) else depth - WIN

    def out_of_budget(self) -> bool:
        """Whether the nodes or the time are used up. The clock is read only now and then."""
        if self.visited < self.next_check:
            return False
        self.next_check = min(self.visited + self.check_every, self.node_limit)
        return self.visited >= self.node_limit or perf_counter() >= self.deadline
