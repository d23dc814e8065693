"""A league's standings: a row for each student and each of the staff, from one joint fit."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from plycourt_protocol.common.text import name_order
from plycourt_protocol.wire.messages.watching import LeagueState, Place
from plycourt_protocol.wire.records import Standing
from plycourt_server.league.pairings import LeaguePairings
from plycourt_server.stats.evidence import HeadToHead
from plycourt_server.stats.ratings import Rating, fit_pairings
from plycourt_server.tournament.standings import Tally


class LeaderboardRow(NamedTuple):
    """One student's or staff agent's row."""

    place: Place
    standing: Standing
    """It is named after the playing version, or after the student if they have none."""


class Fit(NamedTuple):
    """Every linked entrant's rating, and the distinct games of each pairing that they rest on."""

    ratings: Mapping[str, Rating]
    games: Mapping[tuple[str, str], int]


class Leaderboard:
    """A league's rows, as of the latest fit of its ratings.

    A fit takes long, so it is made in two steps: `fitting` gives the work, which may run in any
    thread, and `take` adopts its result. `changes` grows whenever `rows` is made anew.
    """

    def __init__(self, schedule: LeaguePairings, tally: Tally) -> None:
        self._schedule = schedule
        self._tally = tally
        self._ratings: Mapping[str, Rating] = {}
        self.anchor = schedule.plan.staff[0]
        self.rows: list[LeaderboardRow] = []
        self.changes = 0

    def fitting(self) -> Callable[[], Fit]:
        """Return a function that fits the ratings, and which any thread may call.

        A game that ends meanwhile may be only half counted in that fit.
        """
        pairings = self._tally.pairings()
        anchor = self.anchor
        return lambda: _fit(pairings, anchor)

    def take(self, fit: Fit) -> None:
        """Adopt a fit: correct the schedule's estimates by it, and rank the rows again."""
        self._ratings = fit.ratings
        elos = {name: r.elo for name, r in fit.ratings.items() if r.elo is not None}
        self._schedule.correct(elos, fit.games)
        self.rank()

    def rank(self) -> None:
        """Make the rows anew, with the best first and those that have no rating last."""
        plan = self._schedule.plan
        numbers = {version.name: version.number for version in plan.versions}
        rows = [self._row(name, name, None, staff=True) for name in plan.staff]
        rows += [self._row(m.name, m.playing, numbers.get(m.playing or "")) for m in plan.members]
        rows.sort(key=lambda row: name_order(row.place.name))
        self.rows = sorted(
            rows, key=lambda row: (row.standing.elo is None, -(row.standing.elo or 0))
        )
        self.changes += 1

    def standing(self, version: str) -> Standing:
        """The results and the rating of any version, whether or not it still plays."""
        return self._tally.standing(version, self._ratings.get(version, Rating()))

    def is_provisional(self, version: str) -> bool:
        """Whether a version has played too few games for its rating to be relied on."""
        return self._schedule.is_provisional(version)

    def state(self) -> LeagueState:
        """What the live page needs besides the rows' standings."""
        return LeagueState(
            places=[row.place for row in self.rows],
            anchor=self.anchor,
            deadline=self._schedule.plan.deadline,
            settled=self._schedule.is_settled,
        )

    def _row(
        self, name: str, version: str | None, number: int | None, staff: bool = False
    ) -> LeaderboardRow:
        is_provisional = version is not None and self.is_provisional(version)
        place = Place(name=name, number=number, staff=staff, provisional=is_provisional)
        return LeaderboardRow(
            place, self.standing(version) if version else Tally().standing(name, Rating())
        )


def _fit(pairings: Mapping[tuple[str, str], HeadToHead], anchor: str) -> Fit:
    """Only those that a chain of games links to the anchor are rated."""
    ratings = fit_pairings(pairings, anchor)
    group = ratings.get(anchor, Rating()).group
    linked = {name: rating for name, rating in ratings.items() if rating.group == group}
    return Fit(linked, {pairing: tally.distinct_games for pairing, tally in pairings.items()})
