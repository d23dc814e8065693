"""The one stream of events that displays and spectators read."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from plycourt_protocol.messages.playing import Board
from plycourt_protocol.records import GameRecord

MOST_NOTICES = 500


class LiveGame(Protocol):
    def board(self, thinking: float = 0.0) -> Board: ...


class PositionChanged(NamedTuple):
    """A game began, or had a move played or taken back, or ended. `game` goes on changing."""

    game_id: int
    game: LiveGame


class GameSaved(NamedTuple):
    record: GameRecord


class Notice(NamedTuple):
    """Something that the organiser should be told once."""

    text: str


Event = PositionChanged | GameSaved | Notice


class Feed:
    """Readers are called on the referee's loop, so they must be quick."""

    def __init__(self, *readers: Callable[[Event], None]) -> None:
        self._readers = list(readers)
        self._noticed: set[Notice] = set()

    def subscribe(self, reader: Callable[[Event], None]) -> None:
        self._readers.append(reader)

    def publish(self, event: Event) -> None:
        for reader in self._readers:
            reader(event)

    def notice(self, text: str) -> None:
        """Publish a notice, unless it is a repeat or the agents have had their say."""
        notice = Notice(text)
        if notice not in self._noticed and len(self._noticed) < MOST_NOTICES:
            self._noticed.add(notice)
            self.publish(notice)
