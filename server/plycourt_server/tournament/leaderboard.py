"""A league's standings: a row for each student and each of the staff, from one joint fit."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from plycourt_protocol.common.text import name_order
from plycourt_protocol.wire.messages.watching import LeagueState, Place
from plycourt_protocol.wire.records import Standing
from plycourt_server.stats.evidence import HeadToHead
from plycourt_server.stats.ratings import Rating, fit_pairings
from plycourt_server.tournament.league import LeagueSchedule
from plycourt_server.tournament.standings import Tally


class LeaderboardRow(NamedTuple):
    place: Place
    standing: Standing
    """Under its version's name; or for a student with none playing, their own."""


class Fit(NamedTuple):
    ratings: Mapping[str, Rating]
    games: Mapping[tuple[str, str], int]


class Leaderboard:
    """Owns the latest fit. A new one takes long, so a running league makes it off its loop."""

    def __init__(self, schedule: LeagueSchedule, tally: Tally) -> None:
        self._schedule, self._tally = schedule, tally
        self._ratings: Mapping[str, Rating] = {}
        self.anchor = schedule.plan.staff[0]
        self.rows: list[LeaderboardRow] = []
        self.changes = 0

    def fitting(self) -> Callable[[], Fit]:
        """The work, for any thread. A game that ends meanwhile may be only half in it."""
        pairings, anchor = self._tally.pairings(), self.anchor
        return lambda: _fit(pairings, anchor)

    def take(self, fit: Fit) -> None:
        self._ratings = fit.ratings
        elos = {name: r.elo for name, r in fit.ratings.items() if r.elo is not None}
        self._schedule.correct(elos, fit.games)
        self.rank()

    def rank(self) -> None:
        """The best first, and those with no rating last."""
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
        return self._tally.standing(version, self._ratings.get(version, Rating()))

    def is_provisional(self, version: str) -> bool:
        return self._schedule.is_provisional(version)

    def state(self) -> LeagueState:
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
