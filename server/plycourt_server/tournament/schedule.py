"""Which game comes next. A schedule yields them lazily, from the configuration and past results.

A game is known by its key: who plays which side, from which opening, in which round. Its seeds
follow from that, and so does whether it is still to be played. So no game depends on who else has
entered, or in what order. Its id is only its number in the file.
"""

import math
import random
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, count, product
from typing import NamedTuple

from plycourt_protocol.common.text import counted, listed
from plycourt_protocol.wire.records import GameResult
from plycourt_server.model.config import RunConfig, Sequential
from plycourt_server.model.entrant import Entrant, Fixture, GameKey, Seeds, seeds_for
from plycourt_server.stats.fingerprints import Fingerprints
from plycourt_server.stats.sequential import SequentialTest, Verdict, describe_verdict
from plycourt_server.tournament.openings import Opening
from plycourt_server.tournament.standings import line_of
from plycourt_server.tournament.swiss import BYE, pair_off

# Entrants are met in blocks of this many, so that the same few processes stay warm for long.
BLOCK = 8

Pairing = tuple[Entrant, Entrant]


class Pair(NamedTuple):
    """Two games from one opening, in which each entrant moves first once."""

    a: Entrant
    b: Entrant
    opening: Opening
    round: int


class SavedGames:
    """What a file held when it was opened: the keys that are played, and the numbers in use."""

    def __init__(self) -> None:
        self.keys = Fingerprints()
        self.pairs: set[int] = set()
        self.other_halves: dict[tuple[object, ...], int] = {}
        """The id that is kept for each game whose partner has been played."""

    def add(self, result: GameResult) -> GameResult:
        # Plain tuples, which equal a `GameKey` and are far quicker to make.
        x, o, opening = result.first, result.second, tuple(result.opening)
        self.keys.add(key := (x, o, opening, result.round))
        self.pairs.add(result.pair)
        if self.other_halves.pop(key, None) is None:
            partner = (o, x, opening, result.round)
            self.other_halves[partner] = result.id + (1 if result.id % 2 else -1)
        return result


class Schedule(ABC):
    """Owns the order of a run's games, and whatever results that order depends on."""

    is_endless = False
    """Whether it may have more games later, when it has none now."""
    max_in_play = math.inf
    """How many games can be out before the next depends on their results."""
    is_adaptive = True
    """Whether any result may change what is worth playing next. If not, the games that it has
    yielded may be played in any order, and saved a moment late."""

    def __init__(self, config: RunConfig) -> None:
        self.config = config
        self._of_format_1 = {e.name for e in config.entrants[: config.format_1_entrants]}

    @property
    @abstractmethod
    def total(self) -> int:
        """The number of games, or the most there can be."""

    @property
    def decided(self) -> bool:
        """Whether the results so far make the remaining games needless."""
        return False

    @property
    def names(self) -> list[str]:
        """Of those who have a standing from the start."""
        return [entrant.name for entrant in self.config.entrants]

    @property
    def match(self) -> "SequentialSchedule | None":
        """The sequential test that is under way or over, if there is one."""
        return None

    def counts(self, result: GameResult) -> bool:
        """Whether a game belongs in the standings."""
        return True

    def games_of(self, name: str) -> int:
        """The most that one entrant plays; here, with one opponent in each round."""
        return 2 * self.config.rounds * len(self.config.openings)

    @abstractmethod
    def pairs(self) -> Iterator[Pair | None]:
        """Every pair in order. None means that the next depends on results still to come."""

    def follow(self, config: RunConfig) -> None:
        """Take in a change that is made while the run goes on."""
        self.config = config

    def note(self, result: GameResult) -> None:  # noqa: B027
        """Take in a finished game. They come in any order."""

    def fixtures(self, saved: SavedGames | None = None) -> Iterator[Fixture | None]:
        """Those still to play. Each pair takes the lowest free numbers, so a stop changes none."""
        saved = saved or SavedGames()
        free = (game_id for game_id in count(1) if (game_id + 1) // 2 not in saved.pairs)
        for pair in self.pairs():
            if pair is None:
                yield None
                continue
            for first, second in ((pair.a, pair.b), (pair.b, pair.a)):
                key = (first.name, second.name, pair.opening, pair.round)
                if key not in saved.keys:
                    game_id = saved.other_halves.get(key) or next(free)
                    yield Fixture(
                        id=game_id,
                        pair=(game_id + 1) // 2,
                        round=pair.round,
                        game=self.config.game,
                        first=first,
                        second=second,
                        opening=pair.opening,
                        seeds=self._seeds(GameKey(*key), game_id),
                    )

    def _is_old(self, a: str, b: str) -> bool:
        return a in self._of_format_1 and b in self._of_format_1

    def _seeds(self, key: GameKey, game_id: int) -> Seeds:
        is_old = self._is_old(key.first, key.second)
        return seeds_for(self.config.seed, game_id if is_old else self._luck_of(key))

    def _luck_of(self, key: GameKey) -> GameKey:
        """As much of the key as the seeds follow."""
        return key


class FixedSchedule(Schedule):
    """One that no result changes."""

    is_adaptive = False

    @abstractmethod
    def blocks(self) -> Iterator[list[Pairing]]: ...

    @property
    def total(self) -> int:
        return 2 * self.config.rounds * len(self.config.openings) * sum(map(len, self.blocks()))

    def games_of(self, name: str) -> int:
        opponents = sum(name in (a.name, b.name) for block in self.blocks() for a, b in block)
        return opponents * super().games_of(name)

    def pairs(self) -> Iterator[Pair]:
        """Format 1's games come first, and must keep their order: their numbers are their seeds."""
        for old in (True, False) if self._of_format_1 else (False,):
            for round_ in range(1, self.config.rounds + 1):
                for block in self.blocks():
                    due = [(a, b) for a, b in block if self._is_old(a.name, b.name) == old]
                    for opening, (a, b) in product(self.config.openings, due):
                        yield Pair(a, b, opening, round_)


class CasualSchedule(FixedSchedule):
    def blocks(self) -> Iterator[list[Pairing]]:
        return iter(())

    def counts(self, result: GameResult) -> bool:
        """A guest who sets up a position can give itself a won one."""
        return not result.opening and result.reason != "unfinished"


class RoundRobinSchedule(FixedSchedule):
    def blocks(self) -> Iterator[list[Pairing]]:
        for ours, theirs in combinations_with_replacement(_split(self.config.entrants), 2):
            yield list(combinations(ours, 2) if ours is theirs else product(ours, theirs))


class GauntletSchedule(FixedSchedule):
    def __init__(self, config: RunConfig, staff: Sequence[str]) -> None:
        super().__init__(config)
        self._staff_names = staff
        self._staff = [entrant for entrant in config.entrants if entrant.name in staff]
        self._field = [entrant for entrant in config.entrants if entrant.name not in staff]

    def blocks(self) -> Iterator[list[Pairing]]:
        for staff, entrant in product(_split(self._staff), self._field):
            yield [(entrant, opponent) for opponent in staff]

    def _luck_of(self, key: GameKey) -> GameKey:
        """A grade must not depend on a name, so every student has the same."""
        first, second = (name if name in self._staff_names else "" for name in key[:2])
        return key._replace(first=first, second=second)


def _split(entrants: Sequence[Entrant]) -> list[Sequence[Entrant]]:
    return [entrants[start : start + BLOCK] for start in range(0, len(entrants), BLOCK)]


class SwissRound(NamedTuple):
    pairs: list[tuple[str, str]]
    bye: str | None


class SwissSchedule(Schedule):
    is_adaptive = False  # a round is paired only once the one before is over

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self._games_a_round = len(config.entrants) // 2 * 2 * len(config.openings)
        self._finished: Counter[int] = Counter()
        self._half_points: defaultdict[int, Counter[str]] = defaultdict(Counter)

    @property
    def total(self) -> int:
        return self.config.rounds * self._games_a_round

    def note(self, result: GameResult) -> None:
        self._finished[result.round] += 1
        if not result.void:
            self._half_points[result.round][result.first] += int(2 * result.score)
            self._half_points[result.round][result.second] += 2 - int(2 * result.score)

    def rounds(self) -> list[SwissRound]:
        """Those that are paired so far."""
        paired: defaultdict[int, dict[tuple[str, str], None]] = defaultdict(dict)
        for pair in self.pairs():
            if pair is None:
                break
            paired[pair.round][pair.a.name, pair.b.name] = None
        names = {entrant.name for entrant in self.config.entrants}
        return [
            SwissRound(list(pairs), min(names.difference(*pairs), default=None))
            for pairs in paired.values()
        ]

    def pairs(self) -> Iterator[Pair | None]:
        entrants: dict[str, Entrant] = {entrant.name: entrant for entrant in self.config.entrants}
        names = list(entrants) if self._of_format_1 else sorted(entrants)
        seeding = random.Random(self.config.seed).sample(names, len(names))
        met: set[frozenset[str]] = set()
        points: Counter[str] = Counter()
        meetings: Counter[str] = Counter()
        for round_ in range(1, self.config.rounds + 1):
            # By share of points, so that a bye neither helps nor harms.
            ranking = sorted(seeding, key=lambda name: -Fraction(points[name], meetings[name] or 1))
            for a, b in pair_off(ranking, met):
                met.add(frozenset((a, b)))
                if BYE not in (a, b):
                    meetings.update((a, b))
                    for opening in self.config.openings:
                        yield Pair(entrants[a], entrants[b], opening, round_)
            while self._finished[round_] < self._games_a_round:
                yield None
            points += self._half_points[round_]


class SequentialSchedule(Schedule):
    """A match that stops as soon as the sequential test has decided.

    Pairs are counted in schedule order: in order of finishing, short games would come first.
    """

    def __init__(self, config: RunConfig, plan: Sequential) -> None:
        super().__init__(config)
        self.test = SequentialTest(plan.elo0, plan.elo1, plan.alpha, plan.beta)
        self._waiting: dict[GameKey, GameResult] = {}
        self._forfeits: Counter[str] = Counter()
        self._games = 0
        self._uncounted = self.pairs()
        self._next = next(self._uncounted, None)

    @property
    def total(self) -> int:
        return 2 * self.config.rounds * len(self.config.openings)

    @property
    def decided(self) -> bool:
        return self.test.verdict is not Verdict.UNDECIDED

    @property
    def match(self) -> "SequentialSchedule":
        return self

    def conclusion(self) -> str:
        """A forfeit counts as a loss, so the sentence must not let it pass for weak play."""
        new, old = (entrant.name for entrant in self.config.entrants)
        games = counted(self._games, "game")
        if self._games and self._forfeits[new] == self._games:
            return f"{new} is not shown stronger than {old}: it forfeited all {games}."
        if self._games and self._forfeits[old] == self._games:
            return f"{new} beat {old}, which forfeited all {games}; that says nothing of strength."
        forfeits = [f"{n} forfeited {self._forfeits[n]:,}" for n in (new, old) if self._forfeits[n]]
        caution = f" Of the {games}, {listed(forfeits)}; each counts as a loss." * bool(forfeits)
        return describe_verdict(self.test, new, old) + caution

    def pairs(self) -> Iterator[Pair]:
        a, b = self.config.entrants
        for round_ in range(1, self.config.rounds + 1):
            for opening in self.config.openings:
                if self.decided:
                    return
                yield Pair(a, b, opening, round_)

    def note(self, result: GameResult) -> None:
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
