"""A client of a distant referee, which reconnects when its connection drops."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from time import monotonic, sleep
from typing import Any, Self

from msgspec import structs
from websockets.sync.client import ClientConnection

from plycourt_agents.remote.connection import (
    CONNECT_SECONDS,
    Crowded,
    Disconnected,
    RefereeConnection,
    open_websocket,
)
from plycourt_agents.remote.invitation import RefereeLink
from plycourt_protocol.common.units import format_duration
from plycourt_protocol.wire.codec import FromClient, FromReferee
from plycourt_protocol.wire.messages.playing import Hello, Move, Turn, Welcome

FIRST_PAUSE, MAX_PAUSE = 0.1, 2.0  # between attempts to rejoin; each is twice the last


class ReconnectingClient:
    """A `Channel` that rejoins its referee after a drop. It connects as its `with` block begins.

    When `receive` finds the connection lost, it keeps trying for `patience` seconds, and then
    returns the new `Welcome`. A move that may have been lost is sent again when the referee repeats
    its turn. `send` may be called from any thread.
    """

    def __init__(
        self,
        invitation: RefereeLink,
        hello: Hello,
        patience: float,
        notify: Callable[[str], None],
        own_token: Callable[[Any, Any], str | None] = lambda near, far: None,
    ) -> None:
        """Prepare to connect. `notify` is told of each drop and each return.

        If the invitation has no token, `own_token` is called with the socket addresses of the
        connection's two ends. It gives a token if the far end is a server of this very account, and
        otherwise None.
        """
        self.invitation = invitation
        self._patience = patience
        self._own_token = own_token
        self._is_own_server = False
        self._hello = structs.replace(
            hello, token=invitation.token, heartbeat=hello.role == "player"
        )
        self.notify = notify
        self._open = ExitStack()
        self._lock = threading.Lock()
        self._asked: int | None = None
        """The turn that the present connection waits to have answered."""
        self._answer: Move | None = None
        self._answer_may_be_lost = False

    def __enter__(self) -> Self:
        try:
            self._connection = self._connect(CONNECT_SECONDS)
        except Crowded:
            raise
        except Disconnected as error:
            raise Disconnected(
                f"{error}. Is it running, and is this its whole invitation?"
            ) from None
        self.welcome = self._connection.welcome
        self.name = self._connection.name
        self.round_trip = self._connection.round_trip
        self._hello = structs.replace(self._hello, token=self.welcome.token or self._hello.token)
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.say_goodbye()
        self._open.close()

    def send(self, message: FromClient) -> None:
        """Send a message, and remember it if it is a move."""
        with self._lock:
            if isinstance(message, Move):
                # After a drop, hold the move until its turn is asked again. If it went now as
                # well, the referee would get it twice, which is an offence.
                self._answer = message
                self._answer_may_be_lost = message.turn != self._asked
                if self._answer_may_be_lost:
                    return
            self._connection.send(message)

    @property
    def latest_welcome(self) -> Welcome:
        """The welcome of the present connection. `welcome` is that of the first."""
        return self._connection.welcome

    def has_answered(self, turn: Turn) -> bool:
        """Whether the last move that was given to `send` answers this turn."""
        return self._answer is not None and self._answer.turn == turn.id

    def receive(self, timeout: float | None = None) -> FromReferee | None:
        """The next message, or None once the referee has said goodbye.

        Raises `TimeoutError` after `timeout` seconds, and `Disconnected` if it cannot rejoin.
        """
        while True:
            try:
                message = self._connection.receive(timeout)
            except Disconnected:
                return self._rejoin()
            if not (isinstance(message, Turn) and self._answer_again(message)):
                return message

    def _answer_again(self, turn: Turn) -> bool:
        """Send the last move again if it answers this turn and may be lost. Say whether it was."""
        with self._lock:
            lost, self._answer_may_be_lost = self._answer_may_be_lost, False
            self._asked = turn.id
            if self._answer is None or not (lost and self.has_answered(turn)):
                return False
            self._connection.send(self._answer)
            return True

    def _connect(self, seconds: float) -> RefereeConnection:
        url, tls = self.invitation.url, self.invitation.tls
        with ExitStack() as attempt:
            websocket = attempt.enter_context(open_websocket(url, tls, seconds))
            connection = RefereeConnection(websocket, self._hello_for(websocket))
            self._open = attempt.pop_all()
        return connection

    def _hello_for(self, websocket: ClientConnection) -> Hello:
        """What to say on a new connection. A token that nobody typed goes only to its own server.

        That is checked on each rejoining too, since a killed server's port is anybody's to take.
        """
        if self.invitation.token is not None:
            return self._hello
        try:
            token = self._own_token(websocket.local_address, websocket.remote_address)
        except OSError:  # the connection has been closed already
            token = None
        if token is None:
            if self._is_own_server:
                raise Disconnected(f"{self.invitation.url} is no longer this account's server")
            return self._hello
        self._is_own_server = True
        if self._hello.role == "player" and self._hello.token is not None:
            return self._hello  # which holds its seat's token
        return structs.replace(self._hello, token=token)

    def _rejoin(self) -> Welcome:
        with self._lock:
            self._asked = None
            self._answer_may_be_lost = True
        self._open.close()
        self.notify(f"the connection dropped; trying for {format_duration(self._patience)}")
        deadline = monotonic() + self._patience
        pause = FIRST_PAUSE
        while True:
            try:
                seconds = min(max(deadline - monotonic(), MAX_PAUSE), CONNECT_SECONDS)
                self._connection = self._connect(seconds)
            except Disconnected as error:
                if monotonic() >= deadline:
                    raise Disconnected(f"gave up rejoining: {error}") from None
                sleep(pause)
                pause = min(2 * pause, MAX_PAUSE)
            else:
                self.notify("rejoined")
                return self._connection.welcome
