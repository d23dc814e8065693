"""Working out which values make an agent forfeit, so that tuning can keep away from them.

A trial changes every number at once. So one is blamed only if it alone had a value that has never
played soundly, and only if that happens again.
"""

from collections import Counter, deque
from collections.abc import Sequence

from plycourt_server.stats.spsa import Range, Values

REMEMBERED = 50  # of the latest sets of values with which the agent forfeited
TO_SHUN, TO_BOUND = 2, 3  # forfeits that it takes to give up one whole number, or a range's end


class ForfeitingValues:
    """What is known of the values with which an agent forfeits.

    For each tuned number, `bounds` is the part of its range that is still in use, and `shunned`
    holds the whole values that are skipped. Bounds only narrow, and no value stops being shunned.
    """

    def __init__(self, ranges: Sequence[Range]) -> None:
        self._ranges = ranges
        self._sound = [{each.start} for each in ranges]  # of a real number, the extremes alone
        self._broken: deque[Values] = deque(maxlen=REMEMBERED)
        self.bounds = [(each.low, each.high) for each in ranges]
        self.shunned = [set[float]() for _ in ranges]

    def note_sound(self, values: Values) -> None:
        """Note values with which the agent played a game that nobody forfeited."""
        for each, sound, value in zip(self._ranges, self._sound, values, strict=True):
            sound.add(value)
            if isinstance(each.start, float):
                sound &= {min(sound), max(sound)}

    def note_broken(self, values: Values) -> None:
        """Note values with which the agent forfeited, and give up any that are now to blame."""
        self._broken.append(values)
        blamed: list[list[float]] = [[] for _ in self._ranges]
        for broken in self._broken:
            places = [place for place, v in enumerate(broken) if self._is_untried(place, v)]
            if len(places) == 1:
                blamed[places[0]].append(broken[places[0]])
        for place, suspects in enumerate(blamed):
            self._keep_from(place, suspects)

    def avoid(self, values: Values, centre: Values) -> Values:
        """Return the nearest values that are still in use.

        A shunned value gives way to the next one further from `centre`, so that the search can
        still pass beyond it.
        """
        return tuple(map(self._nearest, range(len(values)), values, centre))

    def _is_untried(self, place: int, value: float) -> bool:
        sound = self._sound[place]
        return (
            value not in sound if isinstance(value, int) else not min(sound) <= value <= max(sound)
        )

    def _keep_from(self, place: int, suspects: list[float]) -> None:
        is_whole = isinstance(self._ranges[place].start, int)
        if is_whole:
            self.shunned[place] |= {v for v, times in Counter(suspects).items() if times >= TO_SHUN}
        low, high = self.bounds[place]
        least, most = min(self._sound[place]), max(self._sound[place])
        below = [value for value in suspects if value < least]
        above = [value for value in suspects if value > most]
        if _are_enough(below, is_whole):
            low = max(low, max(below) + 1 if is_whole else (max(below) + least) / 2)
        if _are_enough(above, is_whole):
            high = min(high, min(above) - 1 if is_whole else (min(above) + most) / 2)
        self.bounds[place] = (low, high)

    def _nearest(self, place: int, value: float, centre: float) -> float:
        low, high = self.bounds[place]
        way = 1 if value >= centre else -1
        steps = range(len(self.shunned[place]) + 1)
        near = (value + sign * way * step for step in steps for sign in (1, -1))
        allowed = (v for v in near if low <= v <= high and v not in self.shunned[place])
        return next(allowed, self._ranges[place].start)


def _are_enough(suspects: list[float], is_whole: bool) -> bool:
    return len(suspects) >= TO_BOUND and not (is_whole and len(set(suspects)) == 1)
