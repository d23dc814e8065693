import itertools
import math

import pytest

from bench.simulated import WORLDS, error_rate
from plycourt_protocol.common.errors import InputError
from plycourt_server.stats.match import PAIR_SCORES, expected_score
from plycourt_server.stats.sequential import (
    SequentialTest,
    Verdict,
    describe_verdict,
    log_likelihood_ratio,
)

SWEPT, SPLIT, LOST = (1, 1), (1, 0), (0, 0)


def run(pattern, *, pairs=5000, mirrored=False, **hypotheses):
    """Feed a pattern of results over and over, from new openings, until a decision or the cap."""
    test = SequentialTest(**hypotheses)
    for opening, scores in zip(range(pairs), itertools.cycle(pattern)):
        test.add(scores, (opening, opening if mirrored else f"other {opening}"))
        if test.verdict is not Verdict.UNDECIDED:
            break
    return test


def sentence(test):
    return describe_verdict(test, "new", "old")


def test_the_ratio_gives_the_figures_of_fastchess():
    assert round(log_likelihood_ratio([223, 9863, 21279, 10037, 246], 0.5, 2.5), 2) == -3.07
    assert round(log_likelihood_ratio([871, 26175, 55983, 26678, 821], 0, 2), 2) == -4.98


def fit_by_bisection(counts, elo):
    gaps = [score - expected_score(elo) for score in PAIR_SCORES]
    terms = [(count or 0.001, gap) for count, gap in zip(counts, gaps, strict=True)]
    low, high = -1 / gaps[-1], -1 / gaps[0]
    for _ in range(50):
        tilt = (low + high) / 2
        above = sum(count * gap / (1 + tilt * gap) for count, gap in terms) > 0
        low, high = (tilt, high) if above else (low, tilt)
    return -sum(count * math.log(1 + tilt * gap) for count, gap in terms)


@pytest.mark.parametrize("elo1", [20, 1000])
def test_the_ratio_matches_plain_bisection_on_lopsided_counts(elo1):
    for counts in itertools.product((0, 1, 5000), repeat=5):
        plain = fit_by_bisection(counts, elo1) - fit_by_bisection(counts, 0)
        assert log_likelihood_ratio(counts, 0, elo1) == pytest.approx(plain, abs=1e-4)


def test_the_bounds_follow_from_the_error_rates():
    test = SequentialTest()
    assert (test.elo0, test.elo1, test.ratio, test.verdict) == (0, 20, 0, Verdict.UNDECIDED)
    assert (test.lower_bound, test.upper_bound) == pytest.approx((-2.944, 2.944), abs=0.001)
    test = SequentialTest(alpha=0.01, beta=0.1)
    assert (test.lower_bound, test.upper_bound) == pytest.approx((-2.293, 4.500), abs=0.001)


@pytest.mark.parametrize("stronger", [False, True])
@pytest.mark.parametrize("world", ["no draws", "colour bias, no draws", "draws"])
def test_the_error_rates_hold(world, stronger):
    # Hypotheses far apart keep the tests short, which is when a variance is least known.
    rate, _ = error_rate(WORLDS[world], elo1=120, runs=600, stronger=stronger)
    assert 0.01 < rate < 0.065  # 5%, and the noise of 600 runs


@pytest.mark.parametrize(("scores", "pairs"), [(SWEPT, 53), (SPLIT, 50), (LOST, 50)])
def test_a_few_like_pairs_at_the_start_decide_nothing(scores, pairs):
    assert run([scores]).pairs == pairs


def test_a_repeated_pair_is_not_new_evidence():
    test = run([SWEPT, SWEPT, SPLIT], pairs=3)
    ratio, advantage = test.ratio, test.advantage
    for _ in range(200):
        for opening, scores in enumerate([SWEPT, SWEPT, SPLIT]):
            test.add(scores, (opening, f"other {opening}"))
    assert (test.ratio, test.advantage, test.verdict) == (ratio, advantage, Verdict.UNDECIDED)
    assert test.counts == [0, 0, 201, 0, 402]
    assert "undecided after 603 pairs of games (3 distinct)" in sentence(test)


def test_a_decision_stands_whatever_arrives_later():
    test = run([SWEPT])
    decided = sentence(test)
    for opening in range(200):
        test.add(LOST, ("late", opening))
    test.finish()
    assert sentence(test) == decided


@pytest.mark.parametrize("hypotheses", [{}, {"elo0": -20, "elo1": 0}])
def test_agents_that_never_differ_are_identical_at_either_bound(hypotheses):
    assert sentence(run([SPLIT], mirrored=True, **hypotheses)) == (
        "new and old: they play identically; "
        "in 50 pairs of games, swapping colours never changed a move."
    )


@pytest.mark.parametrize(
    ("pairs", "verdict"), [(0, "undecided"), (3, "undecided"), (4, "identical")]
)
def test_when_the_games_run_out_four_mirrored_pairs_are_enough(pairs, verdict):
    test = run([SPLIT], pairs=pairs, mirrored=True)
    assert test.verdict is Verdict.UNDECIDED
    test.finish()
    assert test.verdict == verdict


def test_one_different_game_is_not_identical():
    test = run([SPLIT], pairs=30, mirrored=True)
    test.add(SPLIT, ("one way", "another"))
    test.finish()
    assert test.verdict is Verdict.UNDECIDED


@pytest.mark.parametrize(
    ("pattern", "settings", "words"),
    [
        ([SWEPT, SPLIT, SPLIT, LOST, SWEPT], {}, "is stronger than old by about"),
        ([SPLIT], {}, "is not shown stronger than old: the difference is about 0 Elo"),
        ([LOST, SPLIT], {}, "is not shown stronger than old: it is weaker by about"),
        ([SWEPT, SPLIT], {"elo0": 300, "elo1": 350}, "is not shown 350 Elo stronger than old"),
        ([SPLIT], {"elo0": -10, "elo1": 0}, "is less than 10 Elo weaker than old"),
        ([SWEPT], {"pairs": 1}, "against old is undecided after 1 pair of games: the"),
        ([SWEPT], {"pairs": 0}, "against old is undecided: no pair of games has finished."),
    ],
)
def test_the_verdict_is_a_plain_sentence(pattern, settings, words):
    assert sentence(run(pattern, **settings)).startswith(f"new {words}")


def test_a_weaker_candidate_is_described_without_minus_signs():
    assert sentence(run([LOST, SPLIT])).endswith("weaker by about 191 Elo, roughly 132 to 263.")


@pytest.mark.parametrize(
    "settings",
    [{"elo1": 0}, {"elo1": math.inf}, {"elo0": math.nan}, {"alpha": 0}, {"beta": 5}],
)
def test_impossible_settings_are_wrong_input(settings):
    with pytest.raises(InputError, match="must be"):
        SequentialTest(**settings)
