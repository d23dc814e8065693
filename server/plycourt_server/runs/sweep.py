"""The sweep of `compare`: what each agent scores and uses at each value of one limit.

Every agent enters a round robin once for each value, so that all the ratings are on one scale.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct, field

from plycourt_protocol.common.text import listed
from plycourt_protocol.common.units import format_duration, format_size
from plycourt_server.model.config import Plan, RunConfig, RunKind
from plycourt_server.reports.chart import Panel, Series
from plycourt_server.reports.document import Block, Chart
from plycourt_server.reports.run_report import RunReport
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.table import (
    Column,
    Table,
    duration,
    interval,
    number,
    percent,
    ratio,
    signed,
    size,
    text,
)
from plycourt_server.runs.round_robin import RoundRobinSchedule


class SweepEntry(Struct, frozen=True):
    """One agent under one of several limits."""

    entrant: str
    agent: str
    limit: str
    amount: float


class Sweep(Plan, frozen=True, tag="ladder"):
    """The plan of a sweep: which limit varies, and what each entrant stands for."""

    varied: str
    entries: tuple[SweepEntry, ...] = field(name="rungs")

    title = "ladder"

    @property
    def limit_name(self) -> str:
        """The limit that varies, in words, such as "move time"."""
        return self.varied.replace("-", " ").replace("_", " ").replace("cpu", "CPU").strip()

    def describe_field(self, config: RunConfig) -> str:
        """List the values of the limit, the smallest first."""
        rising = sorted(self.entries, key=lambda entry: entry.amount)
        return f"at {self.limit_name} {listed(dict.fromkeys(entry.limit for entry in rising))}"


class SweepSchedule(RoundRobinSchedule):
    """The schedule of a sweep, which is that of a round robin."""

    plan: Sweep


class SweepRow(NamedTuple):
    """One agent under one value of the limit. JSON has these fields."""

    agent: str
    limit: str
    amount: float
    entrant: str
    games: int
    score: float | None
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    mean_depth: float | None
    seconds_per_move: float | None
    cpu_seconds_per_move: float | None
    peak_memory_bytes: int | None

    @property
    def elo_error(self) -> float | None:
        """Half the width of the rating's 95% interval."""
        return None if self.elo is None or self.elo_low is None else self.elo - self.elo_low


class SweepReport(RunReport):
    """The report on a sweep, which adds a table and a chart of strength against the limit."""

    schedule: SweepSchedule

    def overview_tables(self) -> list[Block]:
        """Return a round robin's tables, and then the table of strength."""
        return [*self.tables(), *self._strength_tables()]

    def results(self) -> list[Block]:
        """Put the chart and the table of strength before a round robin's results."""
        tables = self._strength_tables()
        return [self.chart(), *tables, *super().results()] if tables else super().results()

    def chart(self) -> Chart:
        """Return the chart of strength, CPU time and memory against the limit."""
        return _strength_chart(self._rows(), self.schedule.plan.limit_name)

    def json_fields(self) -> dict[str, Any]:
        """Add `ladder`, with a step for each agent at each value."""
        steps = [step._asdict() for step in self._rows()]
        return {"ladder": {"varied": self.schedule.plan.varied, "steps": steps}}

    def _rows(self) -> list[SweepRow]:
        return _sweep_rows(self.schedule.plan, self.summary)

    def _strength_tables(self) -> list[Table]:
        if not self.summary.tally.games:
            return []
        return [_strength_table(self._rows(), self.schedule.plan.limit_name)]


def _sweep_rows(plan: Sweep, summary: Summary) -> list[SweepRow]:
    """Return a row for each entry: by agent as entered, and then by rising limit."""
    standings = {row.name: row for row in summary.standings}
    agents = list(dict.fromkeys(entry.agent for entry in plan.entries))
    steps = []
    for entry in sorted(plan.entries, key=lambda entry: (agents.index(entry.agent), entry.amount)):
        row = standings[entry.entrant]
        steps.append(
            SweepRow(
                *(entry.agent, entry.limit, entry.amount, entry.entrant),
                games=row.games,
                score=ratio(row.points, row.games),
                elo=row.elo,
                elo_low=row.elo_low,
                elo_high=row.elo_high,
                mean_depth=row.mean_depth,
                seconds_per_move=ratio(row.think_seconds, row.moves),
                cpu_seconds_per_move=ratio(row.cpu_seconds, row.moves),
                peak_memory_bytes=row.peak_memory_bytes,
            )
        )
    return steps


def _strength_table(steps: Sequence[SweepRow], varied: str) -> Table:
    columns = [text("Agent"), Column("Limit"), percent("Score"), signed("Elo")]
    columns += [interval("95%"), number("Mean depth", 1), duration("Time a move")]
    columns += [duration("CPU a move"), size("Peak memory")]
    rows = [
        [
            *(step.agent, step.limit, step.score, step.elo),
            None if step.elo is None else (step.elo_low, step.elo_high),
            *(step.mean_depth, step.seconds_per_move, step.cpu_seconds_per_move),
            step.peak_memory_bytes,
        ]
        for step in steps
    ]
    caption = "Every row played every other, so all the ratings are on one scale."
    return Table(f"Strength against {varied}", columns, rows, caption)


def _strength_chart(steps: Sequence[SweepRow], varied: str) -> Chart:
    amounts = {step.limit: step.amount for step in sorted(steps, key=lambda step: step.amount)}
    found = {(step.agent, step.limit): step for step in steps}

    def values(agent: str, attribute: str) -> list[float | None]:
        return [getattr(found.get((agent, limit)), attribute, None) for limit in amounts]

    def panel(title: str, attribute: str, error: str = "") -> Panel:
        series = [
            Series(agent, values(agent, attribute), values(agent, error) if error else None)
            for agent in dict.fromkeys(step.agent for step in steps)
        ]
        # Each ply, like each doubling of time, multiplies the work.
        positions = [
            amount if varied == "depth" else math.log(amount) for amount in amounts.values()
        ]
        return Panel("lines", title, list(amounts), series, x_label=varied, positions=positions)

    panels = [
        panel("Elo", "elo", "elo_error"),
        panel("CPU time a move", "cpu_seconds_per_move")._replace(show=format_duration),
        panel("Peak memory", "peak_memory_bytes")._replace(show=format_size),
    ]
    caption = f"Strength against {varied}, with 95% intervals, beside the CPU and memory used."
    return Chart("strength", caption, panels)


KIND = RunKind(Sweep, SweepSchedule, SweepReport)
