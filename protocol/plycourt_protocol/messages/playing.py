"""The messages that join a referee and play a game."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from plycourt_protocol.limits import Limits, TurnLimits
from plycourt_protocol.messages import LONGEST_NOTE, MOST_NOTES
from plycourt_protocol.messages.base import Message, Name, Number
from plycourt_protocol.records import Position, Reason, Side
from plycourt_protocol.search_report import SearchReport

# From a client


class Hello(Message, frozen=True, kw_only=True):
    role: Literal["player", "spectator"] = "player"
    token: Name | None = None
    name: Name | None = None
    person: bool = False


class Ready(Message, frozen=True, kw_only=True):
    notes: Annotated[
        list[Annotated[str, Meta(max_length=LONGEST_NOTE)]], Meta(max_length=MOST_NOTES)
    ] = []  # noqa: RUF012


class Move(Message, frozen=True, kw_only=True):
    """`move` and `search` are judged apart: a bad one is no fault of the envelope."""

    turn: Number
    move: Any = None
    search: Any = None
    problem: Any = None
    """In place of a move: what the client's bot did instead of choosing one."""


class Compiling(Message, frozen=True, kw_only=True):
    """A launched agent is about to make machine code, which its next process will find cached."""


class Failure(Message, frozen=True, kw_only=True):
    """A launched agent is about to exit, because of this error."""

    report: str
    in_the_rules: str | None = None
    """The error in a line, if a game file raised it."""


class Resign(Message, frozen=True, kw_only=True):
    pass


class Undo(Message, frozen=True, kw_only=True):
    turn: Number


class Hint(Message, frozen=True, kw_only=True):
    turn: Number


# From the referee


class Welcome(Message, frozen=True, kw_only=True):
    version: str
    name: str | None = None
    token: str | None = None
    """A guest's own token, with which it can rejoin."""
    organiser: bool = False
    playing: bool = False
    """Whether this seat has a game under way, whose `start` follows."""
    menu: dict[str, list[str]] = {}  # noqa: RUF012
    """The games on offer to a guest, each with its house agents."""


class Start(Message, frozen=True, kw_only=True, omit_defaults=True):
    game_id: int | None
    """None when the turns that follow are questions outside any game."""
    game: str
    cols: int
    rows: int
    side: Side
    opponent: str | None
    seed: int
    limits: Limits
    allows: list[Literal["hint", "undo"]]
    rules: str | None = None
    """To our own client alone, from the referee that launched it: a game file's source."""


class Turn(Message, frozen=True, kw_only=True, omit_defaults=True):
    id: int
    side: Side
    moves: list[str]
    board: list[str]
    legal_moves: list[str]
    limits: TurnLimits
    setup: str | None = None
    """For `analyze`, to our own client alone: the pasted board that `moves` start from."""
    only: str | None = None
    """Likewise, and to a textbook search alone: the one move whose value is wanted."""


class Advice(Message, frozen=True, kw_only=True):
    turn: int
    move: str
    search: SearchReport | None


class Board(Message, frozen=True, kw_only=True):
    """A game in play, as a person or a spectator sees it."""

    game_id: int | None
    game: str
    first: str
    second: str
    position: Position
    clocks: tuple[float | None, float | None]
    """Each side's time for its next move, as it stood when the present turn began."""
    thinking: float
    """How long the present turn has lasted."""


class End(Message, frozen=True, kw_only=True):
    game_id: int | None
    winner: Side | None
    reason: Reason
    verdict: str
    moves: list[str]


class Error(Message, frozen=True, kw_only=True):
    message: str
    fatal: bool = False
    """Whether the referee now closes the connection."""
