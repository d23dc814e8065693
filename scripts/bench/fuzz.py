"""A seeded fuzz of the decoder and the connection's state machine. The tests run a short one.

The decoder may raise only `ProtocolError`, and a connection may raise nothing, whatever it is fed.
"""

import argparse
import json
import random
from collections import Counter
from typing import Any

import msgpack
from websockets.frames import Frame, Opcode

from plycourt_client.direct_socket import MASKED, NO_MASK
from plycourt_protocol.common.errors import ProtocolError
from plycourt_protocol.wire import codec
from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.messages.playing import Hello, Move, Start
from plycourt_server.model.entrant import Entrant, Fixture
from plycourt_server.network.connection import ClientConnection
from plycourt_server.referee.game import Cost, GameInPlay
from plycourt_server.referee.seat import Seat, SeatMessage
from plycourt_server.store.results import to_json

HANDSHAKE = (
    b"GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
    b"Sec-WebSocket-Protocol: plycourt.v1\r\n\r\n"
)
SEARCH = {"value": 1, "path": ["4"], "depth": 2, "stopped": "time", "counters": {"a": 1}}
SAMPLES: list[dict[str, Any]] = [
    {"type": "hello", "role": "player", "token": "t", "name": "n", "person": False},
    {"type": "ready", "notes": ["a"]},
    {"type": "move", "turn": 1, "move": "4", "search": SEARCH},
    {"type": "resign"},
    {"type": "hint", "turn": 1},
    {"type": "undo", "turn": 1},
    {"type": "challenge", "game": "connect4", "against": "random", "limits": {"depth": "2"}},
    {"type": "accept", "code": "c"},
]
ODD_VALUES: list[Any] = [
    *(None, True, -1, 0, 2**64 - 1, -(2**63), 0.5, float("nan"), float("inf")),
    *("", "4", "²", "9" * 5000, "\x1b[2J", "\ud800", "\0", [], {}, [[[[]]]], {"type": "move"}),
]


def mutate(value: Any, rng: random.Random) -> Any:
    if rng.random() < 0.08:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: mutate(inner, rng) for key, inner in value.items() if rng.random() > 0.03}
    return [mutate(inner, rng) for inner in value] if isinstance(value, list) else value


def damage(data: bytes, rng: random.Random, chance: float) -> bytes:
    while rng.random() < chance:
        at = rng.randrange(len(data) + 1)
        data = data[:at] + rng.randbytes(rng.randrange(4)) + data[at + rng.randrange(3) :]
    return data


def payload(message: Any, rng: random.Random, chance: float) -> tuple[bytes, bool]:
    if as_json := rng.random() < 0.5:
        data = json.dumps(message).encode()
    else:
        data = msgpack.packb(message, unicode_errors="surrogatepass")
    return damage(data, rng, chance), as_json


def fuzz_decoder(rng: random.Random) -> str:
    data, as_json = payload(mutate(rng.choice(SAMPLES), rng), rng, 0.4)
    try:
        return codec.decode_from_client(data, as_json=as_json).type
    except ProtocolError:
        return "refused"


class Bench:
    """A seat in a game against itself: the transport and the door of one link."""

    congested = False

    def __init__(self) -> None:
        entrant = Entrant(name="fuzz", limits=Limits())
        self.match = GameInPlay(Fixture(id=1, game="connect4", first=entrant, second=entrant))
        self.seat = Seat("fuzz", remote=True)
        self.seat.on_news = self.hear
        self.turn = 0
        self.closed = False

    def write(self, data: bytes) -> None: ...
    def allow(self, seconds: float) -> None: ...
    def respond(self, request: object) -> None: ...

    def unread_seconds(self) -> float:
        return 0.0

    def close(self) -> None:
        self.closed = True

    def admit(self, link: ClientConnection, hello: Hello) -> Seat:
        self.seat.join(link, hello)
        terms: dict[str, Any] = dict.fromkeys(Start.__struct_fields__)
        self.seat.start(Start(**terms))
        return self.seat

    def hear(self, news: SeatMessage) -> None:
        if isinstance(news, Move) and not self.match.is_over:
            self.match.play(news, Cost(0.0))
        if news is not None and not self.match.is_over and not self.seat.is_thinking:
            self.turn = self.seat.next_turn_id()
            self.seat.ask(self.match.turn(self.turn))


def fuzz_connection(rng: random.Random) -> str:
    bench = Bench()
    link = ClientConnection(bench, bench, lambda: 0.0)
    link.feed(damage(HANDSHAKE, rng, 0.1) + rng.randbytes(rng.choice([0] * 20 + [9])))
    is_ours = rng.random() < 0.3
    for step in range(12):
        proper = SAMPLES[min(step, 2)] | {"turn": bench.turn, "move": rng.choice("1234567")}
        message = rng.choice([proper] * 6 + [mutate(proper, rng)] * 3 + [rng.choice(SAMPLES)])
        data, as_json = payload(message, rng, 0.03)
        opcode = rng.choice([Opcode.TEXT if as_json else Opcode.BINARY] * 150 + list(Opcode))
        data = data[:125] if opcode >= Opcode.CLOSE else data
        fin = opcode >= Opcode.CLOSE or rng.random() > 0.02
        wire = Frame(opcode, data, fin).serialize(mask=not is_ours)
        if is_ours:  # with a mask of zeros, and seldom in pieces
            head = wire[: len(wire) - len(data)]
            wire = bytes([head[0], head[1] | MASKED]) + head[2:] + NO_MASK + data
        wire = damage(wire, rng, 0.02)
        cut = 0 if is_ours and rng.random() < 0.9 else rng.randrange(len(wire) + 1)
        for piece in filter(None, (wire[:cut], wire[cut:])):
            if not bench.closed:
                link.feed(piece)
    if offence := bench.seat.offence:
        bench.match.forfeit("X", offence)
    to_json([bench.match.log, bench.match.faults])  # whatever was let in can be stored
    return bench.match.reason or ("closed" if bench.closed else "open")


def fuzz(cases: int, seed: int) -> Counter[str]:
    """How each case ended. Any other exception is a finding, and names its case."""
    outcomes: Counter[str] = Counter()
    for case in range(cases):
        rng = random.Random(f"{seed}/{case}")
        try:
            outcomes.update([fuzz_connection(rng), *(fuzz_decoder(rng) for _ in range(10))])
        except Exception as error:
            error.add_note(f"seed {seed}, case {case}")
            raise
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    outcomes = fuzz(args.cases, args.seed)
    print(dict(outcomes.most_common()))
    print(f"{args.cases:,} connections and {10 * args.cases:,} messages raised nothing else")


if __name__ == "__main__":
    main()
