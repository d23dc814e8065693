"""The report on a run, as a document for any format."""

from plycourt_server.model.config import League
from plycourt_server.reports.document import Block, Document, Heading, Paragraph
from plycourt_server.reports.league import leaderboard_table, versions_table
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.sweep import strength_chart
from plycourt_server.reports.tables import (
    colours_table,
    entrants_table,
    forfeits_table,
    machines_table,
    resources_table,
    run_tables,
    standings_table,
    sweep_table,
)
from plycourt_server.reports.tuning import advice, values_chart, values_table

TEST = "The test, on openings that the trials never used"


def run_overview(summary: Summary) -> list[Block]:
    """What the terminal shows. It ends with the conclusion, where the eye comes to rest."""
    if summary.leaderboard:
        return [leaderboard_table(summary.leaderboard)]
    if tuning := summary.tuning:
        tested = [standings_table(summary.standings)._replace(title=TEST)] if tuning.match else []
        values = values_table(tuning, with_bars=True)
        return [values, *tested, *advice(tuning), *map(Paragraph, summary.conclusions)]
    tables = filter(None, [*run_tables(summary), sweep_table(summary)])
    return [*tables, *map(Paragraph, summary.remarks + summary.conclusions)]


def run_document(summary: Summary) -> Document:
    blocks: list[Block] = [Heading("Results"), *map(Paragraph, summary.conclusions)]
    if sweep := sweep_table(summary):
        blocks += [strength_chart(summary), sweep]
    if tuning := summary.tuning:
        blocks += [values_chart(tuning), values_table(tuning), *advice(tuning), Heading(TEST)]
    blocks += _tables(summary)
    if notes := summary.remarks + summary.notices:
        blocks += [Heading("Notes"), *map(Paragraph, notes)]
    setting = [entrants_table(summary)] * (not summary.leaderboard) + [machines_table(summary)]
    blocks += [Heading("Setting"), *(table for table in setting if table.rows)]
    about = summary.about
    subtitle = f"Begun on {about.created[:10]} with Plycourt {about.version}"
    return Document(summary.headline, subtitle, blocks)


def _tables(summary: Summary) -> list[Block]:
    if summary.leaderboard and isinstance(plan := summary.config.plan, League):
        tables = [leaderboard_table(summary.leaderboard), versions_table(plan, summary.leaderboard)]
        tables += [resources_table(summary.standings), forfeits_table(summary)]
        return [table for table in (*tables, *summary.grade_tables) if table.rows]
    colours = colours_table(summary, [row.name for row in summary.standings])
    return [*run_tables(summary), *summary.mistake_commands, *[colours] * bool(summary.tally.games)]
