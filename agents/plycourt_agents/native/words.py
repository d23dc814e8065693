"""What tables do with 63-bit words, with the same result compiled and interpreted."""

from plycourt_agents.native.arrays import Numbers

WORD_BITS = 63
WORD = (1 << WORD_BITS) - 1


def wrapping_product(a: int, b: int) -> int:
    """The low 63 bits of the product."""
    return a * b & WORD


def mix(word: int) -> int:
    """A one-to-one map in which each bit of `word` affects every bit, shaped like SplitMix64's."""
    word = wrapping_product(word ^ word >> 30, 0x3F58476D1CE4E5B9)
    word = wrapping_product(word ^ word >> 27, 0x14D049BB133111EB)
    return word ^ word >> 31


def prefetch(table: Numbers, index: int) -> None:
    """Start fetching a word from memory, because it will be read soon. Compiled code only."""
