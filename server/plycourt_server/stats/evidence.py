"""What the finished games say about strength, boiled down to a few sums for each pairing.

A repeated game weighs in a pairing's mean score but not in its sample size. Dropping repeats would
bias the score of agents that play a short game twice by chance; counting them would let
deterministic agents narrow an interval by playing the same games again.
"""

from collections.abc import Hashable
from dataclasses import dataclass

from plycourt_server.stats.fingerprints import Fingerprints

SCORES = (0.0, 0.5, 1.0)
MAX_WAITING_IN_DICT = 100  # games whose partners have not arrived


def check_score(score: float) -> None:
    """Raise `ValueError` unless `score` is one that a game can have."""
    if score not in SCORES:
        raise ValueError(f"a game scores 0, 0.5 or 1, not {score!r}")


@dataclass(slots=True)
class HeadToHead:
    """Sums over the games between two agents, scored for the one whose name sorts first.

    A *sample* is a whole pair of games, or one game whose partner has not arrived.
    """

    games: int = 0
    distinct_games: int = 0
    whole_pairs: int = 0
    points: float = 0.0
    points_in_whole_pairs: float = 0.0
    squared_points: float = 0.0  # of each sample, summed

    def add(self, score: float, partner: float | None, new: bool) -> None:
        """Count a game. `partner` is the score of its pair's other game, if that came earlier."""
        self.games += 1
        self.distinct_games += new
        self.points += score
        self.squared_points += score * score
        if partner is not None:
            self.whole_pairs += 1
            self.points_in_whole_pairs += score + partner
            self.squared_points += 2 * score * partner

    @property
    def distinct_samples(self) -> float:
        """The number of samples, reduced in proportion to the games that were repeats."""
        return (self.games - self.whole_pairs) * self.distinct_games / self.games

    def scatter(self, expected: float) -> float:
        """Sum the samples' squared distances from `expected` points a game, less for repeats."""
        total = (
            self.squared_points
            - 2 * expected * (self.points + self.points_in_whole_pairs)
            + expected**2 * (self.games + 2 * self.whole_pairs)
        )
        return total * self.distinct_games / self.games


class RatingData:
    """All that the ratings need to know of the finished games, which may be added in any order.

    `tallies` has a `HeadToHead` for each pairing. The score of a pair's first game is remembered
    until the second arrives, so that the two count as one sample.
    """

    def __init__(self) -> None:
        self.games = 0
        self.distinct_games = 0
        self.tallies: dict[tuple[str, str], HeadToHead] = {}
        self._seen = Fingerprints()
        # Few games wait for their partner, so a quick dict serves; any more are kept compactly.
        self._waiting: dict[int, float] = {}
        self._more_waiting: Fingerprints | None = None

    def add(self, pair: int, first: str, second: str, score: float, line: Hashable) -> None:
        """Count one game, in which `first` moved first and scored `score` (1, 0.5 or 0).

        The two colour-swapped games of an opening share `pair`. `line` identifies the game's moves
        and ending: the same line, with the same agents in the same seats, is a repeat.
        """
        check_score(score)
        new = self._seen.add((first, second, line))
        self.games += 1
        self.distinct_games += new
        if first == second:
            return
        names = (first, second)
        if second < first:
            names, score = (second, first), 1 - score
        tally = self.tallies.get(names)
        if tally is None:
            tally = self.tallies[names] = HeadToHead()
        tally.add(score, self._meet_partner(hash((pair, names)), score), new)

    def _meet_partner(self, pair: int, score: float) -> float | None:
        """Return the score of the pair's earlier game. If there is none, this one is remembered."""
        if pair in self._waiting:
            return self._waiting.pop(pair)
        more = self._more_waiting
        if more:
            for earlier in SCORES:
                if more.discard((pair, earlier)):
                    return earlier
        if len(self._waiting) < MAX_WAITING_IN_DICT:
            self._waiting[pair] = score
        else:
            self._more_waiting = more or Fingerprints()
            self._more_waiting.add((pair, score))
        return None
