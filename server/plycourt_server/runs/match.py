"""The match of `compare`: two entrants play until a sequential test has decided."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from plycourt_protocol.common.text import counted, listed
from plycourt_protocol.wire.messages.watching import Evidence, Standings
from plycourt_protocol.wire.records import GameResult
from plycourt_server.model.config import Plan, RunConfig, RunKind
from plycourt_server.model.entrant import GameKey
from plycourt_server.reports.run_report import RunReport
from plycourt_server.stats.sequential import SequentialTest, Verdict, describe_verdict
from plycourt_server.tournament.schedule import Pair, Schedule
from plycourt_server.tournament.standings import line_of


class Sequential(Plan, frozen=True, tag="sequential"):
    """The plan of a match, which holds the four settings of its `SequentialTest`."""

    elo0: float
    elo1: float
    alpha: float
    beta: float

    title = "match"
    may_stop_early = True

    def describe_field(self, config: RunConfig) -> str:
        """Name the two entrants."""
        return f"between {listed(entrant.name for entrant in config.entrants)}"


class MatchSchedule(Schedule):
    """The schedule of a match, which ends when the test has decided or the openings run out.

    Pairs are counted in the order of the schedule, so a finished game waits until all earlier pairs
    are in. In order of finishing, short games would come first and bias the test.
    """

    def __init__(self, config: RunConfig, plan: Sequential) -> None:
        super().__init__(config, plan)
        self.test = SequentialTest(plan.elo0, plan.elo1, plan.alpha, plan.beta)
        self._waiting: dict[GameKey, GameResult] = {}
        self._forfeits: Counter[str] = Counter()
        self._games = 0
        self._uncounted = self.pairs()
        self._next = next(self._uncounted, None)

    @property
    def total(self) -> int:
        """The number of games that are played if the test never decides."""
        return 2 * self.config.rounds * len(self.config.openings)

    @property
    def decided(self) -> bool:
        """Whether the test has reached a verdict."""
        return self.test.verdict is not Verdict.UNDECIDED

    def evidence(self) -> Evidence:
        """Return the test's log-likelihood ratio, with the bounds at which it stops."""
        test = self.test
        return Evidence(ratio=test.ratio, lower=test.lower_bound, upper=test.upper_bound)

    def for_page(self, message: Standings) -> Standings:
        """Add the conclusion so far, once a pair has been counted."""
        if not self.test.pairs:
            return message
        return structs.replace(message, conclusion=self.conclusion())

    def conclusion(self) -> str:
        """Say what the test has found.

        A forfeit counts as a loss, so the sentence names any, lest they pass for weak play.
        """
        new, old = (entrant.name for entrant in self.config.entrants)
        games = counted(self._games, "game")
        if self._games and self._forfeits[new] == self._games:
            return f"{new} is not shown stronger than {old}: it forfeited all {games}."
        if self._games and self._forfeits[old] == self._games:
            return f"{new} beat {old}, which forfeited all {games}; that says nothing of strength."
        forfeits = [f"{n} forfeited {self._forfeits[n]:,}" for n in (new, old) if self._forfeits[n]]
        sentence = describe_verdict(self.test, new, old)
        if forfeits:
            sentence += f" Of the {games}, {listed(forfeits)}; each counts as a loss."
        return sentence

    def pairs(self) -> Iterator[Pair]:
        """Yield a pair for each opening of each round, until the test has decided."""
        a, b = self.config.entrants
        for round_ in range(1, self.config.rounds + 1):
            for opening in self.config.openings:
                if self.decided:
                    return
                yield Pair(a, b, opening, round_)

    def note(self, result: GameResult) -> None:
        """Take in a game, and give the test each pair whose turn has come."""
        key = GameKey(result.first, result.second, tuple(result.opening), result.round)
        self._waiting[key] = result
        while self._next is not None:
            a, b, opening, round_ = self._next
            keys = [GameKey(x.name, y.name, opening, round_) for x, y in ((a, b), (b, a))]
            if not all(key in self._waiting for key in keys):
                return
            first, second = map(self._waiting.pop, keys)
            if not self.decided:
                self._games += 2
                self._forfeits.update(g.name(f.side) for g in (first, second) for f in g.faults)
            if not (first.void or second.void):
                self.test.add((first.score, 1 - second.score), (line_of(first), line_of(second)))
            self._next = next(self._uncounted, None)
            if self._next is None and not self.decided:
                self.test.finish()


class MatchReport(RunReport):
    """The report on a match, which leads to its verdict."""

    schedule: MatchSchedule
    names_twins = False

    def conclusions(self) -> list[str]:
        """Return the sentence that gives the verdict."""
        return [self.schedule.conclusion()]

    def json_fields(self) -> dict[str, Any]:
        """Add `comparison`."""
        return {"comparison": comparison_fields(self.schedule)}


def comparison_fields(match: MatchSchedule) -> dict[str, Any]:
    """Return the verdict and the figures of a match's test, as JSON has them."""
    test = match.test
    return {
        "verdict": test.verdict,
        "sentence": match.conclusion(),
        "pairs": test.counts,
        "distinct_pairs": test.distinct_pairs,
        "log_likelihood_ratio": test.ratio,
        "bounds": [test.lower_bound, test.upper_bound],
        "elo": test.advantage.elo if test.pairs else None,
        "elo_low": test.advantage.low if test.pairs else None,
        "elo_high": test.advantage.high if test.pairs else None,
    }


KIND = RunKind(Sequential, MatchSchedule, MatchReport)
