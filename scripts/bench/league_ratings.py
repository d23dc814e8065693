"""How well a league finds known strengths, beside pairing at random. No real game is played."""

import argparse
import math
import os
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from statistics import correlation, fmean, median
from typing import NamedTuple

from bench.common import Targets
from bench.simulated_league import SimulatedLeague

STUDENTS, VERSIONS = 100, 5
GAMES_A_SUBMISSION = 250  # at most; the league may idle sooner
CHECKPOINTS = (100, 150, 200)
NEAR = 60


class Term(NamedTuple):
    rank_correlation: float
    near: dict[int, float]
    """The share of versions that were near their truth after so many games of their own."""
    wait: float
    """The league's games from a submission to that version's last checkpoint; the median."""
    games: int


def term(seed: int, *, at_random: bool) -> Term:
    """A first version is 300 ±200 Elo above the anchor, and each later one gains 40 ±60."""
    league, rng = SimulatedLeague(STUDENTS, seed, at_random=at_random), random.Random(seed)
    arrivals = [member.name for member in league.membership.plan.members] * VERSIONS
    rng.shuffle(arrivals)
    elos: dict[str, float] = {}
    came: dict[str, int] = {}
    errors: dict[int, list[float]] = {games: [] for games in CHECKPOINTS}
    waits = []
    for student in [*arrivals, *[None] * 40]:
        if student is not None:
            elos[student] = (
                elos[student] + rng.gauss(40, 60) if student in elos else rng.gauss(300, 200)
            )
            came[league.submit(student, elos[student])] = league.board.played
        for _ in range(GAMES_A_SUBMISSION):
            if not (players := league.play()):
                break
            for name in (name for name in players if name in came and league.games[name] in errors):
                league.fit()
                errors[league.games[name]].append(league.elo(name) - league.truth[name])
                if league.games[name] == CHECKPOINTS[-1]:
                    waits.append(league.board.played - came[name])
    league.fit()
    last = [member.playing or "" for member in league.membership.plan.members]
    found, true = sorted(last, key=league.elo), sorted(last, key=league.truth.__getitem__)
    near = {games: fmean(abs(e) <= NEAR for e in each) for games, each in errors.items()}
    ranks = correlation(range(len(true)), [found.index(name) for name in true])
    return Term(ranks, near, median(waits), league.board.played)


def games_needed(shares: dict[int, float]) -> float:
    """Until 90% are near, by a straight line between the checkpoints on either side."""
    for (few, less), (many, more) in pairwise([(0, 0.0), *shares.items()]):
        if more >= 0.9:
            return few + (many - few) * (0.9 - less) / (more - less)
    return math.inf


def summary(label: str, terms: list[Term]) -> tuple[dict[int, float], float]:
    shares = {games: fmean(each.near[games] for each in terms) for games in CHECKPOINTS}
    near = ", ".join(f"{share:.1%} after {games}" for games, share in shares.items())
    print(f"{label}: {fmean(t.games for t in terms):,.0f} games in all; within {NEAR} Elo, {near}")
    return shares, fmean(each.wait for each in terms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    seeds, targets = range(parser.parse_args().seeds), Targets()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor() as pool:
        started = [pool.map(partial(term, at_random=r), seeds) for r in (False, True)]
        terms, plain_terms = map(list, started)
    own, wait = summary("The league", terms)
    plain, plain_wait = summary("At random", plain_terms)
    worst = min(each.rank_correlation for each in terms)
    targets.check("final ranks against the truth, at worst", f"{worst:.3f}", "0.95", worst >= 0.95)
    targets.check(f"within {NEAR} Elo after 200 games", f"{own[200]:.1%}", "90%", own[200] >= 0.9)
    for what, ours, theirs in (
        ("a version's own games until 90% are that near", games_needed(own), games_needed(plain)),
        ("the league's games until a version has had 200", wait, plain_wait),
    ):
        targets.check(what, f"{ours:,.0f}, and {theirs:,.0f} at random", "fewer", ours < theirs)
    targets.finish()


if __name__ == "__main__":
    main()
