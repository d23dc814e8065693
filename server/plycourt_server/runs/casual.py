"""Casual games: those of `play`, `serve` and `study`, which are saved as they happen."""

from collections.abc import Iterator
from pathlib import Path

from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted
from plycourt_protocol.wire.records import GameResult
from plycourt_server.model.config import Plan, RunConfig, RunKind
from plycourt_server.reports.run_report import RunReport
from plycourt_server.tournament.schedule import FixedSchedule, Pairing


class Casual(Plan, frozen=True, tag="casual"):
    """The plan of a file that only collects games, and so cannot be resumed."""

    title = "casual games"
    shows_seed = False

    def headline(self, config: RunConfig, games: int, scheduled: int | None) -> str:
        """Count the saved games, and name their game if they share one."""
        saved = counted(games, "saved game")
        return f"{config.game}: {saved}" if config.game else saved

    def check_resume(self, config: RunConfig, path: Path) -> None:
        """Refuse `resume`. For a standing server's file, say how to host more games."""
        message = f"{path} holds casual games, so there is no schedule to resume"
        if not config.game:
            message += f"; to host more: plycourt serve --out {shell.quote(path)}"
        raise InputError(message)


class CasualSchedule(FixedSchedule):
    """A schedule with no games of its own."""

    def blocks(self) -> Iterator[list[Pairing]]:
        """Yield nothing, since the players choose their own games."""
        return iter(())

    def counts(self, result: GameResult) -> bool:
        """Count only finished games from the start: a guest could set up a won position."""
        return not result.opening and result.reason != "unfinished"


class CasualReport(RunReport):
    """The report on casual games."""

    all_meet_the_same = False

    def own_remarks(self) -> list[str]:
        """Say how many games the standings leave out."""
        if not self.summary.tally.uncounted:
            return []
        games = counted(self.summary.tally.uncounted, "game")
        return [f"The standings leave out {games}, unfinished or from a set-up position."]


KIND = RunKind(Casual, CasualSchedule, CasualReport)
