"""A match between two entrants that stops as soon as the sequential test has decided."""

from collections.abc import Iterator

from plycourt_protocol.records import GameResult
from plycourt_server.stats.sequential import SequentialTest, Verdict, describe_verdict
from plycourt_server.tournament.config import RunConfig, Sequential
from plycourt_server.tournament.openings import Opening
from plycourt_server.tournament.schedule import Pairing, Schedule
from plycourt_server.tournament.standings import line_of


class SequentialSchedule(Schedule):
    """Pairs are counted in schedule order: in order of finishing, short games would come first."""

    def __init__(self, config: RunConfig, plan: Sequential) -> None:
        super().__init__(config)
        self.test = SequentialTest(plan.elo0, plan.elo1, plan.alpha, plan.beta)
        self._waiting: dict[int, GameResult] = {}
        self._next_pair = 1

    @property
    def total(self) -> int:
        return 2 * self.config.rounds * len(self.config.openings)

    @property
    def decided(self) -> bool:
        return self.test.verdict is not Verdict.UNDECIDED

    def conclusion(self) -> str:
        return describe_verdict(self.test, *(entrant.name for entrant in self.config.entrants))

    def pairs(self) -> Iterator[tuple[Pairing, Opening]]:
        a, b = self.config.entrants
        for _ in range(self.config.rounds):
            for opening in self.config.openings:
                if self.decided:
                    return
                yield (a, b), opening

    def note(self, result: GameResult) -> None:
        self._waiting[result.id] = result
        while not self.decided:
            ids = (2 * self._next_pair - 1, 2 * self._next_pair)
            if not all(game_id in self._waiting for game_id in ids):
                return
            first, second = map(self._waiting.pop, ids)
            if not (first.void or second.void):
                self.test.add((first.score, 1 - second.score), (line_of(first), line_of(second)))
            self._next_pair += 1
            if ids[1] == self.total and not self.decided:
                self.test.finish()
