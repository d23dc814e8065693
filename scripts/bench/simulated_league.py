"""A league's own schedule and ratings, over imaginary bots of known strength."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count

from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.records import GameRecord, GameResult, Usage
from plycourt_server.league.kind import LeagueSchedule
from plycourt_server.league.membership import Membership
from plycourt_server.league.plan import League, Member
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant, Fixture, Student
from plycourt_server.model.events import GameSaved
from plycourt_server.stats.match import expected_score
from plycourt_server.tournament.scoreboard import Scoreboard

ANCHOR = "staff"
GAMES_A_FIT = 250


class SimulatedLeague:
    def __init__(self, students: int, seed: int, *, at_random: bool = False) -> None:
        members = tuple(Member(name=f"s{n}", link_hash="") for n in range(students))
        plan = League(staff=(ANCHOR,), members=members, versions_a_day=5, spectator_token="")
        entrants = (Entrant(name=ANCHOR, limits=Limits()),)
        self.membership = Membership(
            RunConfig(game="connect4", entrants=entrants, plan=plan, seed=seed)
        )
        self.board, self.random = Scoreboard(self.membership.config, []), random.Random(seed)
        assert isinstance(self.board.schedule, LeagueSchedule)
        self.leaderboard = self.board.schedule.leaderboard
        self.truth, self.seconds = {ANCHOR: 0.0}, {ANCHOR: 0.0}
        self.games: Counter[str] = Counter()
        self._fixtures = self._any_pairs() if at_random else self.board.schedule.fixtures()

    def submit(self, student: str, elo: float, seconds: float = 0.0) -> str:
        """`seconds` is its thinking time in each game."""
        version = self.membership.next_version(student, datetime.now(UTC))
        entrant = Entrant(name=version.name, limits=Limits(), students=(Student(name=student),))
        self.membership = self.membership.with_version(version, entrant)
        self.board.schedule.follow(self.membership.config)
        self.truth[version.name], self.seconds[version.name] = elo, seconds
        return version.name

    def play(self) -> tuple[str, ...]:
        """Who played the next game; nobody, if the league idles even after a new fit."""
        if (fixture := next(self._fixtures)) is None:
            self.fit()
            if (fixture := next(self._fixtures)) is None:
                return ()
        x, o = fixture.first.name, fixture.second.name
        x_wins = self.random.random() < expected_score(self.truth[x] - self.truth[o])
        result = GameResult(
            id=fixture.id or 0,
            pair=fixture.pair,
            round=fixture.round,
            game=fixture.game,
            first=x,
            second=o,
            opening=[],
            moves=[str(fixture.id)],
            sides="X",
            winner="X" if x_wins else "O",
            reason="normal",
            faults=[],
            usage=(Usage(think_seconds=self.seconds[x]), Usage(think_seconds=self.seconds[o])),
            host="",
        )
        self.board.read(GameSaved(GameRecord(result, [])))
        self.games.update((x, o))
        if self.board.played % GAMES_A_FIT == 0:
            self.fit()
        return x, o

    def fit(self) -> None:
        self.leaderboard.take(self.leaderboard.fitting()())

    def elo(self, version: str) -> float:
        return self.leaderboard.standing(version).elo or 0.0

    def _any_pairs(self) -> Iterator[Fixture | None]:
        for pair in count(1):
            a, b = map(self.membership.entrant, self.random.sample(self.membership.plan.playing, 2))
            for game_id, x, o in (2 * pair - 1, a, b), (2 * pair, b, a):
                yield Fixture(id=game_id, pair=pair, game="connect4", first=x, second=o)
