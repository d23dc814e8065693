"""Answering spectators from the results file, away from the referee's loop."""

from functools import cache, lru_cache, partial

from msgspec import structs

from plycourt_protocol.errors import InputError
from plycourt_protocol.messages.base import Message
from plycourt_protocol.messages.watching import (
    GameList,
    ListGames,
    Replay,
    SpectatorRequest,
    Unavailable,
)
from plycourt_server.hall.replays import brief_of, replay_of
from plycourt_server.reports.grades import Grades
from plycourt_server.store.results import Results

KEPT_REPLAYS = 16  # a whole room asks for the same game when it ends


class Archive:
    """`results` is a connection of its own, which one thread at a time uses."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._grades = cache(partial(Grades.load, results))
        self._replay = lru_cache(KEPT_REPLAYS)(self._read_replay)

    def answer(self, request: SpectatorRequest, organiser: bool) -> Message:
        try:
            if isinstance(request, ListGames):
                return self._list(request)
            replay = self._replay(request.game_id, organiser)
            return structs.replace(replay, request=request.request)
        except InputError as error:
            # The error names the file, whose place is no business of a visitor's.
            why = str(error) if organiser else "the results file cannot be read"
            return Unavailable(request=request.request, message=why)

    def _list(self, request: ListGames) -> GameList:
        a, b = request.a, request.b
        games = self._results.games(a, b, skip=request.skip, most=request.most)
        briefs = [brief_of(result) for result in games]
        return GameList(request=request.request, total=self._results.count(a, b), games=briefs)

    def _read_replay(self, game_id: int, organiser: bool) -> Replay:
        record = self._results.record(game_id)
        return replay_of(record, self._grades(record.result.game), organiser=organiser)
