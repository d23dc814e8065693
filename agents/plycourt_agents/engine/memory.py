"""The one parameter that the engine's search carries: its switches, and all that it remembers."""

from collections.abc import Callable
from dataclasses import dataclass

from plycourt_agents.native.arrays import Numbers
from plycourt_agents.search.bookkeeping import OutOfBudget, Search
from plycourt_protocol.games.interface import Game, State

MOVE_BITS = 12
NO_MOVE = (1 << MOVE_BITS) - 1


@dataclass(slots=True, kw_only=True)
class Engine(Search):
    """A `Search` with the engine's switches and memory.

    Each move is searched with a fresh copy, so the counters and the root's best move start again.
    The copies share the arrays, which therefore last until `EnginePlayer.new_game` clears them.
    """

    # The switches are not built in, so that one compilation serves every combination.
    use_table: bool
    use_pvs: bool
    use_killers: bool
    use_history: bool
    use_wins: bool

    hash_of: Callable[[Game, State], int]

    entries: Numbers
    """The transposition table, as ints."""
    values: Numbers
    """The same memory as floats, so that a value shares a cache line with its entry."""
    killers: Numbers
    """For each ply, the last move that caused a cut-off at the horizon."""
    history: Numbers
    """For each player and square, how well moves to it have done."""
    ranks: Numbers
    """For each depth, the moves being searched."""

    best_move: int = NO_MOVE
    """The root's best so far, which the next iteration tries first."""
    best_value: float = 0.0
    estimates: int = 0
    """How often a value has rested on the evaluator, not on the game's end."""
    table_hits: int = 0
    re_searches: int = 0

    def visit(self) -> None:
        """Count a position, or raise `OutOfBudget` if the time or the nodes are used up."""
        if self.out_of_budget():
            raise OutOfBudget
        self.visited += 1

    def note_best(self, depth: int, move: int, value: float) -> None:
        """Keep the root's best move where it survives `OutOfBudget`."""
        if depth == self.depth_limit:
            self.best_move, self.best_value = move, value

    def static(self, state: State) -> float:
        """Score a position at the end of a line, for the player to move.

        A win counts its plies from the game's start, so that its value in the table suits any root.
        """
        if self.game.is_over(state):
            return float(self.utility(state, self.game.ply(state)))
        self.estimates += 1
        return float(self.estimate(self.game, state, self.root_player))
