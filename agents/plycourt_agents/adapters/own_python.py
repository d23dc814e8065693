"""A bot under its own interpreter (`python=PATH`), reached through a pair of pipes.

The child runs host.py, which needs no library, while this process speaks to the referee.
"""

import json
import subprocess
import weakref
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import plycourt_agents
import plycourt_protocol
from plycourt_agents.adapters.answers import Answer
from plycourt_agents.player import Budget
from plycourt_protocol.errors import PlycourtError
from plycourt_protocol.games.interface import Game, State

HOST = Path(__file__).with_name("host.py")
EXIT_SECONDS = 2.0


class BotInOwnPython:
    """A `LoadedBot` in another process."""

    def __init__(self, python: str, game: Game, **settings: object) -> None:
        packages = [plycourt_protocol.__file__, plycourt_agents.__file__]
        try:
            self._child = subprocess.Popen(
                [python, "-B", HOST, *packages], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        except OSError as error:
            raise PlycourtError(f"cannot run {python}: {error.strerror}") from None
        weakref.finalize(self, _end, self._child)
        self._if_silent = f"{python} could not load the bot; it must be Python 3.10 or later"
        self._call(game=game.spec, settings=settings)
        self._if_silent = "the bot's Python ended without answering"

    def new_game(self, seed: int) -> None:
        self._call(seed=seed)

    def answer(self, state: State, budget: Budget) -> Answer:
        # The budget keeps its starting time, as `perf_counter` is one clock for all processes.
        return Answer(*self._call(state=state, budget=asdict(budget)))

    def _call(self, **request: object) -> Any:
        assert self._child.stdin is not None
        assert self._child.stdout is not None
        try:
            self._child.stdin.write(json.dumps(request).encode() + b"\n")
            self._child.stdin.flush()
            reply = json.loads(self._child.stdout.readline())
            failure, result = reply["failure"], reply["result"]
        except (OSError, ValueError, TypeError, KeyError):
            raise PlycourtError(f"{self._if_silent} (exit status {_end(self._child)})") from None
        if failure:
            raise PlycourtError(failure)
        return result


def _end(child: "subprocess.Popen[bytes]") -> int:
    for pipe in filter(None, (child.stdin, child.stdout)):
        with suppress(OSError):
            pipe.close()
    with suppress(subprocess.TimeoutExpired):
        return child.wait(EXIT_SECONDS)
    child.kill()
    return child.wait()
