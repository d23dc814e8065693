"""Two people at one keyboard: a connection for each seat, joined into one channel."""

from contextlib import suppress
from math import inf
from time import monotonic

from plycourt_agents.remote.connection import Channel
from plycourt_protocol.wire.codec import FromClient, FromReferee
from plycourt_protocol.wire.messages.playing import Board, End, Ready, Start, Turn

POLL_SECONDS = 0.005


class BothSeats:
    """A `Channel` over two seats. It passes on either's turns, and news for both only once."""

    def __init__(self, first: Channel, second: Channel) -> None:
        self._first, self._second = first, second
        self._on_turn = first

    @property
    def name(self) -> str | None:
        """The first seat's name."""
        return self._first.name

    def send(self, message: FromClient) -> None:
        """Send a message from the seat that last had a turn."""
        self._on_turn.send(message)

    def receive(self, timeout: float | None = None) -> FromReferee | None:
        """Return the next news from either seat, or raise `TimeoutError`."""
        deadline = inf if timeout is None else monotonic() + timeout
        while True:
            for seat in (self._first, self._second):
                with suppress(TimeoutError):
                    message = seat.receive(POLL_SECONDS)
                    if self._is_news(seat, message):
                        return message
            if monotonic() >= deadline:
                raise TimeoutError

    def _is_news(self, seat: Channel, message: FromReferee | None) -> bool:
        """Whether to pass a message on. It also notes whose turn it is, and readies seat two."""
        if isinstance(message, Turn):
            self._on_turn = seat
        elif seat is self._second and isinstance(message, Start | End):
            if isinstance(message, Start):
                seat.send(Ready())
            return False
        # The two seats' boards could arrive out of order, and each turn has the moves anyway.
        return not isinstance(message, Board)
