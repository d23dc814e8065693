"""The one parameter that the solver's searches carry: what one thread works with."""

from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Any

from plycourt_agents.native.arrays import Numbers
from plycourt_agents.search.bookkeeping import OutOfBudget
from plycourt_agents.solver.scores import BEYOND
from plycourt_agents.solver.table import HALT

LIST_WORDS = 64
ALL_LISTS_WORDS = BEYOND * LIST_WORDS


@dataclass(slots=True)
class Worker:
    """One thread's move lists, limits and node count, with the table that all threads share.

    `Prover` resets the limits and the count before each search.
    """

    game: Any
    table: Numbers
    lists: Numbers
    """A list of moves for each number of plies left. An item is two words: a rank and a detail."""
    check_every: int
    """Positions between two looks at the limits."""
    max_nodes: int = 0
    deadline: float = inf
    in_team: bool = False
    nodes: int = 0
    next_check: int = 0

    def visit(self) -> None:
        """Count a position. Raises `OutOfBudget`."""
        if self.nodes >= self.next_check:
            if self.nodes >= self.max_nodes or self.table[HALT] or perf_counter() >= self.deadline:
                raise OutOfBudget
            self.next_check = min(self.nodes + self.check_every, self.max_nodes)
        self.nodes += 1

    def insert(self, start: int, end: int, rank: int, detail: int) -> None:
        """Add an item to the list from `start` to `end`, keeping the highest rank first."""
        lists = self.lists
        while end > start and lists[end - 2] < rank:
            lists[end], lists[end + 1] = lists[end - 2], lists[end - 1]
            end -= 2
        lists[end], lists[end + 1] = rank, detail
