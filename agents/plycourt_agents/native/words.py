"""Arithmetic on 63-bit words for hash tables, with the same result compiled and interpreted."""

from plycourt_agents.native.arrays import Numbers

WORD_BITS = 63
WORD = (1 << WORD_BITS) - 1


def wrapping_product(a: int, b: int) -> int:
    """Return the low 63 bits of the product."""
    return a * b & WORD


def mix(word: int) -> int:
    """Scramble a word one to one, so that each bit affects every other, as SplitMix64 does."""
    word = wrapping_product(word ^ word >> 30, 0x3F58476D1CE4E5B9)
    word = wrapping_product(word ^ word >> 27, 0x14D049BB133111EB)
    return word ^ word >> 31


def prefetch(table: Numbers, index: int) -> None:
    """Start fetching a word that will be read soon. In the interpreter this does nothing."""
