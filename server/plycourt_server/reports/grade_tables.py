"""Graded moves as tables and as fields of JSON. A run that was never graded has neither."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from plycourt_protocol.wire.records import GameResult
from plycourt_server.reports.grades import Accuracy, Grades
from plycourt_server.reports.table import AtMove, Column, Table, number, percent, text
from plycourt_server.store.results import Results

MAX_MISTAKES_LISTED = 200


def grading_tables(results: Results, max_games: int = MAX_MISTAKES_LISTED) -> list[Table]:
    """Tabulate each agent's accuracy, and the decisive mistakes of up to `max_games` games."""
    if not (grades := Grades.load(results)):
        return []
    accuracies = grades.accuracies(results.games())
    total = sum(row.decisive_mistakes for row in accuracies)
    tables = [
        accuracy_table(accuracies),
        _mistakes_table(grades, results.games(), min(total, max_games), total),
    ]
    return [table for table in tables if table.rows]


def accuracy_table(accuracies: Sequence[Accuracy]) -> Table:
    """Tabulate how often each agent's moves kept the true value of the position."""
    columns = [text("Agent"), number("Graded"), number("Ungraded"), percent("Kept")]
    columns += [number("At stake"), percent("Kept at stake"), number("Decisive")]
    rows = [
        [
            *(row.name, row.graded, row.ungraded, row.kept_share),
            *(row.at_stake, row.at_stake_kept_share, row.decisive_mistakes),
        ]
        for row in accuracies
    ]
    caption = (
        "Kept is the share of graded moves that kept the position's true value. Every move of a "
        "lost position does, so agents are ranked on the moves at stake, from won or drawn ones."
    )
    if any(row.ungraded for row in accuracies):
        caption += " Ungraded moves, mostly early ones, count in neither share."
    return Table("Against perfect play", columns, rows, caption)


def _mistakes_table(grades: Grades, games: Iterable[GameResult], shown: int, total: int) -> Table:
    rows = (
        [result.id, result.name(m.side), m.ply, m.move, m.better, f"{m.before} to {m.after}"]
        for result in games
        if (m := grades.decisive_mistake(result))
    )
    columns = [Column("Game"), text("Agent"), number("Ply")]
    columns += map(text, ("Played", "Better", "Value"))
    caption = "The last mistake of each game, after which both sides kept the value to the end."
    if shown < total:
        caption += f" These are the first {shown:,} of {total:,}; the JSON report has them all."
    listed: list[list[Any]] = list(islice(rows, shown))
    links = {(place, 0): AtMove(row[0], row[2]) for place, row in enumerate(listed)}
    return Table("Decisive mistakes", columns, listed, caption, games=links)


def game_grade_fields(grades: Grades, result: GameResult) -> dict[str, Any]:
    """Return the fields that grading adds to the JSON of one game."""
    if not grades:
        return {}
    moves = grades.of_game(result)
    decisive = next((grade for grade in moves if grade and grade.decisive), None)
    return {"grades": moves, "decisive_mistake": decisive}
