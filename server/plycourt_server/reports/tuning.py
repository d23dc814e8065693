"""What `tune` found: the values, how they got there, and what to do with them."""

from collections.abc import Iterator
from typing import Any

from plycourt_protocol.common import shell
from plycourt_protocol.common.text import counted, listed
from plycourt_server.reports.chart import Panel, Series
from plycourt_server.reports.document import Block, Chart, Paragraph, Verbatim
from plycourt_server.reports.table import Column, Table, text
from plycourt_server.reports.tables import what_happened
from plycourt_server.stats.spsa import Values
from plycourt_server.tournament.tuning import TuningSchedule

CHARTED_POINTS = 60
MAX_CHARTED = 12  # lines
BARS = "▁▂▃▄▅▆▇█"
BARS_WIDE = 24


def values_table(tuning: TuningSchedule, *, with_bars: bool = False) -> Table:
    """The bars are for a terminal, which can show no chart."""
    columns = [
        text("Name"),
        Column("Range"),
        Column("Start"),
        Column("Tuned" if tuning.match else "So far"),
    ]
    path = _sampled(tuning, BARS_WIDE).values()
    rows = []
    for place, (each, best) in enumerate(zip(tuning.plan.ranges, tuning.best, strict=True)):
        shares = ((values[place] - each.low) / (each.high - each.low) for values in path)
        bars = "".join(BARS[min(int(share * len(BARS)), len(BARS) - 1)] for share in shares)
        rows.append([each.name, f"{each.low}..{each.high}", each.start, best, *[bars] * with_bars])
    return Table("Values", columns + [text("Its course")] * with_bars, rows)


def values_chart(tuning: TuningSchedule) -> Chart:
    path, ranges = _sampled(tuning, CHARTED_POINTS), tuning.plan.ranges
    series = [
        Series(each.name, [(v[place] - each.low) / (each.high - each.low) for v in path.values()])
        for place, each in enumerate(ranges)
    ]
    caption = (
        "Each value during the trials, as a share of its range. The tuned one is the mean of the "
        "later half."
    )
    if len(series) > MAX_CHARTED:
        moved = sorted(series, key=lambda s: -abs((s.values[-1] or 0) - (s.values[0] or 0)))
        series = moved[:MAX_CHARTED]
        caption += f" These are the {MAX_CHARTED} that moved most."
    games = [2 * pairs for pairs in path]
    panel = Panel("curves", "Values", [], series, "{:.0%}".format, "games", positions=games)
    return Chart("values", caption, [panel])


def tuned_spec(tuning: TuningSchedule) -> str:
    settings = (f",set.{name}={value}" for name, value in tuning.named(tuning.best).items())
    return tuning.plan.agent + "".join(settings)


def advice(tuning: TuningSchedule) -> list[Block]:
    blocks: list[Block] = [*map(Paragraph, _cautions(tuning))]
    if tuning.match:
        lines = (f"{name} = {value}" for name, value in tuning.named(tuning.best).items())
        blocks += [
            Paragraph("To play with the tuned values:"),
            Verbatim(shell.quote(tuned_spec(tuning))),
        ]
        if tuning.config.entrants[0].main_file:
            blocks += [Paragraph("Or paste them into the file:"), Verbatim("\n".join(lines))]
    return blocks


def tuning_fields(tuning: TuningSchedule) -> dict[str, Any]:
    forfeits = [
        {"reason": reason, "games": each.games, "first_game": each.game_id}
        | {"values": tuning.named(each.values), "detail": what_happened(each.fault)}
        for reason, each in tuning.forfeits.items()
    ]
    return {
        "values": tuning.named(tuning.best),
        "start": tuning.named(tuning.start),
        "ranges": {each.name: [each.low, each.high] for each in tuning.plan.ranges},
        "spec": tuned_spec(tuning),
        "forfeits": forfeits,
        "avoided": list(_avoided(tuning)),
    }


def _cautions(tuning: TuningSchedule) -> Iterator[str]:
    for reason, each in tuning.forfeits.items():
        yield (
            f"The trials lost {counted(each.games, 'game')} by {reason}, first in game "
            f"{each.game_id} with {tuning.written(each.values)}: {what_happened(each.fault)}."
        )
    if avoided := list(_avoided(tuning)):
        yield f"As they made it forfeit, these were avoided from then on: {listed(avoided)}."
    ends = [
        each.name
        for each, best in zip(tuning.plan.ranges, tuning.best, strict=True)
        if min(best - each.low, each.high - best) < (each.high - each.low) / 20
    ]
    if ends and tuning.match:
        yield f"These ended at their range's edge, so a wider one may do better: {listed(ends)}."


def _avoided(tuning: TuningSchedule) -> Iterator[str]:
    hazards = tuning.hazards
    for each, (low, high), shunned in zip(
        tuning.plan.ranges, hazards.bounds, hazards.shunned, strict=True
    ):
        yield from (f"{each.name}={value}" for value in sorted(shunned) if low <= value <= high)
        yield from [f"{each.name} below {low:.6g}"] * (low > each.low)
        yield from [f"{each.name} above {high:.6g}"] * (high < each.high)


def _sampled(tuning: TuningSchedule, points: int) -> dict[int, Values]:
    """By the pairs played, at even steps through all that are planned."""
    steps = (round(point * tuning.plan.pairs / (points - 1)) for point in range(points))
    return {pairs: tuning.spsa.path[pairs] for pairs in steps if pairs < len(tuning.spsa.path)}
