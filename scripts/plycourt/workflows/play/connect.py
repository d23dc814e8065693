"""A stay at another's referee: in an invited seat until its run ends, or as a guest."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Protocol

from plycourt_agents.remote.rejoining import ReconnectingClient
from plycourt_protocol.common.errors import InputError, PlycourtError
from plycourt_protocol.common.text import printable
from plycourt_protocol.wire.codec import FromReferee
from plycourt_protocol.wire.messages.lobby import LobbyRequest, Waiting
from plycourt_protocol.wire.messages.playing import End, Error, Resign, Start, Welcome


class Client(Protocol):
    def attend(self) -> FromReferee | None:
        """Act on the referee's next message, and return it; None at its goodbye."""


class GuestSession:
    """A guest makes each of `requests` in turn, for a game each. An invited player has none."""

    def __init__(
        self,
        line: ReconnectingClient,
        requests: Iterable[LobbyRequest] | None,
        on_waiting: Callable[[Waiting], None],
        on_end: Callable[[Start, End | None], None],
    ) -> None:
        self._line, self._on_waiting, self._on_end = line, on_waiting, on_end
        self._requests = None if requests is None else iter(requests)
        self._unanswered: LobbyRequest | None = None
        self.game: Start | None = None
        """The one under way."""
        self.outcomes: Counter[str] = Counter()

    def stay(self, client: Client) -> None:
        going_on = self._ask_for_a_game()
        while going_on and (message := client.attend()) is not None:
            going_on = self._hear(message)
        if going_on and (self.game or self._requests):
            raise PlycourtError(
                f"the referee stopped {'during' if self.game else 'before'} the game"
            )

    def resign(self) -> None:
        self._line.send(Resign())

    def _hear(self, message: FromReferee) -> bool:
        """Whether to stay."""
        match message:
            case Start() if message.game_id is not None:
                if self.game not in (None, message):
                    self._count(self._missed_end())
                self.game, self._unanswered = message, None
            case Waiting():
                self._unanswered = None
                self._on_waiting(message)
            case Error() if self._unanswered:
                raise InputError(f"the referee says: {printable(message.message)}")
            case End():
                self._count(message)
                return self._ask_for_a_game()
            case Welcome(playing=False) if self.game:
                self._count(self._missed_end())
                return self._ask_for_a_game()
            case Welcome(playing=False) if self._unanswered:
                self._line.send(self._unanswered)
        return True

    def _missed_end(self) -> End | None:
        last = self._line.latest_welcome.last_game
        return last.end if last and last.start == self.game else None

    def _ask_for_a_game(self) -> bool:
        if self._requests is None:
            return True
        self._unanswered = next(self._requests, None)
        if self._unanswered is not None:
            self._line.send(self._unanswered)
        return self._unanswered is not None

    def _count(self, end: End | None) -> None:
        """`end` is None if the game ended while the connection was down, and is not known."""
        start, self.game = self.game, None
        if start is not None:
            self.outcomes[_outcome(start, end)] += 1
            self._on_end(start, end)


def _outcome(start: Start, end: End | None) -> str:
    if end is None or end.called_off:
        return "unseen"
    if end.winner is None and end.reason == "normal":
        return "drawn"
    return "won" if end.winner == start.side else "lost"
