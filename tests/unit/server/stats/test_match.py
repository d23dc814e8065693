import itertools
import math

import pytest

from plycourt_server.stats.match import (
    advantage_from_games,
    advantage_from_pairs,
    elo_of,
    expected_score,
)


def test_games_give_the_figures_of_fastchess():
    advantage = advantage_from_games(wins=136, losses=96, draws=111)
    assert (advantage.elo, advantage.margin) == pytest.approx((40.70, 30.43), abs=0.005)
    assert advantage.superiority == pytest.approx(0.9960, abs=0.00005)


def test_pairs_give_the_figures_of_fastchess():
    ahead = advantage_from_pairs([34, 54, 63, 64, 75])
    assert (ahead.elo, ahead.margin) == pytest.approx((55.58, 27.65), abs=0.005)
    behind = advantage_from_pairs([332, 433, 498, 333, 334])
    assert (behind.elo, behind.margin) == pytest.approx((-8.64, 10.33), abs=0.005)
    assert behind.superiority == pytest.approx(0.0505, abs=0.00005)


def test_400_elo_are_odds_of_ten_to_one():
    assert expected_score(400) == pytest.approx(10 / 11)
    assert elo_of(1 / 11) == pytest.approx(-400)


def test_any_counts_give_a_finite_interval_with_some_width():
    for counts in itertools.product((0, 1, 7, 10**6), repeat=5):
        advantage = advantage_from_pairs(counts)
        assert -math.inf < advantage.low < advantage.elo < advantage.high < math.inf
        assert 0 <= advantage.superiority <= 1
        assert advantage_from_pairs(counts[::-1]).low == pytest.approx(-advantage.high, abs=1e-3)


def test_no_games_say_nothing():
    advantage = advantage_from_games(wins=0, draws=0, losses=0)
    assert (advantage.elo, advantage.superiority) == (0, 0.5)
    assert advantage.margin > 600


def test_one_win_proves_nothing_and_twenty_do():
    assert advantage_from_games(wins=1, draws=0, losses=0).low < 0
    assert advantage_from_games(wins=20, draws=0, losses=0).low > 0


def test_another_win_raises_the_elo_right_up_to_a_clean_sweep():
    elos = [advantage_from_games(wins=wins, draws=0, losses=40 - wins).elo for wins in range(41)]
    assert all(less < more for less, more in itertools.pairwise(elos))


@pytest.mark.parametrize("counts", [[1, 2, 3], [1, 1, -1, 1, 1], [1, 1, math.nan, 1, 1]])
def test_impossible_counts_are_refused(counts):
    with pytest.raises(ValueError, match="5 counts of zero or more"):
        advantage_from_pairs(counts)
