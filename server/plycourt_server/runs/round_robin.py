"""The round robin, in which everyone meets everyone."""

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


KIND = Kind(RoundRobin, RoundRobinSchedule, RunReport)
