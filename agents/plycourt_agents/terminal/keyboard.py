"""Lines from standard input, for a client that must listen to its referee at the same time."""

import codecs
import io
import os
import sys
import threading
from queue import Empty, Queue

from plycourt_agents.standalone.dialogue import say

MAX_LINE_LENGTH = 1000
_STANDARD_INPUT = 0


class Keyboard:
    """Standard input, read by a thread so that waiting for a line can time out.

    The thread starts at the first `read_line`, and ends with the input.
    """

    def __init__(self) -> None:
        self._lines: Queue[str | None] = Queue(maxsize=1)
        self._reader = threading.Thread(target=self._read_all, daemon=True)

    def read_line(self, timeout: float) -> str | None:
        """Return the next line, or None if none comes in time. Raises `EOFError` at the end."""
        if self._reader.ident is None:
            self._reader.start()
        try:
            line = self._lines.get(timeout=timeout)
        except Empty:
            return None
        if line is None:
            raise EOFError
        if not os.isatty(_STANDARD_INPUT):  # so that a transcript shows what was entered
            say(line.strip())
        return line

    def _read_all(self) -> None:
        try:
            if sys.stdin is None:  # closed, so its number may be a socket's by now
                return
            # Not sys.stdin: Python aborts if a thread is still waiting on that when it exits.
            with open(_STANDARD_INPUT, "rb", closefd=False) as stream:
                if not (start := stream.peek(2)):
                    return  # a terminal tells of Ctrl-D only once
                wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
                text = io.TextIOWrapper(stream, "utf-16" if wide else "utf-8-sig", "replace")
                while line := text.readline(MAX_LINE_LENGTH):
                    self._lines.put(line)
                    while line and not line.endswith("\n"):  # the rest is no move of its own
                        line = text.readline(MAX_LINE_LENGTH)
        except OSError:
            pass  # input that cannot be read has ended
        finally:
            self._lines.put(None)
