"""Small pieces of sentences."""

from collections.abc import Iterable


def listed(words: Iterable[object]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    *others, last = [str(word) for word in words] or [""]
    return f"{', '.join(others)} and {last}" if others else last
