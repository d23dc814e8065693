"""A league's pairings: the games that teach the most about who is how strong.

Each version that is not yet settled waits in a fair queue, where a turn costs its thinking time
times what is known of it. So a newcomer goes first, and a slow bot gets no more time than another,
only fewer games. Its opponent is drawn from those that are near in strength, well known and quick.

Strengths here are in logits, and move with every game. The joint fit corrects them now and then.
"""

import math
import random
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from statistics import median

from plycourt_protocol.wire.records import SIDES, GameResult
from plycourt_server.model.config import League, RunConfig
from plycourt_server.model.entrant import Fixture, GameKey, seeds_for
from plycourt_server.stats.match import ELO_PER_LOGIT, Z_95
from plycourt_server.tournament.schedule import Pair, SavedGames, Schedule

SETTLED_ELO = 40  # half of a 95% interval, against its opponents
SETTLED = (Z_95 * ELO_PER_LOGIT / SETTLED_ELO) ** 2  # as information: one over the variance
FEWEST_GAMES, MAX_GAMES = 100, 600
ANCHOR_SHARE = 4  # its error is in every rating, so it is measured this many times as well
LOPSIDED = 0.03  # with no opponent that tells more than this a game, more games are no use
FIRST_INFORMATION = (ELO_PER_LOGIT / 200) ** 2
GAMES_FOR_ANOTHER_PAIR = 10  # played, before it may have one more in play at once

# What a game costs besides thinking, in seconds.
GAME_SECONDS, RESTART_SECONDS, FAILED_START_SECONDS = 0.02, 1.0, 60.0


@dataclass(slots=True)
class _Known:
    strength: float = 0.0
    information: float = FIRST_INFORMATION
    games: int = 0
    seconds: float = 0.0
    turn: float = 0.0
    """Its place in the queue."""
    in_play: int = 0

    @property
    def cost(self) -> float:
        return GAME_SECONDS + self.seconds / max(1, self.games)


class LeagueSchedule(Schedule):
    is_endless = True

    def __init__(self, config: RunConfig, plan: League) -> None:
        super().__init__(config)
        self._known: dict[str, _Known] = {}
        self._met: Counter[frozenset[str]] = Counter()  # games, those in play included
        self._out: set[int] = set()
        self._last_pair = 0
        self._random, self._now = random.Random(config.seed), 0.0
        self.plan = plan
        self.follow(config)

    @property
    def total(self) -> int:
        return 0

    @property
    def names(self) -> list[str]:
        return list(self._entrants)

    @property
    def is_settled(self) -> bool:
        return not self._out and not any(map(self._wants_games, self._playing))

    def is_provisional(self, name: str) -> bool:
        return self._known[name].games < FEWEST_GAMES

    def follow(self, config: RunConfig) -> None:
        """A new version is first taken to be as strong as its student's last."""
        assert isinstance(config.plan, League)
        earlier = {member.name: member.playing for member in self.plan.members}
        usual = median([known.strength for known in self._known.values()] or [0.0])
        self.config, self.plan, self._playing = config, config.plan, config.plan.playing
        self._entrants = {entrant.name: entrant for entrant in config.entrants}
        for entrant in (e for e in config.entrants if e.name not in self._known):
            last = (
                self._known.get(earlier.get(entrant.students[0].name) or "")
                if entrant.students
                else None
            )
            self._known[entrant.name] = _Known(last.strength if last else usual)

    def note(self, result: GameResult) -> None:
        x, o = self._known[result.first], self._known[result.second]
        self._last_pair = max(self._last_pair, result.pair)
        if result.id in self._out:
            self._out.remove(result.id)
            x.in_play, o.in_play = x.in_play - 1, o.in_play - 1
        else:
            self._met[frozenset((result.first, result.second))] += 1
        for known, usage in zip((x, o), result.usage, strict=True):
            known.games, known.seconds = known.games + 1, known.seconds + usage.think_seconds
        for fault in result.faults:
            lost = FAILED_START_SECONDS if fault.reason == "failed_to_start" else RESTART_SECONDS
            (x, o)[SIDES.index(fault.side)].seconds += lost
        if not result.void:
            expected = _expected(x.strength - o.strength)
            for known, sign in (x, 1), (o, -1):
                known.information += expected * (1 - expected)
                known.strength += sign * (result.score - expected) / known.information

    def correct(self, elos: Mapping[str, float], games: Mapping[tuple[str, str], int]) -> None:
        """By a joint fit, and the distinct games of each pairing that it was made from."""
        shift = median(
            [e / ELO_PER_LOGIT - self._known[n].strength for n, e in elos.items()] or [0]
        )
        for name, known in self._known.items():
            if name in elos:
                known.strength, known.information = elos[name] / ELO_PER_LOGIT, FIRST_INFORMATION
            else:
                known.strength += shift
        for (a, b), number in games.items():
            if a in elos:
                information = number * self._closeness(a, b)
                self._known[a].information += information
                self._known[b].information += information

    def pairs(self) -> Iterator[Pair | None]:
        while True:
            waiting = [name for name in self._playing if self._may_start(name)]
            waiting.sort(
                key=lambda name: (
                    max(self._known[name].turn, self._now),
                    self._known[name].information,
                )
            )
            name = next(filter(self._wants_games, waiting), None)
            yield None if name is None else self._pair(name, self._opponent_for(name))

    def fixtures(self, saved: SavedGames | None = None) -> Iterator[Fixture | None]:
        """A game that a stop cut off is not made up: any other will do as well."""
        numbers = count(self._last_pair + 1)
        for pair in self.pairs():
            if pair is None:
                yield None
                continue
            number = next(numbers)
            self._out |= {2 * number - 1, 2 * number}
            for game_id, x, o in (2 * number - 1, pair.a, pair.b), (2 * number, pair.b, pair.a):
                yield Fixture(
                    id=game_id,
                    pair=number,
                    round=pair.round,
                    game=self.config.game,
                    first=x,
                    second=o,
                    opening=pair.opening,
                    seeds=seeds_for(
                        self.config.seed, GameKey(x.name, o.name, pair.opening, pair.round)
                    ),
                )

    def _may_start(self, name: str) -> bool:
        known = self._known[name]
        return known.in_play <= 2 * (known.games // GAMES_FOR_ANOTHER_PAIR)

    def _wants_games(self, name: str) -> bool:
        known, share = self._known[name], ANCHOR_SHARE if name == self.plan.staff[0] else 1
        if len(self._playing) < 2 or known.games >= share * MAX_GAMES:
            return False
        if known.games < FEWEST_GAMES:
            return True
        others = (other for other in self._playing if other != name)
        is_unsure = known.information < share * SETTLED
        return is_unsure and any(self._closeness(name, other) > LOPSIDED for other in others)

    def _opponent_for(self, name: str) -> str:
        own, others = self._known[name], [other for other in self._playing if other != name]
        if not own.games:  # a chain of games must lead from it to the anchor
            others = [
                o for o in others if self._known[o].games or o == self.plan.staff[0]
            ] or others

        def worth(other: str) -> float:
            known, met = self._known[other], self._met[frozenset((name, other))]
            is_learning = known.information < SETTLED
            reliable = known.information / (known.information + 1)
            closeness = self._closeness(name, other) ** 2 + 1e-12
            return (
                closeness * reliable * (1 + is_learning) / (1 + met / 20) / (own.cost + known.cost)
            )

        return self._random.choices(others, [*map(worth, others)])[0]

    def _pair(self, name: str, opponent: str) -> Pair:
        known, both, openings = self._known[name], frozenset((name, opponent)), self.config.openings
        self._now = max(self._now, known.turn)
        known.turn = self._now + known.cost * known.information
        known.in_play += 2
        self._known[opponent].in_play += 2
        round_, place = divmod((self._met[both] + 1) // 2, len(openings))
        self._met[both] += 2
        first = zlib.crc32("\0".join(sorted(both)).encode())  # so that no opening is everybody's
        opening = openings[(first + place) % len(openings)]
        return Pair(self._entrants[name], self._entrants[opponent], opening, round_ + 1)

    def _closeness(self, a: str, b: str) -> float:
        """What a game between them tells."""
        expected = _expected(self._known[a].strength - self._known[b].strength)
        return expected * (1 - expected)


def _expected(gap: float) -> float:
    return (1 + math.tanh(gap / 2)) / 2
