"""A league's pairings: the games that teach the most about who is how strong.

A version's *information* is one over the variance of its strength, and grows as it plays. The
version is *settled* once that is large enough. Each version that is not yet settled waits in a fair
queue, where a turn costs its thinking time multiplied by its information. So a newcomer goes first,
and a slow bot gets no more time than another, only fewer games. Its opponent is drawn at random,
with a preference for those that are near in strength, well known and quick.

Strengths here are in logits, and move with every game. The leaderboard's fit of all the games
corrects them now and then.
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
from plycourt_server.league.plan import League
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Fixture, GameKey, seeds_for
from plycourt_server.stats.match import ELO_PER_LOGIT, Z_95
from plycourt_server.tournament.schedule import Pair, SavedGames, Schedule

SETTLED_ELO = 40  # a version is settled once its 95% interval, against its opponents, is ± this
SETTLED = (Z_95 * ELO_PER_LOGIT / SETTLED_ELO) ** 2  # the same, as information
MIN_GAMES = 100  # until it has played these, a version's rating is provisional
MAX_GAMES = 600
ANCHOR_SHARE = 4  # the anchor's error is in every rating, so it needs this many times as much
LOPSIDED = 0.03  # if no game can give more information than this, more games are no use
FIRST_INFORMATION = (ELO_PER_LOGIT / 200) ** 2
GAMES_FOR_ANOTHER_PAIR = 10  # that a version plays for each further pair it may have in play

# What a game costs besides thinking, in seconds.
GAME_SECONDS = 0.02
RESTART_SECONDS = 1.0
FAILED_START_SECONDS = 60.0


@dataclass(slots=True)
class _Estimate:
    """What is known of one entrant: its strength, how sure that is, and what its games cost."""

    strength: float = 0.0
    information: float = FIRST_INFORMATION
    games: int = 0
    seconds: float = 0.0
    turn: float = 0.0
    """Its place in the queue."""
    in_play: int = 0

    @property
    def cost(self) -> float:
        """The seconds that one of its games takes, on average."""
        return GAME_SECONDS + self.seconds / max(1, self.games)


class LeaguePairings(Schedule):
    """An endless schedule, which yields games while some version is unsettled, and else None.

    It keeps an estimate for every entrant that has ever played, but pairs only the staff and each
    student's playing version.
    """

    plan: League
    is_endless = True
    makes_up_games = False

    def __init__(self, config: RunConfig, plan: League) -> None:
        super().__init__(config, plan)
        self._estimates: dict[str, _Estimate] = {}
        self._met: Counter[frozenset[str]] = Counter()  # the games of each two, those in play too
        self._out: set[int] = set()  # the ids of the games in play
        self._last_pair = 0
        self._random = random.Random(config.seed)
        self._now = 0.0  # the turn that the queue has reached
        self.follow(config)

    @property
    def total(self) -> int:
        """Zero, since a league has no set number of games."""
        return 0

    @property
    def names(self) -> list[str]:
        """The names of all the entrants, with the versions that no longer play."""
        return list(self._entrants)

    @property
    def is_settled(self) -> bool:
        """Whether no game is in play, and no version needs another."""
        return not self._out and not any(map(self._wants_games, self._playing))

    def is_provisional(self, name: str) -> bool:
        """Whether a version has played too few games for its rating to be relied on."""
        return self._estimates[name].games < MIN_GAMES

    def follow(self, config: RunConfig) -> None:
        """Take in a change of who plays.

        A new version is first taken to be as strong as its student's last, or else as the median.
        """
        assert isinstance(config.plan, League)
        earlier = {member.name: member.playing for member in self.plan.members}
        typical = median([known.strength for known in self._estimates.values()] or [0.0])
        self.config = config
        self.plan = config.plan
        self._playing = config.plan.playing
        self._entrants = {entrant.name: entrant for entrant in config.entrants}
        for entrant in config.entrants:
            if entrant.name in self._estimates:
                continue
            last = earlier.get(entrant.students[0].name) if entrant.students else None
            strength = self._estimates[last].strength if last in self._estimates else typical
            self._estimates[entrant.name] = _Estimate(strength)

    def note(self, result: GameResult) -> None:
        """Take in a finished game: move both players' strengths, and add to their costs."""
        x, o = self._estimates[result.first], self._estimates[result.second]
        self._last_pair = max(self._last_pair, result.pair)
        if result.id in self._out:
            self._out.remove(result.id)
            x.in_play -= 1
            o.in_play -= 1
        else:
            self._met[frozenset((result.first, result.second))] += 1
        for known, usage in zip((x, o), result.usage, strict=True):
            known.games += 1
            known.seconds += usage.think_seconds
        for fault in result.faults:
            lost = FAILED_START_SECONDS if fault.reason == "failed_to_start" else RESTART_SECONDS
            (x, o)[SIDES.index(fault.side)].seconds += lost
        if not result.void:
            expected = _expected(x.strength - o.strength)
            for known, sign in (x, 1), (o, -1):
                known.information += expected * (1 - expected)
                known.strength += sign * (result.score - expected) / known.information

    def correct(self, elos: Mapping[str, float], games: Mapping[tuple[str, str], int]) -> None:
        """Replace the running estimates by those of a fit of all the games.

        `games` has the number of distinct games that the fit had for each pairing. An entrant that
        the fit did not rate is moved as far as the others were, going by the median.
        """
        shift = median(
            [e / ELO_PER_LOGIT - self._estimates[n].strength for n, e in elos.items()] or [0]
        )
        for name, known in self._estimates.items():
            if name in elos:
                known.strength = elos[name] / ELO_PER_LOGIT
                known.information = FIRST_INFORMATION
            else:
                known.strength += shift
        for (a, b), number in games.items():
            if a in elos:
                information = number * self._closeness(a, b)
                self._estimates[a].information += information
                self._estimates[b].information += information

    def pairs(self) -> Iterator[Pair | None]:
        """Yield a pair for whichever version's turn it is, or None while none needs one."""
        while True:
            waiting = [name for name in self._playing if self._may_start(name)]
            waiting.sort(
                key=lambda name: (
                    max(self._estimates[name].turn, self._now),
                    self._estimates[name].information,
                )
            )
            name = next(filter(self._wants_games, waiting), None)
            yield None if name is None else self._pair(name, self._opponent_for(name))

    def fixtures(self, saved: SavedGames | None = None) -> Iterator[Fixture | None]:
        """Yield each pair's two games, numbered on from the last that was saved.

        A game that a stop cut off is not played again, since any other will do as well.
        """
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
        known = self._estimates[name]
        return known.in_play <= 2 * (known.games // GAMES_FOR_ANOTHER_PAIR)

    def _wants_games(self, name: str) -> bool:
        known = self._estimates[name]
        share = ANCHOR_SHARE if name == self.plan.staff[0] else 1
        if len(self._playing) < 2 or known.games >= share * MAX_GAMES:
            return False
        if known.games < MIN_GAMES:
            return True
        others = (other for other in self._playing if other != name)
        is_unsure = known.information < share * SETTLED
        return is_unsure and any(self._closeness(name, other) > LOPSIDED for other in others)

    def _opponent_for(self, name: str) -> str:
        own = self._estimates[name]
        others = [other for other in self._playing if other != name]
        if not own.games:  # a chain of games must lead from it to the anchor
            others = [
                o for o in others if self._estimates[o].games or o == self.plan.staff[0]
            ] or others

        def worth(other: str) -> float:
            known = self._estimates[other]
            met = self._met[frozenset((name, other))]
            gains_too = 2 if known.information < SETTLED else 1
            reliable = known.information / (known.information + 1)
            closeness = self._closeness(name, other) ** 2 + 1e-12
            return closeness * reliable * gains_too / (1 + met / 20) / (own.cost + known.cost)

        return self._random.choices(others, [worth(other) for other in others])[0]

    def _pair(self, name: str, opponent: str) -> Pair:
        known = self._estimates[name]
        both = frozenset((name, opponent))
        openings = self.config.openings
        self._now = max(self._now, known.turn)
        known.turn = self._now + known.cost * known.information
        known.in_play += 2
        self._estimates[opponent].in_play += 2
        round_, place = divmod((self._met[both] + 1) // 2, len(openings))
        self._met[both] += 2
        first = zlib.crc32("\0".join(sorted(both)).encode())  # so that no opening is everybody's
        opening = openings[(first + place) % len(openings)]
        return Pair(self._entrants[name], self._entrants[opponent], opening, round_ + 1)

    def _closeness(self, a: str, b: str) -> float:
        """The information that one game between two entrants gives. It is greatest for equals."""
        expected = _expected(self._estimates[a].strength - self._estimates[b].strength)
        return expected * (1 - expected)


def _expected(gap: float) -> float:
    return (1 + math.tanh(gap / 2)) / 2
