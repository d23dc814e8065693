"""How a run stands right now: the state that events add up to, for any display to read."""

import math
from collections.abc import Iterable
from itertools import islice
from time import monotonic

from plycourt_protocol.wire.messages.playing import Board
from plycourt_protocol.wire.messages.watching import Evidence
from plycourt_protocol.wire.records import GameResult, Standing
from plycourt_server.model.config import RunConfig
from plycourt_server.model.events import Event, GameSaved, LiveGame, PositionChanged
from plycourt_server.tournament.leaderboard import Leaderboard
from plycourt_server.tournament.league import LeagueSchedule
from plycourt_server.tournament.plans import schedule_for
from plycourt_server.tournament.schedule import BLOCK
from plycourt_server.tournament.standings import Tally

REFIT_SECONDS = 1.0
MAX_RATED_LIVE = 200  # agents; rating more would hold up the games
PACE_SECONDS, PACE_GAMES = 2.0, 4  # of play, before the time left is estimated


class Scoreboard:
    """Owns nothing that the file does not: it is rebuilt from the saved games, then kept up."""

    def __init__(self, config: RunConfig, results: Iterable[GameResult] = ()) -> None:
        self.config = config
        self.schedule = schedule_for(config)
        self.tally = Tally(self.schedule.names)
        self.total = self.schedule.total
        self.finished = False
        self.changes = 0
        """Grows with every event, so that a reader can tell that nothing is new."""
        self._saved = bytearray()  # a flag for each game id
        self._in_play: dict[int, tuple[LiveGame, float]] = {}
        self._loaded: set[str] = set()
        self._pace_from: tuple[float, int] | None = None
        self._standings: tuple[int, float, list[Standing]] | None = None
        self.leaderboard: Leaderboard | None = None
        if isinstance(self.schedule, LeagueSchedule):
            self.leaderboard = Leaderboard(self.schedule, self.tally)
        for result in results:
            self._add(result)

    @property
    def played(self) -> int:
        return self.tally.games

    @property
    def complete(self) -> bool:
        """Whether the schedule has no game left to play."""
        return not self.schedule.is_endless and (self.played >= self.total or self.schedule.decided)

    @property
    def last_id(self) -> int:
        return max(0, self._saved.rfind(1))

    def has(self, game_id: int) -> bool:
        return game_id < len(self._saved) and bool(self._saved[game_id])

    def read(self, event: Event) -> None:
        self.changes += 1
        if isinstance(event, PositionChanged):
            self._in_play[event.game_id] = (event.game, monotonic())
        elif isinstance(event, GameSaved):
            self._in_play.pop(event.record.result.id, None)
            self._add(event.record.result)
            self._note_pace(event.record.result)

    def finish(self) -> None:
        self.finished, self._standings = True, None
        if self.leaderboard:
            self.leaderboard.take(self.leaderboard.fitting()())
        self.changes += 1

    def seconds_left(self) -> float | None:
        if self._pace_from is None or not self.total:
            return None
        seconds, games = monotonic() - self._pace_from[0], self.played - self._pace_from[1]
        return (
            (self.total - self.played) * seconds / games
            if games >= PACE_GAMES and seconds > PACE_SECONDS
            else None
        )

    def evidence(self) -> Evidence | None:
        """For a sequential test, whose progress this is: it seldom needs all of its games."""
        if self.schedule.match is None:
            return None
        test = self.schedule.match.test
        return Evidence(ratio=test.ratio, lower=test.lower_bound, upper=test.upper_bound)

    def boards(self, most: int) -> list[Board]:
        """The games in play, the oldest first."""
        return [board for game_id in islice(self._in_play, most) if (board := self.board(game_id))]

    def board(self, game_id: int) -> Board | None:
        """That game, if it is in play."""
        if game_id not in self._in_play:
            return None
        game, since = self._in_play[game_id]
        return game.board(monotonic() - since)

    def standings(self) -> list[Standing]:
        """Up to `REFIT_SECONDS` old while the run goes on, since rating costs the loop time."""
        if self.leaderboard:
            return [row.standing for row in self.leaderboard.rows]
        if self._standings is not None:
            played, when, rows = self._standings
            if played == self.played or (not self.finished and monotonic() - when < REFIT_SECONDS):
                return rows
        rows = self.tally.standings(math.inf if self.finished else MAX_RATED_LIVE)
        self._standings = (self.played, monotonic(), rows)
        return rows

    def _note_pace(self, result: GameResult) -> None:
        """Time the games from when the first few agents have all loaded, and perhaps compiled."""
        if len(self._loaded) < BLOCK and not self._loaded >= {result.first, result.second}:
            self._loaded |= {result.first, result.second}
            self._pace_from = (monotonic(), self.played)

    def _add(self, result: GameResult) -> None:
        if result.id >= len(self._saved):
            self._saved.extend(bytes(result.id + 4096 - len(self._saved)))
        self._saved[result.id] = 1
        self.schedule.note(result)
        self.tally.add(result, counts=self.schedule.counts(result))
