"""A player's place at the referee, what may be said from it when, and when its agent runs."""

import secrets
from collections import deque
from collections.abc import Callable

from msgspec import structs

from plycourt_protocol import __version__
from plycourt_protocol.common.errors import ProtocolError
from plycourt_protocol.common.units import format_duration
from plycourt_protocol.wire.codec import FromClient
from plycourt_protocol.wire.messages.base import Message
from plycourt_protocol.wire.messages.lobby import LobbyRequest
from plycourt_protocol.wire.messages.playing import (
    Compiling,
    Error,
    Failure,
    Hello,
    Hint,
    LastGame,
    Move,
    Ready,
    Resign,
    RulesTrouble,
    Start,
    Turn,
    Undo,
    Welcome,
)
from plycourt_server.model.entrant import Entrant
from plycourt_server.network.connection import ClientConnection, Refusal, Violation
from plycourt_server.processes.agent_process import AgentProcess
from plycourt_server.processes.copies import Launch
from plycourt_server.referee.account import Offence

SETTLE_SECONDS = 10.0  # for a sandbox to come to rest, or to wake
WITHDRAWN_TURNS = 16  # answers to this many abandoned turns are dropped instead of punished

SeatMessage = Compiling | Ready | Move | Resign | Undo | Hint | None
"""What a seat passes on. None means that its `offence` or its `connection` has changed."""


def new_token() -> str:
    return secrets.token_hex(16)


def same_token(given: str | None, token: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())


class Seat:
    """Owns one player's side of the conversation, so that no message is taken out of turn.

    A launched agent's seat lasts as long as its process; a remote one outlasts connections.
    """

    def __init__(self, name: str, *, remote: bool) -> None:
        self.name = name
        self.remote = remote
        self.token = new_token()
        self.connection: ClientConnection | None = None
        self.launch: Launch | None = None
        self.loaded_game = ""
        """The game that a launched agent's process was started for. It can play no other."""
        self.process: AgentProcess | None = None
        self.person = False
        self.offence: Offence | None = None
        """The first, since which the seat is out of play."""
        self.last_words = ""
        """The error that a launched agent has said it is exiting with."""
        self.rules_error: str | None = None
        """What it says went wrong in a game file."""
        self.troubled_moves: list[str] | None = None
        """The moves to the position in which it last said that a game file failed or was slow."""
        self.memory_limit: int | None = None
        self.may_ponder = False
        self._was_found_thinking = False
        self.on_news: Callable[[SeatMessage], None] | None = None
        self.on_request: Callable[[LobbyRequest | Resign], None] | None = None
        """The lobby's ear, for a guest between games."""
        self.welcome = Welcome(version=__version__, name=name)
        self.games: tuple[int, int] | None = None
        """For a tournament's seat: how many it has played, and the most that it will."""
        self.has_left = False
        """Whether its player said goodbye, as opposed to losing the connection."""
        self.has_resigned = False
        """From this game, perhaps before anybody was listening for that."""
        self._joined = False
        self._start: Start | None = None
        self._readies_due = 0
        self._turn: Turn | None = None
        self._turns_asked = 0
        self._withdrawn: deque[int] = deque(maxlen=WITHDRAWN_TURNS)

    @property
    def link(self) -> ClientConnection | None:
        return self.connection

    @property
    def is_thinking(self) -> bool:
        return self._turn is not None

    @property
    def is_ready(self) -> bool:
        return self.connection is not None and not self._readies_due

    @property
    def is_guest(self) -> bool:
        return self.on_request is not None

    def take_output(self) -> str:
        """The end of what it has printed since the last call."""
        said = self.process.take_output(self.last_words) if self.process else ""
        return said.replace(self.token, "[token]")

    # When a launched agent runs

    def take_limits_of(self, entrant: Entrant) -> None:
        """Hold a launched agent to this entrant's limits on memory and on pondering."""
        self.memory_limit = entrant.memory_limit
        self.may_ponder = bool(entrant.limits.ponder)

    def allow_more_memory(self, extra_bytes: int) -> None:
        """Raise the agent's memory limit, if it has one, until the next `take_limits_of`."""
        if self.memory_limit:
            self.memory_limit += extra_bytes

    @property
    def is_paused_off_turn(self) -> bool:
        """Whether its agent is paused as soon as it has moved."""
        if self.process is None or self.may_ponder:
            return False
        return self.process.sandbox is not None or self._was_found_thinking

    def stop_thinking_off_turn(self) -> None:
        """Pause an agent that has been found at work off its turn, now and after every move."""
        assert self.process is not None
        self._was_found_thinking = True
        if self.process.sandbox:
            self.process.sandbox.pauser.may_signal_directly = False
        self.process.pause()

    async def pause_until_its_game(self) -> None:
        """Once it is ready. Even a sandbox that may ponder has no cores to do that on yet."""
        if self.process is None or self.offence is not None:
            return
        if self.process.sandbox or self.is_paused_off_turn:
            self.process.pause()
            await self.settle()

    async def settle(self) -> None:
        """Wait until its agent has come to rest, or has woken. One that will not is killed."""
        if self.process is not None and not await self.process.settle(SETTLE_SECONDS):
            waited = format_duration(SETTLE_SECONDS)
            self.fail(Offence("timeout", f"it could not be paused or woken within {waited}"))
            self.process.kill()

    # What the referee says

    def send(self, message: Message) -> None:
        if self.connection is not None:
            self.connection.send(message)

    def start(self, start: Start) -> None:
        self._start = start = self._numbered(start)
        if self.connection is not None:
            self._readies_due += 1
            self.connection.ask(start)

    def next_turn_id(self) -> int:
        self._turns_asked += 1
        return self._turns_asked

    def ask(self, turn: Turn) -> None:
        self._turn = turn
        if self.process is not None:
            self.process.wake()  # in a game here it is awake already, on the game's cores
        if self.connection is not None:
            self.connection.ask(turn)

    def withdraw_turn(self) -> None:
        if self._turn is not None:
            self._withdrawn.append(self._turn.id)
            self._turn = None

    def conclude(self, game: LastGame) -> None:
        """Tell a remote player how its game ended, now and whenever it returns."""
        last_game = structs.replace(game, start=self._numbered(game.start))
        self.welcome = structs.replace(self.welcome, last_game=last_game)
        self.games = self.games and (self.games[0] + 1, self.games[1])
        self.send(game.end)

    def _numbered(self, start: Start) -> Start:
        if self.games is None:
            return start
        return structs.replace(start, number=self.games[0] + 1, total=self.games[1])

    def finish(self) -> None:
        self.withdraw_turn()
        self._start = self.on_news = None
        self.has_resigned = False

    def fail(self, offence: Offence) -> None:
        if self.offence is None:
            self.offence = offence
            self._tell(None)

    def hang_up(self, why: str | None = None) -> None:
        connection, self.connection = self.connection, None
        if connection is not None:
            connection.close(why)

    # What the client does

    @property
    def has_joined(self) -> bool:
        return self._joined

    def join(self, connection: ClientConnection, hello: Hello) -> None:
        """A remote player that returns is sent what it must still answer."""
        if self._joined and not self.remote:
            raise Refusal("this token has been used")
        if hello.only_if_vacant and self.connection is not None:
            raise Refusal("another connection has this seat")
        self.hang_up("another connection has taken this seat")
        self.connection, self.person, self._joined = connection, hello.person and self.remote, True
        self._readies_due, self.has_left = 0, False
        connection.send(structs.replace(self.welcome, playing=self._start is not None))
        if self._start is not None:
            self.start(self._start)
        self._tell(None)
        if self._turn is not None:
            self.ask(self._turn)

    def lost(self, connection: ClientConnection, violation: Violation | None) -> None:
        if connection is not self.connection:
            return
        self.connection, self.has_left = None, connection.said_goodbye
        if violation is not None:
            evidence = violation.evidence and violation.evidence.replace(self.token, "[token]")
            self.fail(Offence("protocol_error", str(violation), evidence))
        elif not self.remote:
            self.fail(Offence("disconnect", "it closed its connection"))
        else:
            self._tell(None)

    def receive(self, message: FromClient) -> None:
        if isinstance(message, (Move, Undo, Hint)):
            self._receive_on_turn(message)
        elif isinstance(message, Ready):
            self._receive_ready(message)
        elif isinstance(message, Resign) and self._start is not None:
            if not self._readies_due:  # otherwise it was meant for the game before
                self.has_resigned = True
                self._tell(message)
        elif isinstance(message, Compiling) and not self.remote:
            self._tell(message)
        elif isinstance(message, Failure) and not self.remote:
            self.last_words, self.rules_error = message.report, message.in_the_rules
        elif isinstance(message, RulesTrouble) and not self.remote:
            self.troubled_moves = message.moves
        elif self.on_request is not None and isinstance(message, LobbyRequest | Resign):
            self.on_request(message)
        elif not isinstance(message, Resign):
            raise ProtocolError(f"{message.type} is not allowed now")

    def _receive_ready(self, ready: Ready) -> None:
        if not self._readies_due:
            raise ProtocolError("ready answers no start")
        self._readies_due -= 1
        if not self._readies_due:
            self._tell(ready)

    def _receive_on_turn(self, message: Move | Undo | Hint) -> None:
        if self._turn is not None and message.turn == self._turn.id:
            if isinstance(message, Move):
                self._turn = None
                if self.process is not None and self.is_paused_off_turn:
                    self.process.pause()
            self._tell(message)
        elif self.person:  # a double click is no offence
            self.send(Error(message="it is not your turn"))
        elif message.turn not in self._withdrawn:
            raise ProtocolError(f"a {message.type} out of turn")

    def _tell(self, news: SeatMessage) -> None:
        if self.on_news is not None:
            self.on_news(news)
