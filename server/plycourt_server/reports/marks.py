"""What each student has earned, as a gradebook and as Gradescope's `results.json`."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted, name_order, printable
from plycourt_protocol.wire.records import Fault, Standing
from plycourt_server.model.entrant import Entrant, Platform, Student
from plycourt_server.reports.as_csv import Rows, csv_text
from plycourt_server.reports.run_report import report_of
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.tables import what_happened

FULL_MARKS = 100

# The heading under which each platform's own sheet has a student's id, and how it writes one.
KEY_COLUMNS: dict[Platform, tuple[str, str]] = {
    "canvas": ("ID", "{}"),
    "moodle": ("Identifier", "Participant {}"),
    "gradescope": ("SID", "{}"),
    "classroom": ("github_username", "{}"),
}


class Forfeits(NamedTuple):
    """An agent's games that were lost for one reason."""

    games: int
    first_game: int
    fault: Fault
    """What went wrong in the first of those games."""


class Mark(NamedTuple):
    """How one entrant did, for the students who handed it in."""

    entrant: Entrant
    rank: int | None
    standing: Standing
    forfeits: list[Forfeits]
    """Its forfeits by reason, the commonest first."""

    @property
    def students(self) -> tuple[Student, ...]:
        """The students who get this mark. An entrant with none stands for itself."""
        return self.entrant.students or (Student(name=self.entrant.name),)

    @property
    def score(self) -> float | None:
        """The per cent of its possible points that the entrant took, if it has had a chance."""
        if not self.standing.games:
            return 0.0 if self.entrant.problem else None
        return _per_cent(self.standing.points / self.standing.games)

    @property
    def problem(self) -> str | None:
        """Why the entrant played no game to its end, if that is so.

        A game that its opponent forfeited does not show that it can play.
        """
        played = self.standing.games - self.standing.forfeits
        if self.forfeits and not (played and self.standing.moves):
            return self.entrant.problem or what_happened(self.forfeits[0].fault)
        return self.entrant.problem


def marks(summary: Summary, only: str | None = None) -> list[Mark]:
    """Return the marks in order of name, or that of `only`. The kind of run says who gets one."""
    found = [
        Mark(entrant, rank, standing, _forfeits(summary, standing.name))
        for entrant, rank, standing in report_of(summary).graded(only)
    ]
    return sorted(found, key=lambda mark: name_order(mark.entrant.name))


def opponents(summary: Summary, name: str) -> dict[str, tuple[int, int, int]]:
    """Return an agent's wins, draws and losses against each opponent that it has met."""
    records = ((e.name, summary.tally.meeting(name, e.name)) for e in summary.config.entrants)
    return {opponent: record for opponent, record in records if record}


def gradebook(summary: Summary, only: str | None = None) -> Iterator[str]:
    """Yield the gradebook as CSV, after the byte order mark that Excel needs to read UTF-8."""
    yield "\ufeff"
    yield from csv_text(_gradebook_rows(summary, marks(summary, only)))


def _gradebook_rows(summary: Summary, found: list[Mark]) -> Rows:
    report = report_of(summary)
    used = {student.platform for mark in found for student in mark.students}
    keys = {platform: key for platform, key in KEY_COLUMNS.items() if platform in used}
    yield [
        *("name", "student_id", "late", "score", "problem"),
        *("rank", "games", "wins", "draws", "losses", "forfeits"),
        *(f"score_against_{name}" for name in report.staff),
        *("submitted", "entrant", *(heading for heading, _ in keys.values())),
        *report.gradebook_fields,
    ]
    for mark in found:
        row = mark.standing
        against = [summary.score(row.name, name) for name in report.staff]
        for student in mark.students:
            yield [
                *(student.name, student.id, student.late, mark.score, mark.problem),
                *(mark.rank, row.games, row.wins, row.draws, row.losses, row.forfeits),
                *(None if share is None else _per_cent(share) for share in against),
                *(student.submitted, row.name),
                *(
                    form.format(student.id) if student.id and student.platform == platform else None
                    for platform, (_, form) in keys.items()
                ),
                *(getattr(row, field) for field in report.gradebook_fields),
            ]


def gradescope_results(summary: Summary, only: str | None = None) -> str:
    """Return one student's `results.json`: a test for each opponent, worth its share of games."""
    found = marks(summary, only)
    if len(found) != 1:
        raise InputError(
            f"results.json is one student's, and this run has {len(found):,}; "
            "name one with --student, or use --format gradebook"
        )
    (mark,) = found
    row = mark.standing
    tests = []
    points = games = 0.0
    for opponent, (wins, draws, losses) in opponents(summary, row.name).items():
        points_before, games_before = points, games
        points += wins + draws / 2
        games += wins + draws + losses
        tests.append(
            {
                "name": printable(f"Against {opponent}"),
                "score": _step(points_before, points, row.games),
                "max_score": _step(games_before, games, row.games),
                "output": f"Won {wins:,}, drew {draws:,} and lost {losses:,}.",
            }
        )
    lines = [summary.public_headline, verdict(mark)]
    for games, _, fault in mark.forfeits:
        lines += ["", f"{counted(games, 'game')} forfeited ({fault.reason}): {fault.detail}"]
        lines += filter(None, [(fault.output or "").strip()])
    results = {
        "score": mark.score or 0.0,
        "output": printable("\n".join(lines), keep="\n"),
        "output_format": "text",
        "tests": tests,
        "leaderboard": [{"name": "Score", "value": mark.score or 0.0}],
    }
    return json.dumps(results, indent=2) + "\n"


def verdict(mark: Mark) -> str:
    """Return the sentence that tells a student how their bot did."""
    row = mark.standing
    if mark.problem:
        return f"Your bot could not play: {mark.problem}"
    if not row.games:
        return "Your bot has played no game yet."
    record = f"won {row.wins:,}, drew {row.draws:,} and lost {row.losses:,}"
    return f"Your bot {record} of {counted(row.games, 'game')}, and scored {mark.score:g}%."


def _forfeits(summary: Summary, name: str) -> list[Forfeits]:
    found = []
    for (agent, reason), games in summary.tally.forfeits.items():
        if agent == name:
            example = summary.tally.first_forfeits[agent, reason]
            found.append(Forfeits(games, example.id, example.fault_of(name)))
    return sorted(found, key=lambda each: (-each.games, each.first_game))


def _step(before: float, after: float, whole: int) -> float:
    """Return a part of a running total, rounded so that the parts add up to the whole."""
    return round(_per_cent(after / whole) - _per_cent(before / whole), 2)


def _per_cent(share: float) -> float:
    return round(FULL_MARKS * share, 2)
