"""An agent that uses known amounts, for benchmarks: `known_agent.py HABIT AMOUNT`.

It reports what it did in its own counters, so that the referee's figures can be set beside them.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable

from plycourt_client.direct_socket import BINARY, DirectSocket
from plycourt_protocol.wire.codec import decode_from_referee, encode
from plycourt_protocol.wire.limits import TurnLimits
from plycourt_protocol.wire.messages import TOKEN_VARIABLE
from plycourt_protocol.wire.messages.playing import Hello, Move, Ready, Start, Turn


def spin(seconds: float, clock: Callable[[], float]) -> None:
    until = clock() + seconds
    while clock() < until:
        pass


def in_a_child(code: str) -> None:
    subprocess.run([sys.executable, "-S", "-c", code], check=True)


def act(habit: str, amount: float, limits: TurnLimits) -> None:
    allowed = limits.move_time or limits.clock or limits.cpu_time or 0.0
    match habit:
        case "share":  # of the time allowed
            spin(amount * allowed, time.perf_counter)
        case "over":  # seconds past the time allowed
            spin(allowed + amount, time.process_time if limits.cpu_time else time.perf_counter)
        case "burn":
            spin(amount, time.process_time)
        case "child-burn":
            in_a_child(f"import time\nwhile time.process_time() < {amount}: pass")
        case "spike":
            len(b"x" * int(amount))
        case "child-hold":
            in_a_child(f"import time; held = b'x' * {int(amount)}; time.sleep(0.3)")


def main(habit: str, amount: float) -> None:
    rng, socket = random.Random(), DirectSocket(BINARY)
    socket.send(encode(Hello(token=os.environ[TOKEN_VARIABLE])))
    for message in map(decode_from_referee, socket):
        asked = time.monotonic_ns() // 1000
        if isinstance(message, Start):
            rng.seed(message.seed)
            socket.send(encode(Ready()))
        elif isinstance(message, Turn):
            act(habit, amount, message.limits)
            move = rng.choice(message.legal_moves)
            times = {"asked_us": asked, "answered_us": time.monotonic_ns() // 1000}
            socket.send(encode(Move(turn=message.id, move=move, search={"counters": times})))


def spec(habit: str, amount: float, name: str) -> str:
    return f'cmd:"{sys.executable}" -P "{__file__}" {habit} {amount},name={name}'


if __spec__ is None:  # run as a script, and no benchmark of its own
    main(sys.argv[1], float(sys.argv[2]))
