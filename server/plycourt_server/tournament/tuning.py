"""The games of `tune`: a first pair to see that the agent plays, the trials, and then the test.

Each trial's values follow from the results of all but the last few before it, taken in order. So
they are the same at any concurrency and after any stop, and yet no game waits for the one before.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import structs

from plycourt_protocol.wire.records import Fault, GameResult
from plycourt_server.model.config import RunConfig, Tuning
from plycourt_server.model.entrant import Entrant
from plycourt_server.stats.spsa import Spsa, Trial, Values
from plycourt_server.tournament.forfeiting_values import ForfeitingValues
from plycourt_server.tournament.schedule import Pair, Schedule, SequentialSchedule

PLUS, MINUS, TUNED, START = "plus", "minus", "tuned", "start"
PAIRS_AHEAD = 16  # at most, and no more than a twentieth of them all


@dataclass
class TrialForfeits:
    """Those of one kind during the trials, with the first as the example."""

    values: Values
    game_id: int
    fault: Fault
    games: int = 0


class TuningSchedule(Schedule):
    def __init__(self, config: RunConfig, plan: Tuning) -> None:
        super().__init__(config)
        self.plan, self.hazards = plan, ForfeitingValues(plan.ranges)
        self.spsa = Spsa(plan.ranges, plan.pairs, config.seed, plan.reach, plan.pace)
        self.spsa.bounds = self.hazards.bounds
        self.start: Values = self.spsa.path[0]
        self.forfeits: dict[str, TrialForfeits] = {}
        self.cannot_play: TrialForfeits | None = None
        """If even the starting values break it, which ends the run."""
        self.pairs_counted = 0
        self._ahead = max(1, min(PAIRS_AHEAD, plan.pairs // 20))
        self.max_in_play = 2 * self._ahead
        self._openings = config.openings[: plan.openings]
        self._places = {opening: place for place, opening in enumerate(self._openings)}
        self._trials = [Trial(self.start, self.start, (0,) * len(self.start))]
        self._waiting: dict[tuple[int, str], GameResult] = {}
        self._early: list[GameResult] = []  # of the test, read from a file before the last trial
        self._match: SequentialSchedule | None = None

    @property
    def total(self) -> int:
        return 2 * (self.plan.pairs + self.plan.test_pairs)

    @property
    def decided(self) -> bool:
        return self.cannot_play is not None or bool(self._match and self._match.decided)

    @property
    def names(self) -> list[str]:
        return [TUNED, START]

    @property
    def match(self) -> SequentialSchedule | None:
        return self._match

    @property
    def best(self) -> Values:
        return self.hazards.avoid(self.spsa.best, self.start)

    def named(self, values: Values) -> dict[str, float]:
        return dict(zip((each.name for each in self.plan.ranges), values, strict=True))

    def written(self, values: Values) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.named(values).items())

    def counts(self, result: GameResult) -> bool:
        """A trial's result was used to choose the values, so it is no evidence for them."""
        return result.first in (TUNED, START)

    def pairs(self) -> Iterator[Pair | None]:
        for number in range(self.plan.pairs):
            while number >= len(self._trials):
                yield None
            trial, (round_, place) = self._trials[number], divmod(number, len(self._openings))
            plus, minus = self._entrant(PLUS, trial.plus), self._entrant(MINUS, trial.minus)
            yield Pair(plus, minus, self._openings[place], round_ + 1)
        while self._match is None:
            yield None
        yield from self._match.pairs()

    def note(self, result: GameResult) -> None:
        if self.counts(result):
            return self._match.note(result) if self._match else self._early.append(result)
        number = (result.round - 1) * len(self._openings) + self._places[tuple(result.opening)]
        self._waiting[number, result.first] = result
        while all((self.pairs_counted, name) in self._waiting for name in (PLUS, MINUS)):
            self._count([self._waiting.pop((self.pairs_counted, name)) for name in (PLUS, MINUS)])
        return None

    def _count(self, games: Sequence[GameResult]) -> None:
        trial = self._trials[self.pairs_counted]
        self.pairs_counted += 1
        for name, values in ((PLUS, trial.plus), (MINUS, trial.minus)):
            self._note_forfeits(name, values, games)
        if self.pairs_counted == 1 and all(_broke_down(game) for game in games):
            self.cannot_play = next(iter(self.forfeits.values()))
            return
        won = (game.name(game.winner) == PLUS for game in games if game.winner)
        self.spsa.update(trial, sum(1 if is_win else -1 for is_win in won))
        while len(self._trials) < min(self.pairs_counted + self._ahead, self.plan.pairs):
            new, centre = self.spsa.propose(), self.spsa.path[-1]
            plus, minus = (self.hazards.avoid(side, centre) for side in (new.plus, new.minus))
            self._trials.append(Trial(plus, minus, new.signs))
        if self.pairs_counted == self.plan.pairs:
            self._begin_the_test()

    def _note_forfeits(self, name: str, values: Values, games: Sequence[GameResult]) -> None:
        faults = [(g.id, f) for g in games for f in g.faults if g.name(f.side) == name]
        for game_id, fault in faults:
            self.forfeits.setdefault(fault.reason, TrialForfeits(values, game_id, fault)).games += 1
        if not all(game.faults for game in games):
            self.hazards.note_sound(values)
        elif faults:
            self.hazards.note_broken(values)

    def _begin_the_test(self) -> None:
        openings = self.config.openings[self.plan.openings :]
        config = structs.replace(
            self.config,
            entrants=(self._entrant(TUNED, self.best), self._entrant(START, self.start)),
            openings=openings,
            rounds=self.plan.test_pairs // len(openings),
        )
        self._match = SequentialSchedule(config, self.plan.test)
        while self._early:
            self._match.note(self._early.pop())

    def _entrant(self, name: str, values: Values) -> Entrant:
        settings = tuple((key, str(value)) for key, value in self.named(values).items())
        return structs.replace(self.config.entrants[0], name=name, settings=settings)


def _broke_down(game: GameResult) -> bool:
    """A late move may be bad luck."""
    return any(fault.reason != "timeout" for fault in game.faults)
