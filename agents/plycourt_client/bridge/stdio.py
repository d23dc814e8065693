"""`stdio:`, a line in and a move out: `SIDE MILLISECONDS LEGAL,MOVES MOVES,SO,FAR`."""

import re
from collections.abc import Iterable
from typing import Any

from plycourt_client.bridge.program import ProgramProcess
from plycourt_protocol.common.text import printable, shorten

_SEPARATORS = re.compile(r"[\s,]+")
_ADVICE = "any line but a move must start with #, or go to standard error"


class Stdio:
    """Plays a program by writing it one line for each turn, and reading back one move."""

    def __init__(self, program: ProgramProcess) -> None:
        self._program = program

    def new_game(self, start: dict[str, Any]) -> None:
        """Do nothing, since each turn's line holds all that the program needs to know."""

    def move(self, turn: dict[str, Any], seconds: float | None) -> dict[str, Any]:
        """Ask the program for a move, and return the reply's fields: a `move` or a `problem`."""
        if self._program.has_written():
            return {"problem": f"it printed {_quoted(self._program.read())} unasked; {_ADVICE}"}
        time = "-" if seconds is None else int(1000 * seconds)
        legal, played = _field(turn["legal_moves"]), _field(turn["moves"])
        self._program.write(f"{turn['side']} {time} {legal} {played}")
        answer = self._program.read()
        for fold in (str, str.lower):
            for name in turn["legal_moves"]:
                if fold(_token(name)) == fold(_token(answer)):
                    return {"move": name}
        what = f"it printed {_quoted(answer)}, which is none of {shorten(legal, 100)}"
        return {"problem": f"{what}; {_ADVICE}"}


def _token(name: str) -> str:
    """Replace the spaces and commas in a game file's move, which would split the line's fields."""
    return _SEPARATORS.sub("_", name)


def _field(names: Iterable[str]) -> str:
    return ",".join(map(_token, names)) or "-"


def _quoted(line: str) -> str:
    return f'"{printable(shorten(line, 60))}"'
