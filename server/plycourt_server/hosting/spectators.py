"""Spectators. They are served on a timer and within a share of the time, so no number of them,
and nothing that they ask for, can slow a game."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from time import thread_time

import trio
from msgspec import structs

from plycourt_protocol.common.errors import InputError, ProtocolError
from plycourt_protocol.wire import codec
from plycourt_protocol.wire.messages.base import Message
from plycourt_protocol.wire.messages.league import LeagueRequest
from plycourt_protocol.wire.messages.playing import Welcome
from plycourt_protocol.wire.messages.watching import (
    GameList,
    InPlay,
    Invitation,
    ListGames,
    Replay,
    ShowGame,
    ShowInvitation,
    SpectatorRequest,
    Unavailable,
)
from plycourt_server.hosting.league_api import LeagueApi
from plycourt_server.hosting.snapshots import Snapshot, Snapshots
from plycourt_server.network.connection import ClientConnection, Violation
from plycourt_server.reports.grades import Grades
from plycourt_server.reports.replays import brief_of, replay_of
from plycourt_server.store.results import Results
from plycourt_server.tournament.run import ActiveRun

KEPT_REPLAYS = 16  # a whole room asks for the same game when it ends


class Archive:
    """`results` is a connection of its own, which one thread at a time uses."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._grades = cache(partial(Grades.load, results))
        self._replay = lru_cache(KEPT_REPLAYS)(self._read_replay)
        self._grades_seen = 0

    def answer(
        self, request: ListGames | ShowGame, organiser: bool, own: frozenset[str] = frozenset()
    ) -> Message:
        """`own` are the entrants whose output the asker may see."""
        try:
            if isinstance(request, ListGames):
                return self._list(request)
            self._see_new_grades()
            replay = self._replay(request.game_id, organiser, own)
            return structs.replace(replay, request=request.request)
        except InputError as error:
            # The error names the file, whose place is no business of a visitor's.
            why = str(error) if organiser else "the results file cannot be read"
            return Unavailable(request=request.request, message=why)

    def _see_new_grades(self) -> None:
        """`report --grade` may have added some since."""
        if (grades := self._results.count_grades()) != self._grades_seen:
            self._grades_seen = grades
            self._grades.cache_clear()
            self._replay.cache_clear()

    def _list(self, request: ListGames) -> GameList:
        a, b = request.a, request.b
        games = self._results.games(a, b, skip=request.skip, most=request.most)
        briefs = [brief_of(result) for result in games]
        return GameList(request=request.request, total=self._results.count(a, b), games=briefs)

    def _read_replay(self, game_id: int, organiser: bool, own: frozenset[str]) -> Replay:
        record = self._results.record(game_id)
        return replay_of(record, self._grades(record.result.game), organiser=organiser, own=own)


REFRESH_SECONDS = 0.25
REST_FACTOR = 30  # after any work for spectators, none for this many times as long
LONGEST_REST = 2.0
SENT_TOGETHER = 20  # spectators served before the games get the loop back


class Spectator:
    def __init__(
        self, audience: "Spectators", link: ClientConnection, organiser: bool, token: str | None
    ) -> None:
        self.link, self.organiser, self.token = link, organiser, token
        self.request: SpectatorRequest | LeagueRequest | None = None
        """The latest, until it has had its last answer. So requests never pile up."""
        self.moves_shown: list[str] | None = None
        """Of the game that it follows."""
        self._audience = audience
        self._seen: dict[str, Snapshot] = {}

    def catch_up(self, snapshots: list[Snapshot]) -> None:
        """One that has not read the last snapshot skips this one, and costs no memory."""
        for snapshot in snapshots:
            if not self.link.congested and self._seen.get(snapshot.message.type) is not snapshot:
                self._seen[snapshot.message.type] = snapshot
                snapshot.send_to(self.link)

    def receive(self, message: codec.FromClient) -> None:
        if not isinstance(message, SpectatorRequest | LeagueRequest):
            raise ProtocolError(f"a spectator cannot send {message.type}")
        self.request, self.moves_shown = message, None
        self._audience.attend(self)

    def lost(self, link: ClientConnection, violation: Violation | None) -> None:
        self._audience.dismiss(self)


class Spectators:
    """Owns everyone who watches, and the time that is spent on them."""

    def __init__(self, run: ActiveRun, archive: Archive) -> None:
        self._scoreboard, self._archive = run.scoreboard, archive
        self._snapshots = Snapshots(run.scoreboard, run.results.typed_notices())
        run.feed.subscribe(self._snapshots.read)
        self._spectators: set[Spectator] = set()
        self._queue: dict[Spectator, None] = {}  # for the archive, in order of asking
        self._queued, self._arrived = trio.Event(), trio.Event()
        self.find_invitation: Callable[[str], Invitation] = _no_invitation
        self.desk: LeagueApi | None = None

    def admit(
        self, link: ClientConnection, welcome: Welcome, token: str | None = None
    ) -> Spectator:
        """`token` is a student's."""
        link.send(welcome)
        spectator = Spectator(self, link, welcome.organiser, token)
        self._spectators.add(spectator)
        self._arrived.set()
        spectator.catch_up(self._snapshots.current(spectator.organiser))
        return spectator

    def dismiss(self, spectator: Spectator) -> None:
        self._spectators.discard(spectator)
        self._queue.pop(spectator, None)

    def attend(self, spectator: Spectator) -> None:
        """Queue its request, unless it has yet to read the last answer."""
        if spectator.request is not None and not spectator.link.congested:
            self._queue[spectator] = None
            self._queued.set()

    async def serve(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._broadcast)
            nursery.start_soon(self._answer_requests)

    def close(self) -> None:
        """Show everyone how things ended, and say goodbye."""
        for spectator in self._spectators:
            spectator.catch_up(self._snapshots.current(spectator.organiser))
            spectator.link.close()

    async def _broadcast(self) -> None:
        spent = 0.0
        while True:
            if not self._spectators:
                self._arrived = trio.Event()
                await self._arrived.wait()
            await trio.sleep(max(REFRESH_SECONDS, _rest_after(spent)))
            spent, audience = 0.0, list(self._spectators)
            current = {kind: self._snapshots.current(kind) for kind in self._kinds_present()}
            for first in range(0, len(audience), SENT_TOGETHER):
                began = thread_time()
                for spectator in audience[first : first + SENT_TOGETHER]:
                    spectator.catch_up(current[spectator.organiser])
                    self.attend(spectator)
                spent += thread_time() - began
                await trio.lowlevel.checkpoint()

    def _kinds_present(self) -> set[bool]:
        return {spectator.organiser for spectator in self._spectators}

    async def _answer_requests(self) -> None:
        while True:
            await self._queued.wait()
            self._queued, owed = trio.Event(), 0.0
            while self._queue:
                spectator = next(iter(self._queue))
                del self._queue[spectator]
                owed += _rest_after(await self._answer(spectator))
                if owed > 0.01 or not self._queue:  # a shorter sleep would overshoot
                    await trio.sleep(owed)
                    owed = 0.0

    async def _answer(self, spectator: Spectator) -> float:
        """Returns the CPU time that it took."""
        request, began = spectator.request, thread_time()
        if isinstance(request, ShowGame) and not self._scoreboard.has(request.game_id):
            self._follow(spectator, request)
            return thread_time() - began
        if request is None:
            return 0.0
        spectator.request = None
        if not isinstance(request, ListGames | ShowGame):
            began = trio.current_time()  # some of the work is in other threads
            spectator.link.send(await self._pass_on(request, spectator))
            return (trio.current_time() - began) / REST_FACTOR
        own = self.desk.versions_of(spectator.token) if self.desk else frozenset()
        answer, spent = await trio.to_thread.run_sync(
            self._look_up, request, spectator.organiser, own
        )
        spectator.link.send(answer)
        return spent

    async def _pass_on(self, request: ShowInvitation | LeagueRequest, asker: Spectator) -> Message:
        try:
            if isinstance(request, ShowInvitation):
                answer: Message = self.find_invitation(request.code)
            elif self.desk is None:
                raise InputError("no league is running here")
            else:
                answer = await self.desk.answer(request, asker.token, asker.organiser)
            return structs.replace(answer, request=request.request)
        except InputError as error:
            return Unavailable(request=request.request, message=str(error))

    def _look_up(
        self, request: ListGames | ShowGame, organiser: bool, own: frozenset[str]
    ) -> tuple[Message, float]:
        began = thread_time()
        return self._archive.answer(request, organiser, own), thread_time() - began

    def _follow(self, spectator: Spectator, request: ShowGame) -> None:
        """Only the board is shown: a player could be watching for its opponent's plans."""
        board = self._scoreboard.board(request.game_id)
        if board is None:
            spectator.request = None
            why = f"game {request.game_id} has not been played"
            spectator.link.send(Unavailable(request=request.request, message=why))
        elif board.position.moves != spectator.moves_shown:
            spectator.moves_shown = board.position.moves
            spectator.link.send(InPlay(request=request.request, board=board))


def _no_invitation(code: str) -> Invitation:
    raise InputError("this server hosts no guests' games")


def _rest_after(seconds: float) -> float:
    return min(REST_FACTOR * seconds, LONGEST_REST)
