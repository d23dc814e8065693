"""What each student has earned, as a gradebook and as Gradescope's `results.json`."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from plycourt_protocol.common.errors import InputError, unknown
from plycourt_protocol.common.text import counted, name_order, printable
from plycourt_protocol.wire.records import Fault, Standing
from plycourt_server.model.config import League
from plycourt_server.model.entrant import Entrant, Platform, Student
from plycourt_server.reports.as_csv import Rows, csv_text
from plycourt_server.reports.league import ranked
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.tables import what_happened
from plycourt_server.tournament.leaderboard import Leaderboard

FULL_MARKS = 100
NO_VERSION = "no version has passed its check"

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
    """In the first of them."""


class Mark(NamedTuple):
    entrant: Entrant
    rank: int | None
    standing: Standing
    forfeits: list[Forfeits]
    """The commonest first."""

    @property
    def students(self) -> tuple[Student, ...]:
        return self.entrant.students or (Student(name=self.entrant.name),)

    @property
    def score(self) -> float | None:
        """Per cent of the points that it played for."""
        if not self.standing.games:
            return 0.0 if self.entrant.problem else None
        return _per_cent(self.standing.points / self.standing.games)

    @property
    def problem(self) -> str | None:
        """Why it played no game to its end. One that its opponent forfeited shows nothing."""
        played = self.standing.games - self.standing.forfeits
        if self.forfeits and not (played and self.standing.moves):
            return self.entrant.problem or what_happened(self.forfeits[0].fault)
        return self.entrant.problem


def marks(summary: Summary, only: str | None = None) -> list[Mark]:
    """By name, for all but the staff; and but the built-in agents, if there is anyone else."""
    if summary.tuning:
        raise InputError("a tuning has no students to grade")
    if summary.leaderboard:
        return _league_marks(summary, summary.leaderboard, only)
    field = [entrant for entrant in summary.config.entrants if entrant.name not in summary.staff]
    field = [e for e in field if e.has_user_code or e.is_remote] or field
    entrants = {entrant.name: entrant for entrant in field}
    if only is not None and only not in entrants:
        raise unknown("--student", only, entrants)
    found = [
        Mark(entrants[row.name], rank, row, _forfeits(summary, row.name))
        for rank, row in summary.ranking
        if row.name in entrants and only in (None, row.name)
    ]
    return sorted(found, key=lambda mark: name_order(mark.entrant.name))


def _league_marks(summary: Summary, board: Leaderboard, only: str | None) -> list[Mark]:
    config = summary.config
    assert isinstance(config.plan, League)
    entrants = {entrant.name: entrant for entrant in config.entrants}
    members = {member.name: member for member in config.plan.members}
    if only is not None and only not in members:
        raise unknown("--student", only, members)
    found = []
    for rank, (place, standing) in ranked(board):
        if not place.staff and only in (None, place.name):
            student = Student(name=place.name, id=members[place.name].id)
            absent = Entrant(
                name=place.name, limits=config.limits, students=(student,), problem=NO_VERSION
            )
            entrant = absent if place.number is None else entrants[standing.name]
            found.append(Mark(entrant, rank, standing, _forfeits(summary, standing.name)))
    return sorted(found, key=lambda mark: name_order(mark.entrant.name))


def opponents(summary: Summary, name: str) -> dict[str, tuple[int, int, int]]:
    """Its wins, draws and losses against each that it has met."""
    records = ((e.name, summary.tally.meeting(name, e.name)) for e in summary.config.entrants)
    return {opponent: record for opponent, record in records if record}


def gradebook(summary: Summary, only: str | None = None) -> Iterator[str]:
    """Excel takes a file for UTF-8 only if it starts with this mark."""
    yield "\ufeff"
    yield from csv_text(_gradebook_rows(summary, marks(summary, only)))


def _gradebook_rows(summary: Summary, found: list[Mark]) -> Rows:
    used = {student.platform for mark in found for student in mark.students}
    keys = {platform: key for platform, key in KEY_COLUMNS.items() if platform in used}
    yield [
        *("name", "student_id", "late", "score", "problem"),
        *("rank", "games", "wins", "draws", "losses", "forfeits"),
        *(f"score_against_{name}" for name in summary.staff),
        *("submitted", "entrant", *(heading for heading, _ in keys.values())),
        *["elo"] * bool(summary.leaderboard),
    ]
    for mark in found:
        row = mark.standing
        against = [summary.score(row.name, name) for name in summary.staff]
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
                *[row.elo] * bool(summary.leaderboard),
            ]


def gradescope_results(summary: Summary, only: str | None = None) -> str:
    """A test for each opponent, worth its share of the games."""
    if len(found := marks(summary, only)) != 1:
        raise InputError(
            f"results.json is one student's, and this run has {len(found):,}; "
            "name one with --student, or use --format gradebook"
        )
    (mark,) = found
    row, tests = mark.standing, []
    points = games = 0.0
    for opponent, (wins, draws, losses) in opponents(summary, row.name).items():
        tests.append(
            {
                "name": printable(f"Against {opponent}"),
                "score": _step(points, points := points + wins + draws / 2, row.games),
                "max_score": _step(games, games := games + wins + draws + losses, row.games),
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
    """A part of a running total, rounded so that the parts add up to it."""
    return round(_per_cent(after / whole) - _per_cent(before / whole), 2)


def _per_cent(share: float) -> float:
    return round(FULL_MARKS * share, 2)
