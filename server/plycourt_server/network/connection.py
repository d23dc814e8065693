"""One client's websocket, from the handshake on: bytes in, messages out. It does no I/O.

This drives the sans-I/O core of `websockets` instead of using its trio layer, because the referee
must see every frame as it arrives (to time a move, and to count pings) and must never wait to send.
"""

import math
from collections.abc import Callable
from typing import Protocol

from websockets.exceptions import PayloadTooBig
from websockets.frames import DATA_OPCODES, CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from plycourt_protocol.common.errors import PlycourtError, ProtocolError
from plycourt_protocol.wire import codec
from plycourt_protocol.wire.messages import GOODBYE, SUBPROTOCOL
from plycourt_protocol.wire.messages.base import Message
from plycourt_protocol.wire.messages.playing import Beat, Error, Hello

HANDSHAKE_SECONDS = 10.0  # from connecting to saying hello
FRAMES_A_SECOND = 50  # pings included, answers to the referee's questions not
FRAME_BURST = 200
BEAT_SECONDS = 1.0
MAX_UNANSWERED_BEATS = 4  # counted and not timed, so that a suspended referee drops nobody
BEATS_TO_A_PONG = 20  # proxies close a connection that is silent for a minute

# Our own client's short messages come whole, with a mask of zeros, and so need no parser. Once the
# parser has been given anything else it may be within a frame, so it is given all the rest.
_PLAIN_HEADS = {size: bytes([0x82, 0x80 | size, 0, 0, 0, 0]) for size in range(126)}


class Refusal(PlycourtError):
    """A hello is turned away."""


class NoRoom(Refusal):
    """A hello is turned away by a limit on connections, and may be tried again later."""


class Transport(Protocol):
    @property
    def congested(self) -> bool: ...
    def unread_seconds(self) -> float: ...
    def write(self, data: bytes) -> None: ...
    def close(self) -> None: ...
    def allow(self, seconds: float) -> None: ...


class Peer(Protocol):
    """Whoever a link belongs to after its hello."""

    def receive(self, message: codec.FromClient) -> None:
        """Raises `ProtocolError` for a message that is not allowed now."""

    def lost(self, link: "ClientConnection", violation: "Violation | None") -> None: ...


class Acceptor(Protocol):
    def respond(self, request: Request) -> Response | None:
        """A page or a refusal; None lets the websocket handshake go on."""

    def admit(self, link: "ClientConnection", hello: Hello) -> Peer:
        """Raises `Refusal`."""


class Violation(ProtocolError):
    """A protocol error, with the start of the message that caused it."""

    def __init__(self, detail: str, evidence: str | None = None) -> None:
        super().__init__(detail)
        self.evidence = evidence


class ClientConnection:
    """Owns one connection's protocol state and limits, so its peer sees only sound messages."""

    def __init__(self, transport: Transport, door: Acceptor, now: Callable[[], float]) -> None:
        self._transport, self._door, self._now = transport, door, now
        self._protocol = ServerProtocol(
            subprotocols=[Subprotocol(SUBPROTOCOL)], max_size=codec.MAX_MESSAGE_BYTES
        )
        self._peer: Peer | None = None
        self._fragments: list[Frame] = []
        self._frames_left, self._counted_at = float(FRAME_BURST), now()
        self._ended = False
        self._is_plain = False  # whether only plain frames have followed the handshake
        self._hello: Hello | None = None
        self._beats = self._unanswered_beats = 0
        self.uses_json = False
        transport.allow(HANDSHAKE_SECONDS)

    @property
    def congested(self) -> bool:
        """Whether the client has yet to read what it was sent."""
        return self._transport.congested

    @property
    def said_goodbye(self) -> bool:
        """Whether the client closed the connection because it has finished."""
        return getattr(self._protocol.close_rcvd, "reason", None) == GOODBYE

    def unread_seconds(self) -> float:
        """How long the message now being taken may have waited to be read."""
        return self._transport.unread_seconds()

    def send(self, message: Message) -> None:
        self.send_encoded(codec.encode(message, as_json=self.uses_json))

    def ask(self, question: Message) -> None:
        """Send a message whose answer does not count against the rate limit."""
        self._frames_left += 1
        self.send(question)

    def send_encoded(self, data: bytes) -> None:
        if self._protocol.state is State.OPEN:
            (self._protocol.send_text if self.uses_json else self._protocol.send_binary)(data)
            self._flush()

    def beat(self) -> None:
        """Show a client that the connection lives, and drop a player for whom it does not."""
        if self._hello is None or self._protocol.state is not State.OPEN or self.congested:
            return
        self._beats += 1
        if self._unanswered_beats >= MAX_UNANSWERED_BEATS:
            self.end()
        elif self._hello.heartbeat:
            # A browser answers a ping even for a tab that it has put to sleep, but hides it from
            # the page. Hence both.
            if self._hello.role == "player":
                self._unanswered_beats += 1
                self._protocol.send_ping(b"")
            self.send(Beat())
        elif self._beats % BEATS_TO_A_PONG == 0:
            self._protocol.send_pong(b"")  # which asks for no answer
            self._flush()

    def close(self, why: str | None = None, *, try_later: bool = False) -> None:
        """Hang up for good, with an error if there is a `why`. The peer is not told."""
        if why is None:
            return self._hang_up(CloseCode.NORMAL_CLOSURE, GOODBYE)
        self.send(Error(message=why, fatal=True, try_later=try_later))
        return self._hang_up(CloseCode.POLICY_VIOLATION)

    def feed(self, data: bytes) -> None:
        """Take bytes from the client. Nothing that they hold makes this raise."""
        try:
            if self._is_plain and data[:6] == _PLAIN_HEADS.get(len(data) - 6):
                self._count_frame()
                self._take_message(data[6:], as_json=False)
            else:
                self._parse(data)
        except Violation as violation:
            self.end(violation)
        except Refusal as refusal:
            self.close(str(refusal), try_later=isinstance(refusal, NoRoom))
        self._flush()
        if self._protocol.eof_sent:
            self.end()

    def end(self, violation: Violation | None = None) -> None:
        """The client has gone, or is thrown out."""
        if not self._ended:
            if violation is None:
                self._hang_up(CloseCode.GOING_AWAY)
            else:
                self.close(str(violation))
            if self._peer is not None:
                self._peer.lost(self, violation)

    def _hang_up(self, code: CloseCode, reason: str = "") -> None:
        self._ended, self._is_plain = True, False
        if self._protocol.state is State.OPEN:
            self._protocol.fail(code, reason)
        self._flush()
        self._transport.close()

    def _parse(self, data: bytes) -> None:
        self._is_plain = False
        self._protocol.receive_data(data)
        for event in self._protocol.events_received():
            if self._ended:
                return
            self._is_plain = isinstance(event, Request) and data.find(b"\r\n\r\n") == len(data) - 4
            if isinstance(event, Frame):
                self._take_frame(event)
            elif isinstance(event, Request):
                self._shake_hands(event)
        self._check_framing()

    def _shake_hands(self, request: Request) -> None:
        if self._protocol.eof_sent:  # junk followed the request
            return
        response = self._door.respond(request) or self._protocol.accept(request)
        self._protocol.send_response(response)
        if self._protocol.eof_sent:
            self.close()

    def _check_framing(self) -> None:
        if isinstance(self._protocol.parser_exc, PayloadTooBig):
            raise Violation(f"a message is larger than {codec.MAX_MESSAGE_BYTES:,} bytes")
        if self._protocol.parser_exc is not None:
            raise Violation(f"a websocket frame is malformed: {self._protocol.parser_exc}")

    def _take_frame(self, frame: Frame) -> None:
        self._count_frame()
        if frame.opcode not in DATA_OPCODES:
            return
        self._fragments.append(frame)
        if len(self._fragments) > FRAME_BURST:
            raise Violation(f"a message is split into more than {FRAME_BURST} frames")
        if frame.fin:
            frames, self._fragments = self._fragments, []
            self._take_message(b"".join([f.data for f in frames]), frames[0].opcode is Opcode.TEXT)

    def _count_frame(self) -> None:
        self._frames_left, self._unanswered_beats = self._frames_left - 1, 0
        if self._frames_left < 0:
            now = self._now()
            earned = (now - self._counted_at) * FRAMES_A_SECOND
            self._frames_left, self._counted_at = min(self._frames_left + earned, FRAME_BURST), now
            if self._frames_left < 0:
                raise Violation(f"a flood of more than {FRAMES_A_SECOND} frames a second")

    def _take_message(self, data: bytes, as_json: bool) -> None:
        if self._peer is None:
            self.uses_json = as_json
        try:
            message = codec.decode_from_client(data, as_json=as_json)
            if self._peer is not None:
                self._peer.receive(message)
            elif isinstance(message, Hello):
                self._transport.allow(math.inf)
                self._hello, self._peer = message, self._door.admit(self, message)
            else:
                raise ProtocolError(f"the first message must be hello, not {message.type}")
        except ProtocolError as error:
            raise Violation(str(error), repr(data[:200])) from None

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            if data:
                self._transport.write(data)
