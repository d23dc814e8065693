"""The interface between a client and any kind of agent: `Player`, `Budget` and `Choice`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from plycourt_protocol.games.interface import State

if TYPE_CHECKING:
    from plycourt_protocol.wire.limits import Limits, TurnLimits

MOVES_TO_GO = 15  # a game's clock is shared out as if this many moves were always left
NO_LIMITS = {
    "depth": None,
    "nodes": None,
    "move_time": None,
    "clock": None,
    "increment": 0.0,
    "cpu_time": None,
    "watchdog": None,
}
"""The value of each limit that a turn's message leaves out."""

BEFORE_COMPILING: list[Callable[[], None]] = []
"""Functions to call before a player compiles, which is slow, so that the referee can be told."""


@dataclass(frozen=True)
class Budget:
    """What a player may spend on the move in hand. A bot's `limits` argument is one of these."""

    depth: int | None = None
    """Plies to search, or None for any number."""
    nodes: int | None = None
    """Positions to visit, or None for any number."""
    seconds: float | None = None
    """Time for this move: the move time, or a fair share of the clock or the CPU budget."""
    clock: float | None = None
    """Time left for the rest of the game when this turn began, if there is a clock."""
    increment: float = 0.0
    """Time added to the clock after each move."""
    started: float = field(default_factory=perf_counter)
    """When the turn began, by `perf_counter`."""
    longest: float | None = None
    """The most that this move should take, for an agent that plans its own use of the clock."""
    moves: Sequence[Any] = ()
    """The moves played so far, the opening's included, each as `game.legal_moves` listed it."""
    max_wait: float = math.inf
    """How long the referee will wait for this move: the move time, the clock or the watchdog."""

    def time_left(self) -> float:
        """Return the seconds left for this move.

        With no time limit, that is how much longer the referee will wait.
        """
        seconds = self.max_wait if self.seconds is None else self.seconds
        return self.started + seconds - perf_counter()

    @classmethod
    def for_turn(cls, limits: "Limits | TurnLimits", moves: Sequence[Any] = ()) -> "Budget":
        """Make the budget for a turn that begins now.

        `seconds` is the smallest share that any time limit allows. No one move may take more than
        half of the clock, or a quarter of the CPU time that is left.
        """
        waits = (limits.move_time, limits.clock, limits.watchdog)
        max_wait = min((wait for wait in waits if wait is not None), default=math.inf)
        shares = [] if limits.move_time is None else [limits.move_time]
        caps = shares.copy()
        if limits.clock is not None:
            shares.append(limits.clock / MOVES_TO_GO + limits.increment)
            caps.append(limits.clock / 2)
        if limits.cpu_time is not None:
            shares.append(limits.cpu_time / MOVES_TO_GO)
            caps.append(min(limits.cpu_time / 4, max_wait))
        seconds, longest = min(shares + caps, default=None), min(caps, default=None)
        return cls(
            depth=limits.depth,
            nodes=limits.nodes,
            seconds=seconds,
            clock=limits.clock,
            increment=limits.increment,
            longest=longest,
            moves=tuple(moves),
            max_wait=max_wait,
        )


class Choice(NamedTuple):
    """A player's move, with its report of the search that found it, if it has one."""

    move: int
    search: Any = None
    """A `SearchReport`; or from a user's bot, a plain dict for `read_search` to check."""


class Player(Protocol):
    """An agent loaded for one game's rules. Loading and compiling are done by then."""

    @property
    def notes(self) -> Sequence[str]:
        """Lines that its user should see once, such as why it runs interpreted."""

    def new_game(self, seed: int) -> None:
        """Forget the last game. This runs on no clock."""

    def choose(self, state: State, budget: Budget) -> Choice:
        """Choose a move in an unfinished position, within the budget."""


class NotAMove(Exception):
    """Raised by `choose` when a user's bot returns something that is no move of the game."""
