"""The messages of spectators. Each is a whole snapshot, so a latecomer has missed nothing."""

from plycourt_protocol.messages.base import Message
from plycourt_protocol.messages.playing import Board
from plycourt_protocol.records import Standing


class Live(Message, frozen=True, kw_only=True):
    played: int
    total: int | None
    seconds_left: float | None
    finished: bool
    boards: list[Board]


class Standings(Message, frozen=True, kw_only=True):
    title: str
    standings: list[Standing]
    crosstable: list[list[tuple[int, int, int] | None]]
    """The row's wins, draws and losses against the column, both in the order of `standings`."""


ToSpectator = Live | Standings
