"""A league's tables: a row for each student, and one for each version."""

from typing import Any

from msgspec import structs

from plycourt_protocol.wire.messages.league import VersionRow, VersionState
from plycourt_server.league.leaderboard import Leaderboard, LeaderboardRow
from plycourt_server.league.pairings import MIN_GAMES
from plycourt_server.league.plan import League, Version
from plycourt_server.reports.table import Table, interval, number, signed, text
from plycourt_server.stats.ratings import Rating
from plycourt_server.tournament.standings import Tally

RATING = (number("Games"), number("Forfeits"), signed("Elo"), interval("95%"))


def version_rows(plan: League, board: Leaderboard, student: str | None = None) -> list[VersionRow]:
    """A row for each version, the oldest first: all of them, or only those of `student`."""
    playing = set(plan.playing)

    def row(version: Version) -> VersionRow:
        name = version.name
        failed = version.problem is not None
        standing = Tally().standing(name, Rating()) if failed else board.standing(name)
        return VersionRow(
            name=name,
            number=version.number,
            submitted=version.submitted,
            state=_state(version, name in playing),
            problem=version.problem,
            games=standing.games,
            forfeits=standing.forfeits,
            elo=standing.elo,
            elo_low=standing.elo_low,
            elo_high=standing.elo_high,
            provisional=not failed and board.is_provisional(name),
        )

    return [row(version) for version in plan.versions if student in (None, version.member)]


def ranked(board: Leaderboard) -> list[tuple[int | None, LeaderboardRow]]:
    """Each row with its rank. That is None for the staff, and for a student with no rating."""
    students = (row for row in board.rows if not row.place.staff and row.standing.elo is not None)
    places = {row.place.name: place for place, row in enumerate(students, start=1)}
    return [(places.get(row.place.name), row) for row in board.rows]


def leaderboard_table(board: Leaderboard) -> Table:
    """The table of the students and the staff, the best first."""
    rows = [
        [rank, row.place.name, row.place.number, *_rating(row.standing), _remark(row)]
        for rank, row in ranked(board)
    ]
    caption = (
        f"Elo is measured from {board.anchor}, at 0. It is provisional for a version's first "
        f"{MIN_GAMES} games."
    )
    columns = [number("#"), text("Student"), number("Version"), *RATING, text("Note")]
    return Table("Leaderboard", columns, rows, caption)


def versions_table(plan: League, board: Leaderboard) -> Table:
    """The table of every version that was handed in."""
    rows = [
        [row.name, row.submitted[:16].replace("T", " "), *_rating(row), row.problem or row.state]
        for row in version_rows(plan, board)
    ]
    return Table("Versions", [text("Version"), text("Submitted"), *RATING, text("State")], rows)


def standing_fields(board: Leaderboard) -> list[dict[str, Any]]:
    """The leaderboard's rows for JSON and CSV, each named after its student."""
    return [
        structs.asdict(row.standing)
        | {"name": row.place.name, "rank": rank, "version": row.place.number}
        | {"staff": row.place.staff, "provisional": row.place.provisional}
        for rank, row in ranked(board)
    ]


def _state(version: Version, is_playing: bool) -> VersionState:
    if version.problem is not None:
        return "failed"
    if version.withdrawn:
        return "withdrawn"
    return "playing" if is_playing else "earlier"


def _rating(row: Any) -> list[Any]:
    return [
        row.games,
        row.forfeits,
        row.elo,
        None if row.elo is None else (row.elo_low, row.elo_high),
    ]


def _remark(row: LeaderboardRow) -> str:
    if row.place.staff:
        return "staff"
    if row.place.number is None:
        return "no version plays"
    return "provisional" if row.place.provisional else ""
