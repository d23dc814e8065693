"""`python -m plycourt_client.bridge stdio|gtp COMMAND...`, which a referee starts."""

import json
import os
import sys
from types import SimpleNamespace
from typing import Any

from plycourt_client.bridge.gtp import Gtp
from plycourt_client.bridge.program import ProgramProcess
from plycourt_client.bridge.stdio import Stdio
from plycourt_client.direct_socket import TEXT, DirectSocket
from plycourt_client.player import NO_LIMITS, Budget
from plycourt_protocol.common.errors import PlycourtError
from plycourt_protocol.wire.messages import TOKEN_VARIABLE


def main(kind: str, *command: str) -> None:
    """Start the program, and relay the referee's turns to it until the referee hangs up.

    `kind` is the protocol that the program speaks: "stdio" or "gtp".
    """
    token = os.environ.pop(TOKEN_VARIABLE)  # the program does not inherit it
    program = ProgramProcess(command)
    socket = DirectSocket(TEXT)
    speaker = Gtp(program) if kind == "gtp" else Stdio(program)

    def send(**message: Any) -> None:
        socket.send(json.dumps(message).encode())

    send(type="hello", token=token)
    program.wait_until_loaded()
    for message in map(json.loads, socket):
        if message["type"] == "start":
            program.require_running()
            speaker.new_game(message)
            send(type="ready")
        elif message["type"] == "turn":
            limits: Any = SimpleNamespace(**NO_LIMITS | message["limits"])
            answer = speaker.move(message, Budget.for_turn(limits).seconds)
            send(**{"type": "move", "turn": message["id"]} | answer)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (PlycourtError, OSError) as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # Python's own exit would wait for the reading thread's lock
