"""The one stream of events that displays and spectators read."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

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

    kind: Literal["note", "failed_to_start", "changed", "host", "rules"]
    """A `note` is in an agent's own words."""
    text: str
    agent: str | None = None

    def __str__(self) -> str:
        return self.text if self.agent is None else f"{self.agent}: {self.text}"


class News(NamedTuple):
    """A line for the organiser's log, which is not kept."""

    text: str


Event = PositionChanged | GameSaved | Notice | News


class Feed:
    """Carries events from the games to whatever shows or keeps them, unknown to the games.

    Readers are called on the referee's loop, so they must be quick.
    """

    def __init__(self, *readers: Callable[[Event], None]) -> None:
        self._readers = list(readers)
        self._noticed: dict[Notice, None] = {}

    def subscribe(self, reader: Callable[[Event], None]) -> None:
        self._readers.append(reader)

    def on_notice(self, reader: Callable[[Notice], None]) -> None:
        """`reader` is given those so far too, so that it matters not who starts first."""
        for notice in self._noticed:
            reader(notice)
        self.subscribe(lambda event: reader(event) if isinstance(event, Notice) else None)

    def publish(self, event: Event) -> None:
        for reader in self._readers:
            reader(event)

    def notice(self, notice: Notice) -> None:
        """Publish a notice, unless it is a repeat or the agents have had their say."""
        if notice not in self._noticed and len(self._noticed) < MOST_NOTICES:
            self._noticed[notice] = None
            self.publish(notice)
