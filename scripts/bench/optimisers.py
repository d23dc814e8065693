"""Which optimiser `tune` should use, on made-up agents whose true strength is known.

An agent loses Elo with the square of its distance from the best values, more in some numbers than
in others, and starts 200 below the best. Each game is drawn by that strength. Every optimiser has
the pairs of games that `tune` has by default. CMA-ES, of the `cmaes` package, plays each candidate
against its mean, at whichever of a few settings does best for that size.
"""

import math
import random
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

from bench.common import Targets, use_peers
from plycourt_server.stats.match import expected_score
from plycourt_server.stats.spsa import DEFAULT_PACE, DEFAULT_REACH, Range, Spsa, Trial

PAIRS, PAIRS_AHEAD, RUNS, SHORTFALL = 1400, 16, 30, 200
SIZES = (1, 4, 12, 50)


class MadeUpAgent:
    def __init__(self, size: int, seed: int) -> None:
        self._chance = chance = random.Random(seed)
        self._best = [chance.uniform(0.2, 0.8) for _ in range(size)]
        ways = (chance.choice((-1, 1)) * chance.uniform(0.15, 0.5) for _ in range(size))
        self.start = [min(max(b + way, 0.0), 1.0) for b, way in zip(self._best, ways, strict=True)]
        self._weights = [chance.lognormvariate(0, 1) for _ in range(size)]
        scale = -SHORTFALL / self.elo(self.start)
        self._weights = [scale * weight for weight in self._weights]

    def elo(self, values: Sequence[float]) -> float:
        terms = zip(self._weights, values, self._best, strict=True)
        return -sum(weight * (value - best) ** 2 for weight, value, best in terms)

    def lead(self, a: Sequence[float], b: Sequence[float]) -> int:
        score = expected_score(self.elo(a) - self.elo(b))
        return sum(1 if self._chance.random() < score else -1 for _ in range(2))


def by_spsa(reach: float, pace: float, agent: MadeUpAgent, seed: int) -> Sequence[float]:
    ranges = [Range("", 0.0, 1.0, start) for start in agent.start]
    spsa = Spsa(ranges, PAIRS, seed, reach, pace)
    trials: deque[Trial] = deque(spsa.propose() for _ in range(PAIRS_AHEAD))
    for _ in range(PAIRS):
        trial = trials.popleft()
        spsa.update(trial, agent.lead(trial.plus, trial.minus))
        trials.append(spsa.propose())
    return spsa.best


def by_cma(population: int, pairs: int, agent: MadeUpAgent, seed: int) -> Sequence[float]:
    import numpy as np
    from cmaes import CMA

    start = [*agent.start, 0.5][: max(2, len(agent.start))]  # it needs two numbers
    bounds = np.array([[0.0, 1.0]] * len(start))
    cma = CMA(np.array(start), 0.2, bounds, seed=seed, population_size=population)
    for _ in range(PAIRS // (population * pairs)):
        mean, told = list(cma.mean[: len(agent.start)]), []
        for candidate in [cma.ask() for _ in range(population)]:
            values = list(candidate[: len(mean)])
            told.append((candidate, -sum(agent.lead(values, mean) for _ in range(pairs))))
        cma.tell(told)
    return list(cma.mean[: len(agent.start)])


def gain(optimise: Callable[[MadeUpAgent, int], Sequence[float]], size: int) -> float:
    agents = (MadeUpAgent(size, seed) for seed in range(RUNS))
    return SHORTFALL + fmean(a.elo(optimise(a, 1000 + seed)) for seed, a in enumerate(agents))


def main() -> None:
    use_peers()
    targets = Targets()
    for size in SIZES:
        ours = gain(partial(by_spsa, DEFAULT_REACH, DEFAULT_PACE), size)
        # OpenBench's last step is r_end c_end for each point of lead.
        theirs = gain(partial(by_spsa, 0.05, 0.002 * 0.05 * math.sqrt(PAIRS)), size)
        cma = max(
            gain(partial(by_cma, *each), size) for each in ((10, 4), (20, 2), (50, 1), (100, 1))
        )
        figure = f"{ours:.0f}, against {theirs:.0f} by OpenBench's settings and {cma:.0f} by CMA-ES"
        what = f"Elo gained of {SHORTFALL}, with {size} to tune"
        targets.check(what, figure, "within 5 of the best", ours >= max(theirs, cma) - 5)
    targets.finish()


if __name__ == "__main__":
    main()
