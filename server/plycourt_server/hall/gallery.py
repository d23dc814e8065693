"""Spectators. They are sent snapshots on a timer, so no number of them can slow a game."""

from dataclasses import dataclass, field

import trio

from plycourt_protocol import __version__, codec
from plycourt_protocol.errors import ProtocolError
from plycourt_protocol.messages.base import Message
from plycourt_protocol.messages.playing import Welcome
from plycourt_protocol.messages.watching import Live, Standings
from plycourt_protocol.records import Standing
from plycourt_server.network.link import Link, Violation
from plycourt_server.tournament.scoreboard import Scoreboard

REFRESH_SECONDS = 0.25
MOST_BOARDS = 12
MOST_STANDINGS = 100


@dataclass
class _Snapshot:
    """A message encoded once, however many are sent it."""

    message: Message
    _encoded: dict[bool, bytes] = field(default_factory=dict)

    def send_to(self, link: Link) -> None:
        if link.uses_json not in self._encoded:
            self._encoded[link.uses_json] = codec.encode(self.message, as_json=link.uses_json)
        link.send_encoded(self._encoded[link.uses_json])


class Spectator:
    def __init__(self, gallery: "Gallery", link: Link, organiser: bool) -> None:
        self.link, self.organiser = link, organiser
        self._gallery = gallery
        self._seen: dict[str, _Snapshot] = {}

    def catch_up(self, snapshots: list[_Snapshot]) -> None:
        """One that has not read the last snapshot skips this one, and costs no memory."""
        for snapshot in snapshots:
            if not self.link.congested and self._seen.get(snapshot.message.type) is not snapshot:
                self._seen[snapshot.message.type] = snapshot
                snapshot.send_to(self.link)

    def receive(self, message: codec.FromClient) -> None:
        raise ProtocolError(f"a spectator cannot send {message.type}")

    def lost(self, link: Link, violation: Violation | None) -> None:
        self._gallery.spectators.discard(self)


class Gallery:
    def __init__(self, scoreboard: Scoreboard) -> None:
        self._scoreboard = scoreboard
        self.spectators: set[Spectator] = set()
        self._live: tuple[int, _Snapshot] | None = None
        self._standings: tuple[list[Standing], _Snapshot] | None = None

    def admit(self, link: Link, *, organiser: bool, menu: dict[str, list[str]]) -> Spectator:
        link.send(Welcome(version=__version__, organiser=organiser, menu=menu))
        spectator = Spectator(self, link, organiser)
        self.spectators.add(spectator)
        spectator.catch_up(self._snapshots())
        return spectator

    async def broadcast(self) -> None:
        while True:
            await trio.sleep(REFRESH_SECONDS)
            snapshots = self._snapshots() if self.spectators else []
            for spectator in list(self.spectators):
                spectator.catch_up(snapshots)
                await trio.lowlevel.checkpoint()

    def close(self) -> None:
        """Show everyone how things ended, and say goodbye."""
        for spectator in self.spectators:
            spectator.catch_up(self._snapshots())
            spectator.link.close()

    def _snapshots(self) -> list[_Snapshot]:
        board = self._scoreboard
        if self._live is None or self._live[0] != board.changes:
            self._live = (board.changes, _Snapshot(live(board)))
        rows = board.standings()
        if self._standings is None or self._standings[0] is not rows:
            self._standings = (rows, _Snapshot(standings(board)))
        return [self._standings[1], self._live[1]]


def live(board: Scoreboard, most_boards: int = MOST_BOARDS) -> Live:
    return Live(
        played=board.played,
        total=board.total or None,
        seconds_left=board.seconds_left(),
        finished=board.finished,
        boards=board.boards(most_boards),
    )


def standings(board: Scoreboard) -> Standings:
    rows = board.standings()[:MOST_STANDINGS]
    crosstable = [[board.tally.meeting(a.name, b.name) for b in rows] for a in rows]
    return Standings(title=board.config.title, standings=rows, crosstable=crosstable)
