import random
import tracemalloc

import pytest

from bench.simulated import World, field, games, round_robin
from plycourt_server.stats.evidence import RatingData
from plycourt_server.stats.fingerprints import Fingerprints


def test_a_repeat_is_the_same_line_with_the_same_agents_in_the_same_seats():
    evidence = RatingData()
    for pair, (first, second, line) in enumerate(["ab1", "ab1", "ba1", "ac1", "ab2"]):
        evidence.add(pair, first, second, 1, line)
    assert (evidence.games, evidence.distinct_games) == (5, 4)


def test_a_pair_is_one_sample_and_so_is_a_game_without_its_partner():
    evidence = RatingData()
    evidence.add(0, "a", "b", 1, "a sweeps this pair")
    evidence.add(1, "b", "a", 1, "this pair is split")
    evidence.add(2, "b", "a", 0.5, "alone")
    evidence.add(0, "b", "a", 0, "a sweeps this pair")
    evidence.add(1, "a", "b", 1, "this pair is split")
    tally = evidence.tallies["a", "b"]
    assert (tally.points, tally.distinct_samples) == (3.5, 3)
    assert tally.scatter(0.6) == pytest.approx((2 - 1.2) ** 2 + (1 - 1.2) ** 2 + (0.5 - 0.6) ** 2)


def test_the_order_of_the_games_does_not_matter():
    rng = random.Random(1)
    truth = field(4, 300, rng)
    played = list(games(truth, round_robin(truth, 20), World(draws=0.5), rng))
    # A few short lines for each score, so that many games are repeats.
    played = [(*game, score, (score, line % 5)) for *game, score, line in played[:-1]]
    in_order, shuffled = RatingData(), RatingData()
    for game, other in zip(played, rng.sample(played, len(played)), strict=True):
        in_order.add(*game)
        shuffled.add(*other)
    assert in_order.distinct_games < in_order.games
    assert in_order.tallies == shuffled.tallies


def test_an_impossible_score_is_refused_and_not_counted():
    evidence = RatingData()
    with pytest.raises(ValueError, match="not -1"):
        evidence.add(0, "a", "b", -1, 0)
    assert evidence.games == 0


def test_a_game_costs_a_few_bytes_even_while_it_waits_for_its_partner():
    evidence = RatingData()
    tracemalloc.start()
    for pair in range(10_000):
        evidence.add(pair, "a", "b", 1, pair)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 35 * evidence.games


def test_fingerprints_behave_as_a_set():
    rng = random.Random(1)
    compact, plain = Fingerprints(), set()
    for _ in range(5000):
        member = ("line", rng.randrange(1000))
        if rng.random() < 0.6:
            assert compact.add(member) == (member not in plain)
            plain.add(member)
        else:
            assert compact.discard(member) == (member in plain)
            plain.discard(member)
