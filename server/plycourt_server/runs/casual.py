"""Casual games: those of `play`, `serve` and `study`, which are saved as they happen."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct, field, structs

from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError, PlycourtError, unknown
from plycourt_protocol.common.text import counted, listed
from plycourt_protocol.common.units import format_duration, format_size
from plycourt_protocol.games.interface import Game
from plycourt_protocol.wire.messages.watching import Evidence, Standings
from plycourt_protocol.wire.records import Fault, GameResult, Standing
from plycourt_server.model.config import Kind, Plan, RunConfig
from plycourt_server.model.entrant import Entrant, GameKey, Student
from plycourt_server.reports.chart import Panel, Series
from plycourt_server.reports.document import Block, Chart, Heading, Paragraph, Verbatim
from plycourt_server.reports.run_report import Graded, RunReport
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.table import Column, Table, duration, interval, number, percent, ratio, signed, size, text
from plycourt_server.reports.tables import forfeits_table, machines_table, meeting_links, resources_table, show_record, standings_table, what_happened
from plycourt_server.stats.sequential import SequentialTest, Verdict, describe_verdict
from plycourt_server.tournament.schedule import FixedSchedule, Pair, Pairing, Schedule, Stage, in_blocks
from plycourt_server.tournament.scoreboard import Scoreboard
from plycourt_server.tournament.standings import line_of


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


KIND = Kind(Casual, CasualSchedule, CasualReport)
