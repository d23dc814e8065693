"""The program behind a bridge: its process, and the lines that go to and fro."""

import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from plycourt_protocol.common.errors import PlycourtError
from plycourt_protocol.common.exits import describe_status

MAX_LINE_LENGTH = 65_536
MAX_UNREAD_LINES = 1000
QUIET_SECONDS = 0.04  # a program that uses no CPU for this long is taken to have loaded
MAX_LOADING_SECONDS = 20.0
EXIT_SECONDS = 1.0


class ProgramProcess:
    """A running program that is spoken to in lines.

    A thread reads its standard output into a queue, and puts None there when that closes. Lines
    that begin with # skip the queue: like its standard error, they go straight to the output that
    the referee keeps.
    """

    def __init__(self, command: Sequence[str]) -> None:
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise PlycourtError(f"{command[0]} cannot be run: {error.strerror}") from None
        self._lines: queue.Queue[str | None] = queue.Queue(MAX_UNREAD_LINES)
        threading.Thread(target=self._listen, daemon=True).start()

    def wait_until_loaded(self) -> None:
        """Wait until the program stops using the CPU, or exits, for at most 20 seconds.

        Loading must not be charged to the first move, and the program has no way to say that it is
        ready. A program that has stopped computing is taken to be waiting for its first line.
        """
        deadline = time.monotonic() + MAX_LOADING_SECONDS
        before = None
        while self._process.poll() is None and time.monotonic() < deadline:
            if (now := self._cpu_time_if_idle()) == before and now is not None:
                return
            before = now
            time.sleep(QUIET_SECONDS)

    def require_running(self) -> None:
        """Raise `PlycourtError`, saying how the program ended, if it has."""
        if self._process.poll() is not None:
            raise self._ended()

    def write(self, line: str) -> None:
        """Send one line to the program's standard input."""
        assert self._process.stdin is not None
        with suppress(OSError):  # reading will tell that it has gone
            self._process.stdin.write(f"{line}\n".encode())
            self._process.stdin.flush()

    def read(self) -> str:
        """Return the next line that is neither blank nor a comment.

        This waits without limit, since the referee keeps the time. It raises `PlycourtError` if the
        program has ended.
        """
        if (line := self._lines.get()) is None:
            raise self._ended()
        return line

    def has_written(self) -> bool:
        """Whether `read` would return or raise without waiting."""
        return not self._lines.empty()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        is_comment = False  # kept across the pieces of a line that is too long to read at once
        while data := self._process.stdout.readline(MAX_LINE_LENGTH):
            line = data.decode("utf-8-sig", errors="replace").strip()
            is_comment = is_comment or line.startswith("#")
            if is_comment:
                print(line, file=sys.stderr, flush=True)
            elif line:
                self._lines.put(line)
            if data.endswith(b"\n"):
                is_comment = False
        self._lines.put(None)

    def _cpu_time_if_idle(self) -> float | None:
        """Return the CPU time of the program and its children, or None if one is running."""
        import psutil  # a bridge always runs in Plycourt's own Python, which has it

        try:
            program = psutil.Process(self._process.pid)
            family = [program, *program.children(recursive=True)]
            if sys.platform == "linux" and any(
                p.status() in ("running", "disk-sleep") for p in family
            ):
                return None
            return sum(sum(process.cpu_times()[:2]) for process in family)
        except psutil.Error:
            return None

    def _ended(self) -> PlycourtError:
        try:
            status = self._process.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return PlycourtError("the program closed its standard output")
        if status < 0:
            return PlycourtError(f"the program was killed by {signal.Signals(-status).name}")
        message = f"the program exited early, with {describe_status(status)}"
        if status == 0:
            message += "; it must go on reading lines, and answering each, until its input ends"
        return PlycourtError(message)
