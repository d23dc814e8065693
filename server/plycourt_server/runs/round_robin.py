"""The round robin, in which everyone meets everyone."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path

from plycourt_server.model.config import Plan, RunConfig, RunKind
from plycourt_server.reports.run_report import RunReport
from plycourt_server.tournament.schedule import FixedSchedule, Pairing, in_blocks


class RoundRobin(Plan, frozen=True, tag="round-robin"):
    """The plan of a round robin, which has no settings of its own."""

    title = "round robin"

    def check_add(self, config: RunConfig, path: Path) -> None:
        """Allow `--add`, since a newcomer changes no game between the others."""


class RoundRobinSchedule(FixedSchedule):
    """The schedule in which every two entrants meet."""

    def blocks(self) -> Iterator[list[Pairing]]:
        """Yield the pairings within each group of entrants, and between each two groups."""
        for ours, theirs in combinations_with_replacement(in_blocks(self.config.entrants), 2):
            yield list(combinations(ours, 2) if ours is theirs else product(ours, theirs))


KIND = RunKind(RoundRobin, RoundRobinSchedule, RunReport)
