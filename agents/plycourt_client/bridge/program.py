"""The program behind a bridge: its process, and the lines that go to and fro."""

import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

from plycourt_protocol.common.errors import PlycourtError
from plycourt_protocol.common.exits import describe_status

LONGEST_LINE = 65_536
MAX_UNREAD_LINES = 1000
QUIET_SECONDS = 0.04  # without CPU time, after which it is taken to have loaded
MAX_LOADING_SECONDS = 20.0
EXIT_SECONDS = 1.0


class ProgramProcess:
    """Lines that begin with # go to its kept output at once, as does its standard error."""

    def __init__(self, command: Sequence[str]) -> None:
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise PlycourtError(f"{command[0]} cannot be run: {error.strerror}") from None
        self._lines: queue.Queue[str | None] = queue.Queue(MAX_UNREAD_LINES)
        threading.Thread(target=self._listen, daemon=True).start()

    def wait_until_loaded(self) -> None:
        """It cannot say so, and loading must be on no clock. So this waits for it to rest."""
        deadline, before = time.monotonic() + MAX_LOADING_SECONDS, None
        while self._process.poll() is None and time.monotonic() < deadline:
            if (now := self._work()) == before and now is not None:
                return
            before = now
            time.sleep(QUIET_SECONDS)

    def require_running(self) -> None:
        if self._process.poll() is not None:
            raise self._ended()

    def write(self, line: str) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # reading will tell that it has gone
            self._process.stdin.write(f"{line}\n".encode())
            self._process.stdin.flush()

    def read(self) -> str:
        """The next line that is neither blank nor a comment. The referee keeps the time."""
        if (line := self._lines.get()) is None:
            raise self._ended()
        return line

    def has_written(self) -> bool:
        return not self._lines.empty()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        is_comment = False  # which a long line stays, to its end
        while data := self._process.stdout.readline(LONGEST_LINE):
            line = data.decode("utf-8-sig", errors="replace").strip()
            if is_comment := is_comment or line.startswith("#"):
                print(line, file=sys.stderr, flush=True)
            elif line:
                self._lines.put(line)
            is_comment &= not data.endswith(b"\n")
        self._lines.put(None)

    def _work(self) -> float | None:
        """The CPU time of all its processes; None while one of them is at work."""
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
        again = "; it must go on reading lines, and answering each, until its input ends"
        return PlycourtError(
            f"the program exited early, with {describe_status(status)}{again * (not status)}"
        )
