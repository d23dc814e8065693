"""Starting agents' processes, and making sure that none outlives the referee."""

import os
import secrets
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import trio

from plycourt_server import system
from plycourt_server.processes import guardian
from plycourt_server.processes.meter import Meter

OUTPUT_BYTES = 4096  # of what an agent prints in a game, this much of the end is kept
PYTHON = "{python}"
"""In a command, the interpreter that runs the referee, wherever that is."""

DEFAULT_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin, which would count as CPU off turn
    "PYTHONHASHSEED": "0",  # or a bot that loops over a set of strings would not repeat its games
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
}


class AgentProcess:
    """A running agent, with its children, in a session of its own."""

    def __init__(self, process: trio.Process) -> None:
        self._process = process
        self._output = bytearray()
        self._killed = False
        self.pid = process.pid
        self.meter = Meter(process.pid)
        self.output_ended = trio.Event()

    @property
    def status(self) -> int | None:
        return self._process.returncode

    async def collect_output(self) -> None:
        assert self._process.stdout is not None
        async with self._process.stdout as stream:
            async for chunk in stream:
                self._output += chunk[-OUTPUT_BYTES:]
                del self._output[:-OUTPUT_BYTES]
        self.output_ended.set()

    def take_output(self) -> str:
        text = self._output.decode(errors="replace")
        self._output.clear()
        return text

    async def wait(self) -> int:
        """Its exit status. A wrapper that exits happily has not ended until its children have."""
        status = await self._process.wait()
        while status == 0 and not self._killed and system.families([self.pid])[self.pid]:  # noqa: ASYNC110
            await trio.sleep(0.1)
        return status

    def set_paused(self, paused: bool) -> None:
        if not self._killed:
            system.pause_family(self.pid, paused=paused)

    def kill(self) -> None:
        if not self._killed:
            self._killed = True
            system.kill_family(self.pid)


class Launcher:
    def __init__(self, guard: "subprocess.Popen[bytes]", mark: str) -> None:
        self._guard, self._mark = guard, mark

    async def launch(
        self, command: Sequence[str], folder: str | None, environment: Mapping[str, str]
    ) -> AgentProcess:
        """Raises OSError if the program cannot be started. `bury` what this returns."""
        mark = {guardian.MARK_VARIABLE: self._mark}
        process = await trio.lowlevel.open_process(
            [sys.executable if word == PYTHON else word for word in command],
            cwd=folder,
            env={**DEFAULT_ENVIRONMENT, **os.environ, **environment, **mark},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._tell_guardian(process.pid)
        system.defer_to_the_referee(process.pid)
        return AgentProcess(process)

    async def bury(self, process: AgentProcess) -> None:
        process.kill()
        with trio.move_on_after(5, shield=True):
            await process.wait()
        process.meter.follow([])
        self._tell_guardian(-process.pid)

    def _tell_guardian(self, pid: int) -> None:
        assert self._guard.stdin is not None
        with suppress(OSError):
            self._guard.stdin.write(f"{pid:+d}\n".encode())


@contextmanager
def open_launcher() -> Iterator[Launcher]:
    mark = secrets.token_hex(8)
    command = [sys.executable, "-I", "-S", guardian.__file__, mark]
    # In a session of its own, so that Ctrl-C does not reach it. Leaving closes its pipe.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, start_new_session=True
    ) as guard:
        yield Launcher(guard, mark)
