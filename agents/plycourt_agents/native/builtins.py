"""What numba lacks of `sum`, `min`, `max` and `sorted`, or does otherwise than Python.

A key function cannot be passed, so these take a list of (key, item) pairs.
"""

import sys
from math import isfinite
from operator import add
from typing import Any

COMPENSATED = sys.version_info >= (3, 12)  # since then, `sum` makes up for floats' rounding


def add_to_sum(total: Any, lost: Any, item: Any) -> tuple[Any, Any]:
    """One step of Neumaier's summation. A last digit matters, as it decides ties between moves."""
    new = add(total, item)
    if COMPENSATED:
        lost += total - new + item if abs(total) >= abs(item) else item - new + total
    return new, lost


def finish_sum(total: Any, lost: Any) -> Any:
    return total + lost if isfinite(lost) else total


def extreme(pairs: Any, largest: bool) -> Any:
    """The first of the items with the largest key, or the smallest."""
    if not pairs:
        raise ValueError
    best = pairs[0]
    for pair in pairs:
        if pair[0] > best[0] if largest else pair[0] < best[0]:
            best = pair
    return best[1]


def extreme_or(pairs: Any, largest: bool, default: Any) -> Any:
    return extreme(pairs, largest) if pairs else default


def in_order(pairs: Any, reverse: bool) -> Any:
    """Items with equal keys keep their order, which numba's own sort does not promise."""
    for end in range(1, len(pairs)):
        pair, place = pairs[end], end
        while place and (
            pair[0] > pairs[place - 1][0] if reverse else pair[0] < pairs[place - 1][0]
        ):
            pairs[place] = pairs[place - 1]
            place -= 1
        pairs[place] = pair
    return [pair[1] for pair in pairs]
