"""The Swiss system. Each meeting is played in both colours, so colours always balance."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction

from plycourt_protocol.records import GameResult
from plycourt_server.entrant import Entrant
from plycourt_server.tournament.config import RunConfig
from plycourt_server.tournament.openings import Opening
from plycourt_server.tournament.schedule import Pairing, Schedule

BYE = ""  # no entrant's name


def most_rounds(entrants: int) -> int:
    """Up to here everyone has yet to meet half the field, so a rematch can always be avoided."""
    return (entrants + 1) // 2


def usual_rounds(entrants: int) -> int:
    return min((entrants - 1).bit_length(), most_rounds(entrants))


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


def pair_off(ranking: list[str], met: set[frozenset[str]]) -> list[tuple[str, str]]:
    """Each meets the nearest below it that it has not met. The lowest without a bye gets one."""

    def may_meet(a: str, b: str) -> bool:
        return frozenset((a, b)) not in met

    pairs: list[tuple[str, str]] = []
    left = [BYE, *ranking] if len(ranking) % 2 else ranking.copy()
    stranded = []
    while left:
        top = left.pop(0)
        candidates = (name for name in (left[::-1] if top == BYE else left) if may_meet(top, name))
        if (other := next(candidates, None)) is None:
            stranded.append(top)
        else:
            left.remove(other)
            pairs.append((top, other))
    # Two who are left over split the lowest pair that they can. Within most_rounds there is one.
    for a, b in zip(stranded[::2], stranded[1::2], strict=True):
        ways = ((pair, c, d) for pair in reversed(pairs) for c, d in (pair, pair[::-1]))
        pair, c, d = next(way for way in ways if may_meet(way[1], a) and may_meet(way[2], b))
        pairs.remove(pair)
        pairs += [(c, a), (d, b)]
    return pairs
