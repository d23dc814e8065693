"""The transposition table: what earlier searches found, by a hash of the position.

An entry is two 64-bit words, of which the second is the value:

    | the hash's low 41 bits | depth (8) | bound (2) | best move (12) |

The hash's high bits choose the place, and the newest entry takes it.
"""

from collections.abc import Callable
from itertools import count

from plycourt_agents.engine.memory import MOVE_BITS, NO_MOVE, Engine
from plycourt_agents.native.words import WORD, WORD_BITS, mix
from plycourt_protocol.games.interface import Game, State

DEPTH_SHIFT, CHECK_SHIFT = MOVE_BITS + 2, MOVE_BITS + 10
CHECK = WORD >> CHECK_SHIFT
MAX_NUMBERED = 500_000

AT_LEAST = 1
AT_MOST = 2
TO_THE_END = 255
"""The depth stored for a search that used no estimate, whose value holds at every depth."""

NOTHING = NO_MOVE
"""An entry with no depth, no bound and no move."""


def hash_of(game: Game, state: State) -> int:
    """Hash a built-in game's state, which is a tuple of ints."""
    key, salt = 0, 1
    for field in state:
        for shift in range(0, game.bits, WORD_BITS):  # once, unless the board is very large
            salt = mix(salt)
            key ^= mix(field >> shift & WORD ^ salt)
    return key


def numbering() -> Callable[[Game, State], int]:
    """Make a `hash_of` for an external game, which numbers its states as it meets them.

    Python's own hashes of those states may well collide.
    """
    numbers: dict[State, int] = {}
    unused = count(1)

    def number_of(game: Game, state: State) -> int:
        if len(numbers) > MAX_NUMBERED:
            numbers.clear()
        return mix(numbers.setdefault((state.own, state.ply), next(unused)))

    return number_of


def place_of(engine: Engine, key: int) -> int:
    """Return the index of a key's entry. Scaling, unlike masking, suits a table of any size."""
    return 2 * ((key >> 32) * (len(engine.entries) >> 1) >> 31)


def is_worth_it(engine: Engine, depth: int) -> bool:
    """Whether to use the table. A shallow search is quicker than fetching an entry from memory."""
    return engine.use_table and depth >= 3


def look_up(engine: Engine, key: int) -> tuple[int, float]:
    """Return the position's entry and value. If the entry is `NOTHING`, ignore the value."""
    place = place_of(engine, key)
    entry: int = engine.entries[place]
    return entry if entry >> CHECK_SHIFT == key & CHECK else NOTHING, engine.values[place + 1]


def store(engine: Engine, key: int, depth: int, bound: int, move: int, value: float) -> None:
    """Write a position's entry and value over whatever was in its place."""
    place = place_of(engine, key)
    engine.entries[place] = (
        (key & CHECK) << CHECK_SHIFT | depth << DEPTH_SHIFT | bound << MOVE_BITS | move
    )
    engine.values[place + 1] = value


def bound_of(value: float, alpha: float, beta: float) -> int:
    """Return what a search between these thresholds has shown of the true value.

    That is `AT_LEAST`, `AT_MOST`, or both bits if the value is exact.
    """
    return (AT_LEAST if value > alpha else 0) | (AT_MOST if value < beta else 0)


def depth_in(entry: int) -> int:
    """Return the depth to which an entry's position was searched."""
    return entry >> DEPTH_SHIFT & 255


def move_in(entry: int) -> int:
    """Return an entry's best move, or `NO_MOVE`."""
    return entry & NO_MOVE


def is_outside(entry: int, value: float, alpha: float, beta: float) -> bool:
    """Whether the entry puts the true value beyond a threshold.

    An exact value between them is searched again, which is cheap and keeps the path whole.
    """
    bound = entry >> MOVE_BITS
    return (bound & AT_LEAST != 0 and value >= beta) or (bound & AT_MOST != 0 and value <= alpha)
