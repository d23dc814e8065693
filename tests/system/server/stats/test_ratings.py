"""The checks of the ratings that take long, or start a process."""

import subprocess
import sys

import pytest

from bench.simulated import WORLDS, coverage


@pytest.mark.parametrize("world", WORLDS)
def test_intervals_cover_the_truth_in_a_tournament_of_6_agents_and_120_games(world):
    assert 0.93 <= coverage(WORLDS[world], agents=6, openings=4, spread=600, runs=350) <= 0.97


@pytest.mark.parametrize("world", ["colour bias, draws", "agent bias, no draws"])
def test_intervals_cover_the_truth_with_one_pair_for_each_pairing(world):
    assert 0.93 <= coverage(WORLDS[world], agents=16, openings=1, spread=800, runs=120) <= 0.97


def test_numpy_is_not_loaded_before_there_is_something_to_fit():
    program = (
        "import sys; from plycourt_server.stats import evidence, ratings, sequential;"
        "ratings.fit_ratings(['a'], evidence.RatingData()); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-P", "-c", program]).returncode == 0
