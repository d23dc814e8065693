"""Strength against time: what each agent of a sweep scores and uses at each value of a limit."""

from math import log
from typing import NamedTuple

from plycourt_protocol.common.units import format_duration, format_size
from plycourt_server.model.config import Sweep
from plycourt_server.reports.chart import Panel, Series
from plycourt_server.reports.document import Chart
from plycourt_server.reports.summary import Summary, varied_limit
from plycourt_server.reports.table import ratio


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
        return None if self.elo is None or self.elo_low is None else self.elo - self.elo_low


def sweep_rows(summary: Summary) -> list[SweepRow]:
    """By agent as entered, then by rising limit. Empty unless the run is a sweep."""
    if not isinstance(plan := summary.config.plan, Sweep):
        return []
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


def strength_chart(summary: Summary) -> Chart:
    assert isinstance(summary.config.plan, Sweep)
    steps, varied = sweep_rows(summary), varied_limit(summary.config.plan)
    amounts = {step.limit: step.amount for step in sorted(steps, key=lambda step: step.amount)}
    found = {(step.agent, step.limit): step for step in steps}

    def values(agent: str, field: str) -> list[float | None]:
        return [getattr(found.get((agent, limit)), field, None) for limit in amounts]

    def panel(title: str, field: str, error: str = "") -> Panel:
        series = [
            Series(agent, values(agent, field), values(agent, error) if error else None)
            for agent in dict.fromkeys(step.agent for step in steps)
        ]
        # Each ply, like each doubling of time, multiplies the work.
        positions = [amount if varied == "depth" else log(amount) for amount in amounts.values()]
        return Panel("lines", title, list(amounts), series, x_label=varied, positions=positions)

    panels = [
        panel("Elo", "elo", "elo_error"),
        panel("CPU time a move", "cpu_seconds_per_move")._replace(show=format_duration),
        panel("Peak memory", "peak_memory_bytes")._replace(show=format_size),
    ]
    caption = f"Strength against {varied}, with 95% intervals, beside the CPU and memory used."
    return Chart("strength", caption, panels)
