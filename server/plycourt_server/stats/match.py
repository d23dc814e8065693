"""The strength of one agent against another, from the counts of their results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

Z_95 = 1.959964
ELO_PER_LOGIT = 400 / math.log(10)
GAME_SCORES = (0.0, 0.5, 1.0)
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True, slots=True)
class Advantage:
    """An Elo difference, its 95% interval, and the likelihood that it is above zero."""

    elo: float
    low: float
    high: float
    superiority: float

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval, which is shown after a plus-or-minus sign."""
        return (self.high - self.low) / 2


def expected_score(elo: float) -> float:
    """The mean score of an agent that is `elo` stronger than its opponent."""
    return (1 + math.tanh(elo / ELO_PER_LOGIT / 2)) / 2


def elo_of(score: float) -> float:
    """The Elo difference that gives a mean score, which lies strictly between 0 and 1."""
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def advantage_from_games(*, wins: float, draws: float, losses: float) -> Advantage:
    """Estimate an agent's advantage from games that are independent of each other."""
    return _advantage((losses, draws, wins), GAME_SCORES)


def advantage_from_pairs(counts: Sequence[float]) -> Advantage:
    """Estimate an agent's advantage from pairs of games in which the colours were swapped.

    `counts` says how many pairs gave the agent 0, 0.5, 1, 1.5 and 2 points.
    """
    return _advantage(counts, PAIR_SCORES)


def _advantage(counts: Sequence[float], scores: Sequence[float]) -> Advantage:
    if len(counts) != len(scores) or not all(0 <= count < math.inf for count in counts):
        raise ValueError(f"expected {len(scores)} counts of zero or more, not {counts!r}")
    if sum(count > 0 for count in counts) > 1:
        mean, error = _mean_and_error(counts, scores)
        low, high = mean - Z_95 * error, mean + Z_95 * error
        if low > 0 and high < 1:
            return Advantage(elo_of(mean), elo_of(low), elo_of(high), _superiority(mean, error))
    return _padded_advantage(counts, scores)


def _padded_advantage(counts: Sequence[float], scores: Sequence[float]) -> Advantage:
    """Estimate from results so few or so alike that the usual interval is infinite or empty.

    Half a sample is added at each extreme, and the interval is laid out on the Elo scale, which has
    no ends to run into.
    """
    mean, error = _mean_and_error([counts[0] + 0.5, *counts[1:-1], counts[-1] + 0.5], scores)
    elo = elo_of(mean)
    margin = Z_95 * ELO_PER_LOGIT * error / (mean * (1 - mean))
    return Advantage(elo, elo - margin, elo + margin, _superiority(mean, error))


def _mean_and_error(counts: Sequence[float], scores: Sequence[float]) -> tuple[float, float]:
    samples = sum(counts)
    outcomes = list(zip(counts, scores, strict=True))
    mean = sum(count * score for count, score in outcomes) / samples
    variance = sum(count * (score - mean) ** 2 for count, score in outcomes) / samples
    return mean, math.sqrt(variance / samples)


def _superiority(mean: float, error: float) -> float:
    return math.erfc((0.5 - mean) / error / math.sqrt(2)) / 2
