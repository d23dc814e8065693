"""Time management: when to begin another iteration, and when to give one up."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

from plycourt_agents.search.player import safe_deadline
from plycourt_client.player import Budget

# In fair shares of the clock. The last moves of a game are solved at once and need none, so the
# earlier ones can average more than one.
SETTLED_SHARES = 0.8
UNSETTLED_SHARES = 2.0
MAX_SHARES = 4.0


class Pace(NamedTuple):
    """Times by `perf_counter`."""

    deadline: float
    begin_by: float = inf
    """No iteration begins after this, if the last one kept the best move."""
    begin_unsettled_by: float = inf


def steady(budget: Budget) -> Pace:
    """Use the move's time to the full."""
    return Pace(safe_deadline(budget))


def managed(budget: Budget, moves: int) -> Pace:
    """On a clock, spend nothing on a forced move, and most on one whose answer keeps changing."""
    share, longest = budget.seconds, budget.longest
    if share is None or longest is None or longest <= share:
        return steady(budget)  # time saved now would be of no use later
    deadline = safe_deadline(replace(budget, seconds=min(longest, MAX_SHARES * share)))
    if moves == 1:
        return Pace(deadline, budget.started, budget.started)
    return Pace(
        deadline, budget.started + SETTLED_SHARES * share, budget.started + UNSETTLED_SHARES * share
    )
