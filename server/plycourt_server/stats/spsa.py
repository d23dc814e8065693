"""SPSA: finding good numbers from nothing but the results of games.

Each pair of games is between two sets of values, which lie on opposite sides of the present ones in
every number at once. All then take a step towards the winner's. One pair says little, but costs the
same for fifty numbers as for one.

A results file does not hold each game's values, so what this does with a seed must never change.
"""

import math
import random
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

DEFAULT_REACH = 0.2  # of a range: how far to each side the last pair's values lie
DEFAULT_PACE = 0.12  # the last step for each point of lead, in ranges, times the root of the pairs
REACH_DECAY, STEP_DECAY = 0.101, 0.602  # the exponents that Spall recommends
DIGITS = 3  # of a range's width, to which a real number is rounded

Values = tuple[float, ...]


class Range(Struct, frozen=True):
    """A number to tune. If `start` is an int, so are all of its values."""

    name: str
    low: int | float
    high: int | float
    start: int | float


class Trial(NamedTuple):
    """The two sets of values that meet in one pair of games.

    `signs` says for each number whether `plus` lies above the present value (1) or below it (-1).
    """

    plus: Values
    minus: Values
    signs: tuple[int, ...]


class Spsa:
    """The optimiser, which proposes trials and moves its values by their results.

    Trials may be proposed ahead of their results, but the results must then be given in the same
    order. `path` gains one entry for each result.
    """

    def __init__(
        self, ranges: Sequence[Range], pairs: int, seed: int, reach: float, pace: float
    ) -> None:
        self._ranges = ranges
        self._pairs = pairs
        self._random = random.Random(seed).random
        self._reach = reach
        self._last_step = pace / math.sqrt(pairs)
        self._proposed = 0
        self.bounds = [(each.low, each.high) for each in ranges]
        """The lowest and highest value of each number. A caller may narrow them at any time."""
        self.path: list[Values] = [tuple(each.start for each in ranges)]
        """The values at the start, and after each result."""

    @property
    def best(self) -> Values:
        """The values to recommend: the mean of the path's later half, steadier than its end."""
        means = map(fmean, zip(*self.path[len(self.path) // 2 :], strict=True))
        return tuple(self._settle(place, mean, 0.5) for place, mean in enumerate(means))

    def propose(self) -> Trial:
        """Choose the next two sets of values to play each other."""
        self._proposed += 1
        reach = self._reach * (self._pairs / self._proposed) ** REACH_DECAY
        sides = []
        for place, centre in enumerate(self.path[-1]):
            sign = 1 if self._random() < 0.5 else -1
            rounding = self._random()
            away = sign * reach * self._scale(place)
            plus, minus = (self._settle(place, centre + way * away, rounding) for way in (1, -1))
            sides.append((plus, minus, sign))
        return Trial(*zip(*sides, strict=True))

    def update(self, trial: Trial, lead: float) -> None:
        """Step towards the trial's winner. `lead` is the wins of `trial.plus` less its losses."""
        warm_up = self._pairs / 10
        decay = ((warm_up + self._pairs) / (warm_up + len(self.path))) ** STEP_DECAY
        step = self._last_step * decay * lead
        moved = (
            self._within(place, centre + step * sign * self._scale(place))
            for place, (centre, sign) in enumerate(zip(self.path[-1], trial.signs, strict=True))
        )
        self.path.append(tuple(moved))

    def _scale(self, place: int) -> float:
        """The width of a number's range, or more if both sides would round to the same integer."""
        each = self._ranges[place]
        return max(each.high - each.low, 0.5 / self._reach if isinstance(each.start, int) else 0)

    def _within(self, place: int, value: float) -> float:
        low, high = self.bounds[place]
        return min(max(value, low), high)

    def _settle(self, place: int, value: float, rounding: float) -> float:
        """Round a value and keep it in bounds. `rounding`, from 0 to 1, is added to an integer's.

        When that is drawn at random, an integer is right on average, and so can creep to the next.
        """
        each = self._ranges[place]
        if isinstance(each.start, int):
            return self._within(place, math.floor(value + rounding))
        digits = DIGITS - math.floor(math.log10(each.high - each.low))
        return float(self._within(place, round(value, digits)))
