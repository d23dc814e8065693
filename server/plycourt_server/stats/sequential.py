"""A sequential test of whether one agent is stronger than another, which stops once it knows.

The test is *pentanomial*: it counts pairs of games, which have five possible scores. Its likelihood
ratio compares the distributions of those scores that fit best under each of two hypotheses. Every
score stays possible in both, whether or not it has been seen. So one pair is worth a bounded
amount. A run of like results at the start cannot end this test, as it would end one that divides by
the variance seen so far.
"""

import math
from collections.abc import Hashable, Sequence
from enum import StrEnum

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted
from plycourt_server.stats.evidence import check_score
from plycourt_server.stats.fingerprints import Fingerprints
from plycourt_server.stats.match import PAIR_SCORES, Advantage, advantage_from_pairs, expected_score

UNSEEN_COUNT = 0.001
MAX_ELO = 1000
MIN_IDENTICAL_PAIRS = 4


class Verdict(StrEnum):
    """What a sequential test has decided about the candidate, if anything."""

    STRONGER = "stronger"
    NOT_SHOWN_STRONGER = "not_shown_stronger"
    UNDECIDED = "undecided"
    IDENTICAL = "identical"


class SequentialTest:
    """Tests "the candidate is `elo0` stronger" against "it is `elo1` stronger".

    `alpha` is the chance of STRONGER when the first is true, and `beta` that of any other decision
    when the second is. Add pairs in schedule order while `verdict` is UNDECIDED: in order of
    finishing, short games would count early. Call `finish` if the games run out first.
    """

    def __init__(
        self, elo0: float = 0.0, elo1: float = 20.0, alpha: float = 0.05, beta: float = 0.05
    ) -> None:
        if not -MAX_ELO <= elo0 < elo1 <= MAX_ELO:
            raise InputError(
                f"cannot test {elo0:g} against {elo1:g} Elo: the first must be below the second, "
                f"and both between -{MAX_ELO} and {MAX_ELO}, as in 0 against 20"
            )
        for rate in (alpha, beta):
            if not 0 < rate < 0.5:
                raise InputError(f"error rate {rate:g} must be above 0 and below 0.5, as in 0.05")
        self.elo0, self.elo1, self.alpha, self.beta = elo0, elo1, alpha, beta
        self.lower_bound = math.log(beta / (1 - alpha))
        self.upper_bound = math.log((1 - beta) / alpha)
        self.ratio = 0.0
        self.verdict = Verdict.UNDECIDED
        self.counts = [0] * len(PAIR_SCORES)  # from two losses to two wins, repeats included
        self.distinct_pairs = 0
        self.mirrored_pairs = 0  # those in which both games went the same way
        self._seen = Fingerprints()

    @property
    def pairs(self) -> int:
        """The number of pairs counted so far, repeats included."""
        return sum(self.counts)

    @property
    def advantage(self) -> Advantage:
        """The candidate's advantage so far. A test that has stopped tends to exaggerate it."""
        return advantage_from_pairs(self._discounted_counts())

    def add(self, scores: tuple[float, float], lines: tuple[Hashable, Hashable]) -> None:
        """Count a pair: the candidate's scores moving first and moving second, and those lines.

        A line identifies a game's moves and ending, whoever played them. Pairs that come after a
        decision are ignored.
        """
        for score in scores:
            check_score(score)
        if self.verdict is not Verdict.UNDECIDED:
            return
        self.counts[round(2 * sum(scores))] += 1
        self.mirrored_pairs += lines[0] == lines[1]
        if self._seen.add(lines):
            self.distinct_pairs += 1
            mean_ratio = log_likelihood_ratio(self.counts, self.elo0, self.elo1) / self.pairs
            self.ratio = mean_ratio * self.distinct_pairs
            self.verdict = self._decide()

    def finish(self) -> None:
        """Say that no more pairs will come. Agents that have never differed are then IDENTICAL."""
        if self.mirrored_pairs == self.pairs and self.distinct_pairs >= MIN_IDENTICAL_PAIRS:
            self.verdict = Verdict.IDENTICAL

    def _decide(self) -> Verdict:
        if self.lower_bound < self.ratio < self.upper_bound:
            return Verdict.UNDECIDED
        # Only at a bound: any sooner, it would miss real gains that show in few openings.
        if self.mirrored_pairs == self.pairs:
            return Verdict.IDENTICAL
        return Verdict.STRONGER if self.ratio > 0 else Verdict.NOT_SHOWN_STRONGER

    def _discounted_counts(self) -> list[float]:
        return [count * self.distinct_pairs / max(self.pairs, 1) for count in self.counts]


def log_likelihood_ratio(counts: Sequence[float], elo0: float, elo1: float) -> float:
    """Measure how much better `elo1` explains the five counts of pairs than `elo0` does."""
    padded = [count or UNSEEN_COUNT for count in counts]
    return _misfit(padded, expected_score(elo0)) - _misfit(padded, expected_score(elo1))


def _misfit(counts: Sequence[float], expected: float) -> float:
    """The log-likelihood lost by forcing the mean score to be `expected`.

    The best such distribution divides each observed share by 1 + tilt * (score - expected).
    """
    terms = [(count, score - expected) for count, score in zip(counts, PAIR_SCORES, strict=True)]
    tilt = _tilt(terms, low=-1 / (1 - expected), high=1 / expected)
    return sum(count * math.log1p(tilt * gap) for count, gap in terms)


def _tilt(terms: Sequence[tuple[float, float]], low: float, high: float) -> float:
    """The root of sum(count * gap / (1 + tilt * gap)), which falls from `low` to `high`.

    Newton's method, with bisection whenever a step would leave the bracket.
    """
    tilt = 0.0
    while high - low > 1e-12:
        value = slope = 0.0
        for count, gap in terms:
            term = gap / (1 + tilt * gap)
            value += count * term
            slope += count * term * term
        step = value / slope
        if value * step < 1e-12:  # twice the likelihood that is left to gain
            break
        low, high = (tilt, high) if value > 0 else (low, tilt)
        tilt = tilt + step if low + 1e-13 < tilt + step < high - 1e-13 else (low + high) / 2
    return tilt


def describe_verdict(test: SequentialTest, candidate: str, baseline: str) -> str:
    """Put the verdict in a plain sentence. The names are inserted as they are, unescaped."""
    if test.verdict is Verdict.IDENTICAL:
        evidence = f"in {_count_pairs(test)}, swapping colours never changed a move"
        return f"{candidate} and {baseline}: they play identically; {evidence}."
    if not test.pairs:
        return f"{candidate} against {baseline} is undecided: no pair of games has finished."
    advantage = test.advantage
    elo, low, high = round(advantage.elo), round(advantage.low), round(advantage.high)
    difference = f"the difference is about {elo} Elo, roughly {low} to {high}"
    if test.verdict is Verdict.UNDECIDED:
        return (
            f"{candidate} against {baseline} is undecided after {_count_pairs(test)}: {difference}."
        )
    if test.verdict is Verdict.NOT_SHOWN_STRONGER:
        if high < 0:
            difference = f"it is weaker by about {-elo} Elo, roughly {-high} to {-low}"
        gain = f"{test.elo1:g} Elo " if low > 0 else ""
        return f"{candidate} is not shown {gain}stronger than {baseline}: {difference}."
    if test.elo0 < 0 and low <= 0:
        return f"{candidate} is less than {-test.elo0:g} Elo weaker than {baseline}: {difference}."
    return f"{candidate} is stronger than {baseline} by about {elo} Elo, roughly {low} to {high}."


def _count_pairs(test: SequentialTest) -> str:
    pairs = f"{counted(test.pairs, 'pair')} of games"
    if test.distinct_pairs < test.pairs:
        return f"{pairs} ({test.distinct_pairs:,} distinct)"
    return pairs
