"""The tables of a run."""

from collections.abc import Sequence

from plycourt_protocol.records import Standing
from plycourt_protocol.text import shorten
from plycourt_protocol.units import format_duration, format_size
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.table import Column, Table, number, text


def run_tables(summary: Summary) -> list[Table]:
    tables = [
        standings_table(summary.standings),
        crosstable(summary),
        search_table(summary.standings),
        resources_table(summary.standings),
        endings_table(summary),
        forfeits_table(summary),
    ]
    return [table for table in tables if table.rows]


def standings_table(standings: Sequence[Standing]) -> Table:
    columns = [number("#"), text("Agent"), *map(number, ("Games", "Wins", "Draws", "Losses"))]
    columns += [Column("Score", "{:.1%}".format), Column("Elo", _signed), Column("95%", _interval)]
    grouped = len({row.elo_group for row in standings} - {None}) > 1
    rows = [
        [
            *(place, row.name, row.games, row.wins, row.draws, row.losses),
            _ratio(row.points, row.games),
            row.elo,
            None if row.elo is None else (row.elo_low, row.elo_high),
            *[row.elo_group] * grouped,
        ]
        for place, row in enumerate(standings, start=1)
    ]
    return Table("Standings", columns + [number("Group")] * grouped, rows)


def crosstable(summary: Summary) -> Table:
    names = [row.name for row in summary.standings]
    places = range(1, len(names) + 1)
    columns = [Column(str(place), "{0[0]}-{0[1]}-{0[2]}".format) for place in places]
    rows = [
        [place, name, *(summary.tally.meeting(name, opponent) for opponent in names)]
        for place, name in zip(places, names, strict=True)
    ]
    caption = "The row's wins, draws and losses against the column."
    return Table("Crosstable", [number("#"), text("Agent"), *columns], rows, caption)


def search_table(standings: Sequence[Standing]) -> Table:
    columns = [text("Agent"), number("Path length", 1), number("Mean depth", 1)]
    columns += map(number, ("Nodes generated", "Nodes expanded", "Visited a second"))
    rows = [
        [
            row.name + " (interpreted)" * (row.compiled is False),
            *(row.mean_path_length, row.mean_depth, row.nodes_generated, row.nodes_expanded),
            _ratio(row.nodes_visited, row.think_seconds),
        ]
        for row in standings
    ]
    caption = "Path length is the mean plies of its games. Depth and nodes are self-reported."
    return Table("Search", columns, rows, caption)


def resources_table(standings: Sequence[Standing]) -> Table:
    times = ("Think time", "Time a move", "CPU time", "CPU off turn")
    columns = [text("Agent"), *(Column(heading, format_duration) for heading in times)]
    columns += [Column("Peak memory", format_size), Column("Memory growth", format_size)]
    rows = [
        [
            *(row.name, row.think_seconds, _ratio(row.think_seconds, row.moves)),
            *(row.cpu_seconds, row.cpu_off_turn_seconds),
            *(row.peak_memory_bytes, row.memory_growth_bytes),
        ]
        for row in standings
    ]
    caption = "Measured by the referee. Growth is the peak less the memory held once loaded."
    return Table("Time and memory", columns, rows, caption)


def endings_table(summary: Summary) -> Table:
    return Table(
        "How games ended", [text("Reason"), number("Games")], summary.tally.reasons.most_common()
    )


def forfeits_table(summary: Summary) -> Table:
    rows = []
    for (name, reason), games in sorted(summary.tally.forfeits.items()):
        example = summary.tally.first_forfeits[name, reason]
        fault = next(fault for fault in example.faults if example.name(fault.side) == name)
        said = fault.last_words if reason in ("crash", "failed_to_start") else ""
        what = f"{fault.detail}: {said}" if said else fault.detail
        rows.append([name, reason, games, example.id, shorten(what, 300)])
    columns = [
        text("Agent"),
        text("Reason"),
        number("Games"),
        Column("First"),
        text("What happened"),
    ]
    return Table("Forfeits", columns, rows, "First is the id of the earliest such game.")


def _ratio(amount: float | None, per: float) -> float | None:
    return None if amount is None or not per else amount / per


def _signed(elo: float) -> str:
    return f"{round(elo):+d}" if round(elo) else "0"


def _interval(bounds: tuple[float, float]) -> str:
    return f"±{(bounds[1] - bounds[0]) / 2:.0f}"
