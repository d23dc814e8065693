"""Games between imaginary agents of known strength, for checking the statistics."""

import itertools
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from plycourt_server.stats.evidence import RatingData
from plycourt_server.stats.match import expected_score
from plycourt_server.stats.ratings import fit_ratings
from plycourt_server.stats.sequential import SequentialTest, Verdict

Schedule = Mapping[tuple[str, str], int]  # the number of openings for each pairing


@dataclass(frozen=True)
class World:
    """How results arise. Each share is from 0 to 1, and none changes an agent's mean score."""

    draws: float = 0.0  # of the most draws that the mean score allows
    colour_bias: float = 0.0  # how far an opening favours one colour, so that pairs split
    agent_bias: float = 0.0  # how far it suits one agent, so that pairs are swept

    def play_pair(self, elo: float, rng: random.Random) -> tuple[float, float]:
        """The scores, moving first and second, of an agent that is `elo` the stronger."""
        mean = expected_score(elo)
        mean += self.agent_bias * min(mean, 1 - mean) * rng.choice((-1, 1))
        edge = self.colour_bias * min(mean, 1 - mean) * rng.choice((-1, 1))
        return self._play(mean + edge, rng), self._play(mean - edge, rng)

    def _play(self, mean: float, rng: random.Random) -> float:
        half_draws = self.draws * min(mean, 1 - mean)
        luck = rng.random()
        return 1.0 if luck < mean - half_draws else 0.5 if luck < mean + half_draws else 0.0


WORLDS = {
    "no draws": World(),
    "draws": World(draws=0.5),
    "colour bias, no draws": World(colour_bias=0.7),
    "colour bias, draws": World(draws=0.3, colour_bias=0.7),
    "agent bias, no draws": World(agent_bias=0.7),
}


def field(agents: int, spread: float, rng: random.Random) -> dict[str, float]:
    """True ratings of mean 0, drawn from a range `spread` wide."""
    elos = [rng.uniform(0, spread) for _ in range(agents)]
    mean = sum(elos) / agents
    return {f"agent {number}": elo - mean for number, elo in enumerate(elos)}


def round_robin(truth: Mapping[str, float], openings: int) -> Schedule:
    return dict.fromkeys(itertools.combinations(truth, 2), openings)


def games(
    truth: Mapping[str, float], schedule: Schedule, world: World, rng: random.Random
) -> Iterator[tuple[int, str, str, float, int]]:
    """The arguments of `RatingData.add` for each game. No game is a repeat."""
    pairings = (pairing for pairing, openings in schedule.items() for _ in range(openings))
    for pair, (a, b) in enumerate(pairings):
        as_first, as_second = world.play_pair(truth[a] - truth[b], rng)
        yield pair, a, b, as_first, rng.getrandbits(64)
        yield pair, b, a, 1 - as_second, rng.getrandbits(64)


def coverage(world: World, agents: int, openings: int, spread: float, runs: int) -> float:
    """The share of 95% intervals that hold the true rating, over many round robins."""
    rng = random.Random(1)
    covered = 0
    for _ in range(runs):
        truth = field(agents, spread, rng)
        evidence = RatingData()
        for game in games(truth, round_robin(truth, openings), world, rng):
            evidence.add(*game)
        for name, rating in fit_ratings(list(truth), evidence).items():
            assert rating.low is not None
            assert rating.high is not None
            covered += rating.low <= truth[name] <= rating.high
    return covered / (runs * agents)


def error_rate(world: World, elo1: float, runs: int, *, stronger: bool) -> tuple[float, float]:
    """The share of wrong verdicts in tests of 0 against `elo1`, and the mean number of pairs."""
    rng = random.Random(1)
    wrong = pairs = 0
    for _ in range(runs):
        test = SequentialTest(0, elo1)
        while test.verdict is Verdict.UNDECIDED:
            test.add(world.play_pair(elo1 if stronger else 0, rng), (rng.random(), rng.random()))
        wrong += (test.verdict is Verdict.STRONGER) != stronger
        pairs += test.pairs
    return wrong / runs, pairs / runs
