"""`gtp:`, the Go Text Protocol as Othello engines speak it."""

import math
import sys
from typing import Any

from plycourt_client.bridge.program import ProgramProcess
from plycourt_protocol.common.errors import PlycourtError
from plycourt_protocol.common.text import printable, shorten

COLOURS = ("black", "white")
PASS = "pass"


class Gtp:
    """Plays an Othello engine by sending it GTP commands.

    It remembers the board size, the time setting and the moves that the engine has been told, and
    sends only what has changed.
    """

    def __init__(self, program: ProgramProcess) -> None:
        self._program = program
        self._told: list[str] | None = None
        self._size = 0
        self._seconds: int | None = None

    def new_game(self, start: dict[str, Any]) -> None:
        """Set the engine's board size, and clear its board."""
        if start["cols"] != self._size:
            self._require(f"boardsize {start['cols']}")
            self._size = start["cols"]
        self._clear()

    def move(self, turn: dict[str, Any], seconds: float | None) -> dict[str, Any]:
        """Bring the engine up to date, ask for its move, and return the fields of the reply.

        A forced pass is played without asking, since engines differ in whether they count one.
        """
        if turn["legal_moves"] == [PASS]:
            return {"move": PASS}
        moves = turn["moves"]
        if self._told is None or moves[: len(self._told)] != self._told:
            self._clear()
        for ply in range(len(self._told or ()), len(moves)):
            command = f"play {COLOURS[ply % 2]} {moves[ply]}"
            if moves[ply] == PASS:
                self._try(command)  # some engines refuse to be told of a pass
            else:
                self._require(command)
        if seconds is not None and (whole := max(1, math.floor(seconds))) != self._seconds:
            self._seconds = whole
            self._try(f"time_settings 0 {whole} 1")
        answer = self._require(f"genmove {COLOURS[len(moves) % 2]}").lower()
        self._told = [*moves, answer]
        return {"type": "resign"} if answer == "resign" else {"move": answer}

    def _clear(self) -> None:
        self._require("clear_board")
        self._told = []

    def _require(self, command: str) -> str:
        """Send a command and return the answer, or raise `PlycourtError` if it is refused."""
        done, text = self._try(command)
        if not done:
            raise PlycourtError(f'the engine refused "{command}": {printable(shorten(text, 200))}')
        return text

    def _try(self, command: str) -> tuple[bool, str]:
        """Send a command, and return whether it succeeded and the answer's text.

        Any lines before the answer, such as a banner, are passed on as the engine's output.
        """
        self._program.write(command)
        while (line := self._program.read())[0] not in "=?":
            print(line, file=sys.stderr, flush=True)
        return line[0] == "=", line[1:].strip()
