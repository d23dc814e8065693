"""The messages of spectators. docs/protocol.md is the reference."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.messages.base import Message, Name, Number
from plycourt_protocol.wire.messages.playing import Board
from plycourt_protocol.wire.records import Frame, GameResult, MoveRecord, Reason, Side, Standing

MAX_LISTED = 100


class GameBrief(Struct, frozen=True, kw_only=True):
    """A game as one line of a list."""

    id: int
    game: str
    first: str
    second: str
    winner: Side | None
    reason: Reason
    plies: int


class Mistake(Struct, frozen=True, kw_only=True):
    """A move that made its player's outcome under perfect play worse."""

    ply: int
    """Counted from 1, the opening included."""
    remark: str
    analyze: str = ""
    """The command that looks into its position."""


class Evidence(Struct, frozen=True, kw_only=True):
    """A sequential test's log-likelihood ratio, and the bounds at which it stops."""

    ratio: float
    lower: float
    upper: float


class Place(Struct, frozen=True, kw_only=True):
    """Who a row of a league's standings stands for. The row itself is named after a version."""

    name: str
    number: int | None
    """Of the version. None for the staff, and for a student who has none playing."""
    staff: bool
    provisional: bool


class LeagueState(Struct, frozen=True, kw_only=True):
    places: list[Place]
    anchor: str
    deadline: str | None
    settled: bool


class BracketMatch(Struct, frozen=True, kw_only=True):
    """One match of a knockout, whether it is to come, under way or decided.

    Each pair holds the upper line of the bracket, and then the lower.
    """

    names: tuple[str | None, str | None]
    """A name is None until the match that supplies it is decided, and on a bye's lower line."""
    seeds: tuple[int | None, int | None]
    """The top seed is 1."""
    points: tuple[float, float]
    """What each has scored in this match so far: 1 for a win, and a half for a draw."""
    winner: str | None
    """The name of the entrant who goes through, once that is decided."""
    decided_by: Literal["bye", "points", "extra_pairs", "seed"] | None


class BracketRound(Struct, frozen=True, kw_only=True):
    """One round of a knockout, such as "Quarter-finals". The last round's winner is the champion.

    The winner of match `i` goes to match `i // 2` of the next round, on its line `i % 2`.
    """

    name: str
    matches: list[BracketMatch]


# From a spectator. Each request replaces the one before, and its answers repeat its number.


class ListGames(Message, frozen=True, kw_only=True):
    request: Number = 0
    a: Name | None = None
    b: Name | None = None
    skip: Number = 0
    most: Annotated[int, Meta(ge=1, le=MAX_LISTED)] = MAX_LISTED


class ShowGame(Message, frozen=True, kw_only=True):
    request: Number = 0
    game_id: Number


class ShowInvitation(Message, frozen=True, kw_only=True):
    request: Number = 0
    code: Name


# From the referee, unasked. Each is a whole snapshot, so a latecomer has missed nothing.


class Live(Message, frozen=True, kw_only=True):
    played: int
    total: int | None
    seconds_left: float | None
    finished: bool
    boards: list[Board]
    evidence: Evidence | None = None


class Standings(Message, frozen=True, kw_only=True):
    title: str
    standings: list[Standing]
    crosstable: list[list[tuple[int, int, int] | None]]
    """The row's wins, draws and losses against the column, both in the order of `standings`."""
    game: str = ""
    terms: str = ""
    """The limits, if everyone has the same."""
    conclusion: str | None = None
    """What a sequential test has found so far."""
    agents: int = 0
    """How many there are, of whom `standings` may hold only the first."""
    latest: list[GameBrief] = []  # noqa: RUF012
    league: LeagueState | None = None
    bracket: list[BracketRound] | None = None


class Notices(Message, frozen=True, kw_only=True):
    """For the organiser only."""

    notices: list[str]


# From the referee, in answer


class GameList(Message, frozen=True, kw_only=True):
    request: int = 0
    total: int
    games: list[GameBrief]


class InPlay(Message, frozen=True, kw_only=True):
    """Sent again as the game goes on, until its `Replay` can be."""

    request: int = 0
    board: Board


class Replay(Message, frozen=True, kw_only=True):
    request: int = 0
    result: GameResult
    verdict: str
    frames: list[Frame]
    """The empty board, and then the board after each move."""
    log: list[MoveRecord]
    mistakes: list[Mistake] | None
    """None if no move of the game has been graded."""
    output: tuple[str, str]
    """Empty, except for the organiser, and at a league for the bot's own student."""
    withheld: bool = False
    """Whether a player that forfeited printed something that is left out here."""


class Invitation(Message, frozen=True, kw_only=True):
    request: int = 0
    host: str
    game: str
    side: Side | None
    """The friend's; None if it will be drawn."""
    moves: list[str]
    limits: Limits


class Unavailable(Message, frozen=True, kw_only=True):
    request: int = 0
    message: str


SpectatorRequest = ListGames | ShowGame | ShowInvitation
ToSpectator = Live | Standings | Notices | GameList | InPlay | Replay | Invitation | Unavailable
