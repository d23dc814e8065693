"""The transposition table: one array of 64-bit words, shared by every thread without a lock.

An entry is a single word, so it is read and written whole:

    | check (44 bits) | effort (5) | lower bound (7) | upper bound (7) |

Bounds are stored as distances from the ends of the scale, so an empty entry claims nothing.
Keys are scrambled one to one. The top bits choose a bucket and the rest are the check, so two
positions are never confused. A bucket has two entries: the one that cost most, and the latest.
"""

from plycourt_agents.native.arrays import Numbers
from plycourt_agents.native.words import wrapping_product
from plycourt_agents.solver.scores import BEYOND

# The words before the buckets.
BUCKETS = 0
KEY_BITS = 1
HALT = 2  # set when one thread has the answer, so that the others stop
BUSY = 8  # marks on the positions that some thread is searching now
BUSY_MARKS = 4096
HEADER = BUSY + BUSY_MARKS

CHECK_BITS = 44
CHECK = (1 << CHECK_BITS) - 1
SCRAMBLER = 0x1E3779B97F4A7C15  # odd, so that multiplying by it loses nothing


def fewest_words(key_bits: int) -> int:
    """Return the size of the smallest table whose bucket and check identify so long a key."""
    return HEADER + 2 * (2 << max(key_bits - CHECK_BITS, 0))


def scramble(table: Numbers, key: int) -> int:
    """Turn a key into its code, one to one, so that similar positions spread over the table."""
    bits: int = table[KEY_BITS]
    return wrapping_product(key, SCRAMBLER) & ~(-1 << bits)


def bucket_of(table: Numbers, code: int) -> int:
    """Return the index of a code's bucket. Scaling, unlike masking, suits a table of any size."""
    bucket: int = (code >> table[KEY_BITS] - 31) * table[BUCKETS] >> 31
    return HEADER + 2 * bucket


def look_up(table: Numbers, code: int) -> int:
    """Return the entry for a code, or the empty entry, 0, if there is none."""
    bucket = bucket_of(table, code)
    costliest: int = table[bucket]
    latest: int = table[bucket + 1]
    if costliest >> 19 == code & CHECK:
        return costliest
    return latest if latest >> 19 == code & CHECK else 0


def lower_bound(entry: int) -> int:
    """Return the least that an entry's position can score."""
    return (entry >> 7 & 127) - BEYOND


def upper_bound(entry: int) -> int:
    """Return the most that an entry's position can score."""
    return BEYOND - (entry & 127)


def store(table: Numbers, code: int, known: int, score: int, alpha: int, nodes: int) -> None:
    """Add to the entry `known` the bound `score`, which a search of `nodes` positions found."""
    if score > alpha:
        bounds = score + BEYOND << 7 | known & 127
    else:
        bounds = known & 127 << 7 | BEYOND - score
    effort = min(nodes.bit_length(), 31)
    bucket = bucket_of(table, code)
    costliest = table[bucket]
    if costliest >> 19 != code & CHECK and costliest >> 14 & 31 > effort:
        bucket += 1
    table[bucket] = (code & CHECK) << 19 | effort << 14 | bounds


def busy_mark(code: int) -> int:
    """Return the index of the word that shows whether some thread is searching this position."""
    return BUSY + (code >> 30 & BUSY_MARKS - 1)
