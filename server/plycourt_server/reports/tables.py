"""The tables of a run."""

from collections.abc import Sequence
from typing import Any

from plycourt_protocol.common.text import name_order, shorten
from plycourt_protocol.wire.records import SIDES, Fault, Standing
from plycourt_server.model.config import Sweep
from plycourt_server.reports.summary import Summary, varied_limit
from plycourt_server.reports.sweep import sweep_rows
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

LARGEST_CROSSTABLE = 100  # agents
TIE_BREAKS = (
    "Ranked by score; ties by Sonneborn-Berger (each point weighed by the opponent's score), "
    "then wins, then name."
)


def run_tables(summary: Summary) -> list[Table]:
    if not summary.tally.games:
        return []
    rows = [row for _, row in summary.ranking]
    tables = [
        standings_table(rows, summary.staff)._replace(caption=TIE_BREAKS),
        gauntlet_table(summary) if summary.staff else crosstable(summary),
        rounds_table(summary),
        search_table(rows),
        resources_table(rows),
        endings_table(summary),
        forfeits_table(summary),
        *summary.grade_tables,
    ]
    return [table for table in tables if table.rows]


def standings_table(standings: Sequence[Standing], staff: Sequence[str] = ()) -> Table:
    columns = [number("#"), text("Agent"), *map(number, ("Games", "Wins", "Draws", "Losses"))]
    forfeited = any(row.forfeits for row in standings)
    columns += [number("Forfeits")] * forfeited
    columns += [percent("Score"), signed("Elo"), interval("95%")]
    grouped = len({row.elo_group for row in standings} - {None}) > 1
    rows = [
        [
            *((None, f"{row.name} (staff)") if row.name in staff else (place, row.name)),
            *(row.games, row.wins, row.draws, row.losses),
            *[row.forfeits] * forfeited,
            ratio(row.points, row.games),
            row.elo,
            None if row.elo is None else (row.elo_low, row.elo_high),
            *[row.elo_group] * grouped,
        ]
        for place, row in enumerate(standings, start=1)
    ]
    return Table("Standings", columns + [number("Group")] * grouped, rows)


def crosstable(summary: Summary) -> Table:
    names = [row.name for row in summary.standings[:LARGEST_CROSSTABLE]]
    places = range(1, len(names) + 1)
    columns = [Column(str(place), _record) for place in places]
    rows = [
        [place, name, *(summary.tally.meeting(name, opponent) for opponent in names)]
        for place, name in zip(places, names, strict=True)
    ]
    title = "Crosstable" + f" of the first {len(names)}" * (len(names) < len(summary.standings))
    caption = "The row's wins, draws and losses against the column."
    return Table(
        title, [number("#"), text("Agent"), *columns], rows, caption, _meetings(rows, names)
    )


def gauntlet_table(summary: Summary) -> Table:
    columns = [number("#"), text("Agent"), *(Column(name, _record) for name in summary.staff)]
    rows = [
        [place, row.name, *(summary.tally.meeting(row.name, name) for name in summary.staff)]
        for place, row in summary.ranking
        if place is not None
    ]
    caption = "The row's wins, draws and losses."
    return Table("Against the staff", columns, rows, caption, _meetings(rows, summary.staff))


def rounds_table(summary: Summary) -> Table:
    """A Swiss's, and otherwise empty."""
    places = {row.name: place for place, row in enumerate(summary.standings, start=1)}
    met: dict[str, list[str | None]] = {name: [] for name in places if summary.rounds}
    links: dict[tuple[int, int], tuple[str, str]] = {}
    for column, (pairs, bye) in enumerate(summary.rounds, start=2):
        for a, b in (way for pair in pairs for way in (pair, pair[::-1])):
            record = summary.tally.meeting(a, b)
            met[a].append(f"#{places[b]}: {_record(record) if record else 'to play'}")
            links |= {(places[a] - 1, column): (a, b)} if record else {}
        if bye is not None:
            met[bye].append("bye")
    columns = [Column(f"Round {place + 1}") for place in range(len(summary.rounds))]
    rows = [[places[name], name, *cells] for name, cells in met.items()]
    caption = "The opponent, and the row's wins, draws and losses. A bye neither helps nor harms."
    return Table("Rounds", [number("#"), text("Agent"), *columns], rows, caption, links)


def colours_table(summary: Summary, names: Sequence[str]) -> Table:
    columns = [text("Agent"), Column("As X", _record), percent("Score as X")]
    columns += [Column("As O", _record), percent("Score as O")]
    records = {name: [summary.tally.as_side(name, side) for side in SIDES] for name in names}
    rows = [[name, x, score_of(x), o, score_of(o)] for name, (x, o) in records.items()]
    return Table("By colour", columns, rows, "Wins, draws and losses. X moves first.")


def score_of(counts: Sequence[int]) -> float | None:
    wins, draws, _ = counts
    return ratio(wins + draws / 2, sum(counts))


def sweep_table(summary: Summary) -> Table | None:
    if not (isinstance(plan := summary.config.plan, Sweep) and summary.tally.games):
        return None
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
        for step in sweep_rows(summary)
    ]
    caption = "Every row played every other, so all the ratings are on one scale."
    return Table(f"Strength against {varied_limit(plan)}", columns, rows, caption)


def search_table(standings: Sequence[Standing]) -> Table:
    columns = [text("Agent"), number("Path length", 1), number("Mean depth", 1)]
    columns += map(number, ("Nodes generated", "Nodes expanded", "Visited a second"))
    rows = [
        [
            row.name + " (interpreted)" * (row.compiled is False),
            *(row.mean_path_length, row.mean_depth, row.nodes_generated, row.nodes_expanded),
            ratio(row.nodes_visited, row.think_seconds),
        ]
        for row in standings
    ]
    caption = "Path length is the mean plies of its games. Depth and nodes are self-reported."
    return Table("Search", columns, rows, caption)


def resources_table(standings: Sequence[Standing]) -> Table:
    times = ("Think time", "Time a move", "CPU time", "CPU off turn")
    columns = [text("Agent"), *map(duration, times)]
    columns += [size("Peak memory"), size("Memory growth")]
    rows = [
        [
            *(row.name, row.think_seconds, ratio(row.think_seconds, row.moves)),
            *(row.cpu_seconds, row.cpu_off_turn_seconds),
            *(row.peak_memory_bytes, row.memory_growth_bytes),
        ]
        for row in standings
    ]
    caption = "Measured by the referee. Growth is the peak less the memory held once loaded."
    return Table("Time and memory", columns, rows, caption)


def endings_table(summary: Summary) -> Table:
    return Table("How games ended", [text("Reason"), number("Games")], summary.tally.endings())


def forfeits_table(summary: Summary) -> Table:
    rows: list[list[Any]] = []
    forfeits = summary.tally.forfeits
    for name, reason in sorted(forfeits, key=lambda key: (name_order(key[0]), key[1])):
        example = summary.tally.first_forfeits[name, reason]
        what = what_happened(example.fault_of(name))
        rows.append([name, reason, forfeits[name, reason], example.id, what])
    columns = [
        text("Agent"),
        text("Reason"),
        number("Games"),
        Column("First"),
        text("What happened"),
    ]
    links = {(place, 3): row[3] for place, row in enumerate(rows)}
    return Table("Forfeits", columns, rows, "First is the id of the earliest such game.", links)


def what_happened(fault: Fault) -> str:
    said = fault.last_words if fault.reason in ("crash", "failed_to_start") else ""
    return shorten(f"{fault.detail}: {said}" if said else fault.detail, 300)


def entrants_table(summary: Summary) -> Table:
    entrants, columns = summary.config.entrants, [text("Agent"), text("Entered as"), text("Limits")]
    rows: list[list[Any]] = [[e.name, e.spec or None, e.limits] for e in entrants]
    if any(entrant.has_user_code for entrant in entrants):
        columns.append(text("Sandbox"))
        for row, entrant in zip(rows, entrants, strict=True):
            row.append("on" if entrant.sandboxed else "off" if entrant.has_user_code else None)
    return Table("Entrants", columns, rows)


def machines_table(summary: Summary) -> Table:
    rows = [[m.host, m, summary.tally.hosts[m.host]] for m in summary.about.machines]
    return Table("Machines", [text("Host"), text("Machine"), number("Games")], rows)


def _meetings(
    rows: Sequence[Sequence[Any]], opponents: Sequence[str]
) -> dict[tuple[int, int], tuple[str, str]]:
    """For rows of a place, a name, and a record against each opponent."""
    return {
        (place, column): (row[1], opponent)
        for place, row in enumerate(rows)
        for column, opponent in enumerate(opponents, start=2)
        if row[column] is not None
    }


def _record(counts: tuple[int, int, int]) -> str:
    return "-".join(map(str, counts))
