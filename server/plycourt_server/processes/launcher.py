"""Starting agents' processes, and making sure that none outlives the referee."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import trio

from plycourt_protocol.wire.messages import (
    COPY_VARIABLE,
    HOME_VARIABLE,
    SCRATCH_VARIABLE,
    TOKEN_VARIABLE,
    URL_VARIABLE,
)
from plycourt_server import system
from plycourt_server.model.entrant import PYTHON
from plycourt_server.processes import guardian
from plycourt_server.processes.copies import Launch
from plycourt_server.processes.meter import Meter, Weighing
from plycourt_server.processes.sandbox.bubblewrap import Sandbox, failure

OUTPUT_BYTES = 4096  # of what an agent prints in a game, this much of the end is kept
PIPE_BYTES = 65_536
# Between two reads of a sandbox's output. A flood of it would otherwise keep the referee at work
# on the cores of other games.
READ_PAUSE_SECONDS = 0.002

DEFAULT_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin, which would count as CPU off turn
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
}
# Whatever the user or Dask has set: a bot that loops over a set of strings plays by this.
FIXED_ENVIRONMENT = {"PYTHONHASHSEED": "0"}

Echo = Callable[[str], None]
"""Is given what agents print, as it comes."""


class AgentProcess:
    """A running agent, with its children, in a session of its own and perhaps in a sandbox."""

    def __init__(
        self, process: trio.Process, sandbox: Sandbox | None = None, bridged: bool = False
    ) -> None:
        self.is_paused = False
        self._paused_family: list[psutil.Process] = []
        self.cores: Sequence[int] = sandbox.first_cores if sandbox else ()
        """Those that its sandbox is held to."""
        self.has_run = True
        """Is set whenever it wakes, and cleared by whoever then measures it paused."""
        self._process, self.sandbox = process, sandbox
        self.max_output = OUTPUT_BYTES
        self._output = bytearray()
        self._echo: Echo | None = None
        self._killed = False
        self.pid = process.pid
        leader, init = (sandbox.bot, sandbox.init) if sandbox else (process.pid, None)
        self.meter = Meter(leader, init, bridged)
        self.weighing = Weighing()
        self.output_ended = trio.Event()

    async def collect_output(self, echo: Echo | None) -> None:
        assert self._process.stdout is not None
        self._echo = echo
        async with self._process.stdout as stream:
            async for chunk in stream:
                self._keep_output(chunk)
                if self.sandbox:
                    await trio.sleep(READ_PAUSE_SECONDS)
        self.output_ended.set()

    def _keep_output(self, chunk: bytes | bytearray) -> None:
        if self._echo is not None:
            self._echo(chunk.decode(errors="replace"))
        self._output += chunk[-self.max_output :]
        del self._output[: -self.max_output]

    def take_output(self, last_words: str = "") -> str:
        """The end of what it has printed since the last call, followed by `last_words`."""
        if self.sandbox:  # some may have come during a pause between reads
            assert isinstance(self._process.stdout, trio.lowlevel.FdStream)
            with suppress(OSError):  # there is none, or the pipe has been closed
                self._keep_output(os.read(self._process.stdout.fileno(), PIPE_BYTES))
        text = (self._output + last_words.encode())[-self.max_output :].decode(errors="replace")
        self._output.clear()
        return text

    async def wait(self) -> int:
        """Its exit status. A wrapper that exits happily has not ended until its children have."""
        status = await self._process.wait()
        if self.sandbox:
            return self.sandbox.line.exit_status()
        while status == 0 and not self._killed and system.families([self.pid])[self.pid]:  # noqa: ASYNC110
            await trio.sleep(0.1)
        return status

    def pause(self) -> None:
        """Stop it from running. That may take a moment: see `is_settled`."""
        if self.is_paused or self._killed:
            return
        self.is_paused = True
        if self.sandbox:
            self.sandbox.pauser.pause()
        else:
            self._paused_family = system.pause_family(self.pid, self.meter.pids)

    def wake(self, cores: Sequence[int] = ()) -> None:
        """End any pause. A sandbox is then held to `cores`; with none given, it may use any."""
        if not self.is_paused or self._killed:
            return
        self.is_paused, self.has_run = False, True
        if self.sandbox:
            self.cores = cores or system.core_numbers()
            self.sandbox.pauser.wake(self.cores)
        else:
            system.wake_family(self.pid, self._paused_family)

    @property
    def is_settled(self) -> bool:
        """Whether the last `pause` or `wake` has taken effect."""
        return self.sandbox is None or not self.sandbox.line.unfinished_orders

    async def settle(self, seconds: float) -> bool:
        """Wait up to `seconds` for `is_settled`, and return it."""
        if self.sandbox and not self.is_settled:
            with trio.move_on_after(seconds):
                await self.sandbox.line.wait_until_obeyed()
            self.sandbox.line.read_answers()  # the referee may have been suspended meanwhile
        return self.is_settled

    def kill(self) -> None:
        if self._killed:
            return
        self._killed = True
        if self.sandbox:
            self.sandbox.end()
        else:
            system.kill_family(self.pid)


class Launcher:
    """Owns the guardian and the scratch folder: what must be cleared up even after a SIGKILL."""

    def __init__(self, guard: "subprocess.Popen[bytes]", mark: str, scratch: Path) -> None:
        self._guard, self._mark, self.scratch = guard, mark, scratch

    async def launch(
        self, launch: Launch, url: str, token: str, cores: Sequence[int]
    ) -> AgentProcess:
        """Start an agent, and if it has a sandbox, hold that to `cores`. `bury` what this returns.

        Raises `OSError` if the program cannot be started.
        """
        python, for_python = system.own_python()
        program, *arguments = launch.command
        if program != PYTHON:
            program = system.program_to_start(program, launch.folder)
        words, bridged = (*launch.bridge, program, *arguments), bool(launch.bridge)
        command = [python if word == PYTHON else word for word in words]
        own = FIXED_ENVIRONMENT | {
            **(for_python if words[0] == PYTHON else {}),
            URL_VARIABLE: url,
            TOKEN_VARIABLE: token,
            COPY_VARIABLE: launch.copy,
            HOME_VARIABLE: launch.home,
        }
        if launch.sandbox:
            sandbox = Sandbox(launch.sandbox, cores, self.scratch)
            return await self._launch_in(sandbox, command, own, bridged)
        own[SCRATCH_VARIABLE] = str(self.scratch / "compiled")
        own[guardian.MARK_VARIABLE] = self._mark
        process = await self._start(command, {**os.environ, **own}, cwd=launch.folder)
        system.defer_to_the_referee(process.pid)
        return AgentProcess(process, None, bridged)

    async def _launch_in(
        self, sandbox: Sandbox, command: list[str], own: dict[str, str], bridged: bool
    ) -> AgentProcess:
        """Raises `HostError` if the sandbox does not open. Nothing is ever run without it."""
        try:
            # The referee's own port is free in the sandbox's network, so one URL serves both.
            confined = sandbox.command(command, int(own[URL_VARIABLE].rpartition(":")[2]))
            environment = sandbox.environment() | own
            process = await self._start(confined, environment, pass_fds=sandbox.descriptors)
            system.hold_to_cores(process.pid, sandbox.first_cores)  # making it takes CPU time too
            if not await sandbox.opened():
                await self.bury(failed := AgentProcess(process))
                with trio.move_on_after(1):
                    await failed.collect_output(None)
                raise failure(failed.take_output())
        except BaseException:
            sandbox.close()
            raise
        return AgentProcess(process, sandbox, bridged)

    async def _start(
        self, command: list[str], environment: dict[str, str], **options: Any
    ) -> trio.Process:
        process = await trio.lowlevel.open_process(
            command,
            env=DEFAULT_ENVIRONMENT | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **system.apart(as_family=True),
            **options,
        )
        system.found_family(process.pid)
        self._tell_guardian(process.pid)
        return process

    async def bury(self, process: AgentProcess) -> None:
        process.kill()
        with trio.move_on_after(5, shield=True):
            await process.wait()
        process.meter.close()
        if process.sandbox:
            trio.lowlevel.notify_closing(process.sandbox.line.socket)
            process.sandbox.close()
        self._tell_guardian(-process.pid)

    def _tell_guardian(self, pid: int) -> None:
        assert self._guard.stdin is not None
        with suppress(OSError):
            self._guard.stdin.write(f"{pid:+d}\n".encode())


@contextmanager
def open_launcher(place: str | None = None) -> Iterator[Launcher]:
    """Its scratch folder is made in `place`, or else among the temporary files."""
    mark = secrets.token_hex(8)
    scratch = Path(place or tempfile.gettempdir(), f"plycourt-{secrets.token_hex(8)}").resolve()
    command = [sys.executable, "-I", "-S", guardian.__file__, mark, str(scratch)]
    # Leaving closes its pipe.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, **system.apart()
    ) as guard:
        scratch.mkdir(mode=0o700)  # only now is there somebody to delete it
        yield Launcher(guard, mark, scratch)
