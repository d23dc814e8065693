"""Ratings fitted to made-up results."""

import itertools
import math
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.simulated import World, games
from plycourt_server.stats.evidence import RatingData
from plycourt_server.stats.match import advantage_from_pairs, elo_of, expected_score
from plycourt_server.stats.ratings import Rating, fit_ratings

SWEPT, SPLIT, DRAWN, LOST = (1, 1), (1, 0), (0.5, 0.5), (0, 0)


def rate(names, matches, rounds=1):
    """Ratings from {"ab": a's scores in each pair}. Every round repeats the first."""
    evidence = RatingData()
    pairs = itertools.count()
    for (a, b), results in list(matches.items()) * rounds:
        for opening, (as_first, as_second) in enumerate(results):
            pair = next(pairs)
            evidence.add(pair, a, b, as_first, opening)
            evidence.add(pair, b, a, 1 - as_second, opening)
    return fit_ratings(names, evidence)


def width(rating):
    return rating.high - rating.low


def test_two_agents_differ_by_their_score_with_one_virtual_draw():
    ratings = rate("ab", {"ab": [SWEPT, SWEPT, DRAWN, SPLIT]})
    assert ratings["a"].elo == -ratings["b"].elo == pytest.approx(elo_of(6.5 / 9) / 2)


def test_a_long_match_agrees_with_the_pentanomial_interval():
    counts = [34, 54, 63, 64, 75]
    kinds = [LOST, (0, 0.5), SPLIT, (1, 0.5), SWEPT]
    results = [kind for kind, count in zip(kinds, counts, strict=True) for _ in range(count)]
    rating, advantage = rate("ab", {"ab": results})["a"], advantage_from_pairs(counts)
    assert 2 * rating.elo == pytest.approx(advantage.elo, rel=0.01)
    assert width(rating) == pytest.approx(advantage.margin, rel=0.01)


def test_known_ratings_are_recovered_from_an_uneven_schedule():
    truth = {"a": 300, "b": 200, "c": 50, "d": -50, "e": -150, "f": -350}
    # b mostly meets the best and e the worst, so that e has the better score of the two.
    schedule = {"ab": 3000, "ef": 3000, "bc": 900, "cd": 1500, "de": 900, "ad": 300, "cf": 40}
    evidence = RatingData()
    for game in games(truth, schedule, World(draws=0.3, colour_bias=0.5), random.Random(1)):
        evidence.add(*game)
    ratings = fit_ratings(list(truth), evidence)
    assert {name: rating.elo for name, rating in ratings.items()} == pytest.approx(truth, abs=15)


def test_the_same_score_is_surer_from_split_pairs_than_from_swept_ones():
    split = rate("ab", {"ab": [SPLIT] * 40 + [SWEPT, LOST] * 5})["a"]
    swept = rate("ab", {"ab": [SWEPT, LOST] * 25})["a"]
    assert split.elo == swept.elo == 0
    assert width(swept) / width(split) == pytest.approx(math.sqrt(5), rel=0.05)


def test_playing_the_same_games_again_changes_nothing():
    matches = {"ab": [SWEPT, SPLIT, DRAWN], "bc": [SWEPT, LOST], "ac": [SWEPT] * 3}
    assert rate("abc", matches, rounds=50) == rate("abc", matches)


def test_a_short_win_that_keeps_coming_up_weighs_in_the_rating():
    evidence = RatingData()
    for pair in range(100):
        evidence.add(pair, "a", "b", 1, "the same trap")
        evidence.add(pair, "b", "a", 1, pair)
    assert fit_ratings("ab", evidence)["a"].elo == 0


def test_an_agent_without_games_has_no_rating():
    assert fit_ratings([], RatingData()) == {}
    assert rate("ab", {}) == {"a": Rating(), "b": Rating()}
    assert rate("abc", {"ab": [SPLIT], "cc": [SPLIT]})["c"] == Rating(None, None, None, None)


def test_games_of_agents_not_named_are_left_out():
    assert rate("ab", {"ab": [SPLIT], "ac": [SWEPT]}) == rate("ab", {"ab": [SPLIT]})


@pytest.mark.parametrize("result", [DRAWN, SPLIT])
def test_results_that_never_vary_leave_room_for_one_that_does(result):
    rating = rate("ab", {"ab": [result] * 100})["a"]
    assert str(rating.elo) == "0.0"
    assert 2 * rating.high == pytest.approx(elo_of(102 / 200), rel=0.05)


def test_winning_every_game_is_finite_and_shown_once_there_are_enough():
    assert rate("ab", {"ab": [SWEPT]})["a"].low < 0
    assert 0 < rate("ab", {"ab": [SWEPT] * 10})["a"].low < 400


def test_a_field_in_which_the_better_agent_always_wins_is_fitted_to_the_end():
    names = [f"{rank:02}" for rank in range(60)]
    ratings = rate(names, dict.fromkeys(itertools.combinations(names, 2), (SWEPT,)))
    virtual = 1 / 59
    for rank, name in enumerate(names):
        gaps = [ratings[name].elo - ratings[other].elo for other in names if other != name]
        expected = sum(expected_score(gap) * (2 + virtual) for gap in gaps)
        assert expected == pytest.approx(2 * (59 - rank) + 0.5, abs=1e-4)


def test_upsets_across_a_vast_gap_leave_the_fit_finite():
    names = [f"{rank:02}" for rank in range(30)]
    ladder = dict.fromkeys(itertools.pairwise(names), (SWEPT,) * 100)
    upsets = {("flaky", names[0]): [SWEPT], ("flaky", names[-1]): [LOST]}
    ratings = rate([*names, "flaky"], ladder | upsets)
    assert all(0 < width(rating) < math.inf for rating in ratings.values())
    assert ratings[names[0]].elo > ratings["flaky"].elo > ratings[names[-1]].elo


def test_groups_that_never_met_are_labelled_and_rated_apart():
    ratings = rate("abcde", {"ab": [SWEPT], "cd": [SWEPT], "de": [SPLIT]})
    assert [rating.group for rating in ratings.values()] == [2, 2, 1, 1, 1]
    assert ratings["a"] == replace(rate("ab", {"ab": [SWEPT]})["a"], group=2)


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(
    st.dictionaries(
        st.sampled_from(list(itertools.combinations("abcdef", 2))),
        st.tuples(st.sampled_from([SWEPT, SPLIT, DRAWN, LOST]), st.sampled_from([1, 2, 100])),
    )
)
def test_any_results_give_finite_intervals_around_a_mean_of_0(matches):
    ratings = rate("abcdef", {names: [kind] * times for names, (kind, times) in matches.items()})
    rated = [rating for rating in ratings.values() if rating.group]
    assert len(rated) == len(set(itertools.chain(*matches)))
    for rating in rated:
        assert -math.inf < rating.low < rating.elo < rating.high < math.inf
        group = [other.elo for other in rated if other.group == rating.group]
        assert sum(group) == pytest.approx(0, abs=1e-4)
