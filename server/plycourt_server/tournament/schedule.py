"""Which game comes next. A schedule yields them lazily, from the configuration and past results."""

import random
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, count, product

from plycourt_protocol.records import GameResult
from plycourt_server.model.config import Casual, Gauntlet, RunConfig, Sequential, Swiss
from plycourt_server.model.entrant import Entrant, Fixture, seeds_for
from plycourt_server.stats.sequential import SequentialTest, Verdict, describe_verdict
from plycourt_server.tournament.openings import Opening
from plycourt_server.tournament.standings import line_of
from plycourt_server.tournament.swiss import BYE, pair_off

# Entrants are met in blocks of this many, so that the same few processes stay warm for long.
BLOCK = 8

Pairing = tuple[Entrant, Entrant]


class Schedule(ABC):
    """Games come in pairs: one opening, with each entrant moving first once."""

    def __init__(self, config: RunConfig) -> None:
        self.config = config

    @property
    @abstractmethod
    def total(self) -> int:
        """The number of games, or the most there can be."""

    @property
    def decided(self) -> bool:
        """Whether the results so far make the remaining games needless."""
        return False

    @abstractmethod
    def pairs(self) -> Iterator[tuple[Pairing, Opening] | None]:
        """Every pair in order. None means that the next depends on results still to come."""

    def note(self, result: GameResult) -> None:  # noqa: B027
        """Take in a finished game. They come in any order."""

    def fixtures(self) -> Iterator[Fixture | None]:
        numbers = count(1)
        for entry in self.pairs():
            if entry is None:
                yield None
                continue
            pair, ((a, b), opening) = next(numbers), entry
            for game_id, first, second in ((2 * pair - 1, a, b), (2 * pair, b, a)):
                yield Fixture(
                    id=game_id,
                    pair=pair,
                    game=self.config.game,
                    first=first,
                    second=second,
                    opening=opening,
                    seeds=seeds_for(self.config.seed, game_id),
                )


class FixedSchedule(Schedule):
    """One that no result changes."""

    @abstractmethod
    def blocks(self) -> Iterator[list[Pairing]]: ...

    @property
    def total(self) -> int:
        return 2 * self.config.rounds * len(self.config.openings) * sum(map(len, self.blocks()))

    def pairs(self) -> Iterator[tuple[Pairing, Opening]]:
        for _ in range(self.config.rounds):
            for block in self.blocks():
                for opening, pairing in product(self.config.openings, block):
                    yield pairing, opening


class RoundRobinSchedule(FixedSchedule):
    def blocks(self) -> Iterator[list[Pairing]]:
        for ours, theirs in combinations_with_replacement(_split(self.config.entrants), 2):
            yield list(combinations(ours, 2) if ours is theirs else product(ours, theirs))


class GauntletSchedule(FixedSchedule):
    def __init__(self, config: RunConfig, staff: Sequence[str]) -> None:
        super().__init__(config)
        self._staff = [entrant for entrant in config.entrants if entrant.name in staff]
        self._field = [entrant for entrant in config.entrants if entrant.name not in staff]

    def blocks(self) -> Iterator[list[Pairing]]:
        for staff, entrant in product(_split(self._staff), self._field):
            yield [(entrant, opponent) for opponent in staff]


def _split(entrants: Sequence[Entrant]) -> list[Sequence[Entrant]]:
    return [entrants[start : start + BLOCK] for start in range(0, len(entrants), BLOCK)]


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


class _NoSchedule(FixedSchedule):
    def blocks(self) -> Iterator[list[Pairing]]:
        return iter(())


class SwissSchedule(Schedule):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self._games_a_round = len(config.entrants) // 2 * 2 * len(config.openings)
        self._finished: Counter[int] = Counter()
        self._half_points: defaultdict[int, Counter[str]] = defaultdict(Counter)

    @property
    def total(self) -> int:
        return self.config.rounds * self._games_a_round

    def note(self, result: GameResult) -> None:
        round_ = (result.id - 1) // self._games_a_round
        self._finished[round_] += 1
        if not result.void:
            self._half_points[round_][result.first] += int(2 * result.score)
            self._half_points[round_][result.second] += 2 - int(2 * result.score)

    def pairs(self) -> Iterator[tuple[Pairing, Opening] | None]:
        entrants: dict[str, Entrant] = {entrant.name: entrant for entrant in self.config.entrants}
        seeding = random.Random(self.config.seed).sample(list(entrants), len(entrants))
        met: set[frozenset[str]] = set()
        points: Counter[str] = Counter()
        meetings: Counter[str] = Counter()
        for round_ in range(self.config.rounds):
            # By share of points, so that a bye neither helps nor harms.
            ranking = sorted(seeding, key=lambda name: -Fraction(points[name], meetings[name] or 1))
            for a, b in pair_off(ranking, met):
                met.add(frozenset((a, b)))
                if BYE not in (a, b):
                    meetings.update((a, b))
                    for opening in self.config.openings:
                        yield (entrants[a], entrants[b]), opening
            while self._finished[round_] < self._games_a_round:
                yield None
            points += self._half_points[round_]


def schedule_for(config: RunConfig) -> Schedule:
    match config.plan:
        case Gauntlet(staff):
            return GauntletSchedule(config, staff)
        case Swiss():
            return SwissSchedule(config)
        case Sequential() as plan:
            return SequentialSchedule(config, plan)
        case Casual():
            return _NoSchedule(config)
        case _:
            return RoundRobinSchedule(config)
