"""One sandbox: the command that makes it, and the referee's line to its first process."""

import os
import platform
import shutil
import signal
import site
import socket
import stat
import struct
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import trio

from plycourt_protocol.errors import HostError
from plycourt_protocol.text import last_line
from plycourt_server.processes.sandbox import view
from plycourt_server.processes.sandbox.system_calls import ARCHITECTURES, seccomp_program

MOST_PROCESSES = 128  # threads count too, and a Java runtime starts dozens
DISK_BYTES = 250 * 10**6  # its own files, and all that it writes
SHARED_BYTES = 50 * 10**6  # /dev/shm, which multiprocessing needs
START_SECONDS = 60.0

OWN_FOLDER = "/tmp/bot"
CACHE = ".compiled"
"""Within the bot's folder. It is hidden, and so no part of the bot."""
NOBODY = 65534

_FILES = "/run/files"
_INIT = "/run/init.py"
_CONFINE = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--as-pid-1", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"),
    *("--size", str(SHARED_BYTES), "--tmpfs", "/dev/shm", "--remount-ro", "/dev"),
    *("--size", str(DISK_BYTES), "--tmpfs", "/tmp"),
)


class Contents(NamedTuple):
    """What one entrant's sandboxes hold, beyond the system and Python."""

    files: str
    """The referee's copy of its files. The sandbox gets a copy of that."""
    programs: tuple[str, ...] = ()
    libraries: tuple[tuple[str, str], ...] = ()
    """Folders to show read-only, each with its place among the files."""
    modules: tuple[str, ...] = view.OUR_PACKAGES
    """The dotted names of the packages and modules of Plycourt that it shows.

    It also shows the `__init__.py` of each of their parents, and nothing else of ours.
    """


class Sandbox:
    """Owns the descriptors that lead into one sandbox. Closing it ends everything in there."""

    def __init__(self, contents: Contents) -> None:
        """Raises `HostError` if this system plainly has no sandbox."""
        self._contents, self._bwrap = contents, _find_bubblewrap()
        self._status: int | None = None
        self.door: socket.socket
        """Listens within the sandbox's network."""
        self.init: int
        self.bot: int
        """Process ids, as they are outside. These three are known once it has `opened`."""
        with ExitStack() as self._open:
            self._lent = self._open.enter_context(ExitStack())
            self._line, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            self._open.enter_context(self._line)
            self._lent.enter_context(theirs)
            self._line.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
            self._line.setblocking(False)
            program, writing = os.pipe()
            self._lent.callback(os.close, program)
            with open(writing, "wb") as pipe:  # noqa: PTH123
                pipe.write(seccomp_program())
            self.descriptors = (theirs.fileno(), program)
            """For `command` to inherit."""
            self._open = self._open.pop_all()

    def close(self) -> None:
        self._open.close()

    def command(self, inner: list[str], port: int) -> list[str]:
        control, program = map(str, self.descriptors)
        shown, own = view.mounts(self._contents.programs), self._own_mounts()
        covers = view.covers(self._contents.programs, self._contents.modules)
        init = [_INIT, control, str(port), str(MOST_PROCESSES), _FILES, OWN_FOLDER]
        start = ["--seccomp", program, "--remount-ro", "/", sys.executable, "-I", "-S", *init]
        if os.geteuid() != 0:
            return [self._bwrap, *_CONFINE, *shown, *covers, *_binds(own), *start, *inner]
        # No limit on processes holds for root. So a first bubblewrap lays the same files out
        # where anybody can reach them, even from below /root, and then nobody makes the sandbox.
        staged = {f"/run/{number}": place for number, place in enumerate(own.values())}
        return [
            *(self._bwrap, "--bind", "/proc", "/proc", "--dev", "/dev", "--dir", "/tmp"),
            *_open_to_all([*shown, *_binds(dict(zip(own, staged, strict=True)))]),
            *("--ro-bind", self._bwrap, "/run/bwrap"),
            *("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"),
            *("/run/bwrap", *_CONFINE, *shown, *covers, *_binds(staged), *start, *inner),
        ]

    def environment(self) -> dict[str, str]:
        folders = [str(Path(program).parent) for program in self._contents.programs]
        return {
            "PATH": os.pathsep.join(dict.fromkeys([*folders, *view.search_path()])),
            "HOME": "/tmp",
            "USER": "bot",
            "LANG": "C.UTF-8",
            "PLYCOURT_CACHE": f"{OWN_FOLDER}/{CACHE}",
            **({"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}),
        }

    async def opened(self) -> bool:
        """Wait until the bot is about to start. No code of its user's has run by then."""
        self._lent.close()
        with trio.move_on_after(START_SECONDS):
            if (init := await self._greeting()) and (bot := await self._greeting()):
                (self.init, _), (self.bot, (door, self._cache)) = init, bot
                self.door = self._open.enter_context(socket.socket(fileno=door))
                self._open.callback(os.close, self._cache)
                return True
        return False

    def exit_status(self) -> int:
        """The bot's own, once bubblewrap has ended, which tells no signal from a status."""
        if self._status is None:
            try:
                self._status = int(self._line.recv(16))
            except (OSError, ValueError):
                self._status = -signal.SIGKILL
        return self._status

    def set_paused(self, paused: bool) -> None:
        with suppress(OSError):
            self._line.send(b"%d" % (signal.SIGSTOP if paused else signal.SIGCONT))

    def end(self) -> None:
        """From the inside out, so that each bubblewrap reaps its child and leaves no zombie."""
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)

    def keep_compiled(self) -> None:
        """Put the code that it has compiled among its files, for its own later sandboxes alone.

        The bot may have put anything there. It is copied unread, and no link is followed.
        """
        kept, room = Path(self._contents.files, CACHE), SHARED_BYTES
        with suppress(OSError), os.scandir(self._cache) as entries:
            kept.mkdir()
            kept.chmod(0o755)
            for entry, _ in zip(entries, range(MOST_PROCESSES), strict=False):
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with open(os.open(entry.name, flags, dir_fd=self._cache), "rb") as file:  # noqa: PTH123
                    if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                        room -= (kept / entry.name).write_bytes(file.read(room))
                        (kept / entry.name).chmod(0o644)

    def _own_mounts(self) -> dict[str, str]:
        libraries = {folder: f"{OWN_FOLDER}/{place}" for folder, place in self._contents.libraries}
        init = str(Path(__file__).with_name("init.py"))
        return {init: _INIT, self._contents.files: _FILES, **libraries}

    async def _greeting(self) -> tuple[int, tuple[int, ...]] | None:
        """The sender's process id, which the kernel translates, and any descriptors."""
        await trio.lowlevel.wait_readable(self._line)
        greeting, extras, _, _ = self._line.recvmsg(16, 256, socket.MSG_CMSG_CLOEXEC)
        given = {kind: struct.unpack(f"{len(data) // 4}i", data) for _, kind, data in extras}
        files = given.get(socket.SCM_RIGHTS, ())
        is_whole = (greeting, len(files)) in ((b"init", 0), (b"bot", 2))
        return (given[socket.SCM_CREDENTIALS][0], files) if is_whole else None


def require_sandbox() -> None:
    """Make one, and start Plycourt's Python in it. Raises `HostError` with the way to mend it."""
    with TemporaryDirectory() as files, closing(Sandbox(Contents(files))) as sandbox:
        Path(files).chmod(0o755)
        command = sandbox.command([sys.executable, "-P", "-c", "import plycourt_agents"], 0)
        try:
            done = subprocess.run(
                command,
                env=sandbox.environment(),
                pass_fds=sandbox.descriptors,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=START_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise failure(f"bubblewrap did not start ({type(error).__name__})") from None
    if done.returncode:
        raise failure(done.stderr.decode(errors="replace"))


def failure(output: str) -> HostError:
    """For a sandbox that did not open, given what bubblewrap printed."""
    advice = (
        "It needs bubblewrap 0.8 or later, and user namespaces, which `sysctl "
        "user.max_user_namespaces` and most containers limit. As root it also needs a Python that "
        "every user may read"
    )
    with suppress(OSError):
        if int(Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns").read_text()):
            advice = "On Ubuntu, root must first give bwrap the AppArmor profile in docs/sandbox.md"
    return _unavailable(f"{last_line(output).rstrip('.') or 'it did not start'}. {advice}")


def _find_bubblewrap() -> str:
    if sys.platform != "linux" or platform.machine() not in ARCHITECTURES:
        raise _unavailable(
            "it needs Linux on x86-64 or ARM64. Use a Linux machine or virtual machine, or on "
            "Windows, WSL 2"
        )
    if (found := shutil.which("bwrap")) is None:
        installers = {"dnf": "dnf install", "pacman": "pacman -S", "zypper": "zypper install"}
        install = next((how for tool, how in installers.items() if shutil.which(tool)), None)
        command = f"sudo {install or 'apt install'} bubblewrap"
        raise _unavailable(f"bubblewrap is not installed. Install it with: {command}")
    return found


def _unavailable(why: str) -> HostError:
    return HostError(
        f"the sandbox is not available: {why}. Or, if you trust the code with your account, "
        "add --no-sandbox"
    )


def _binds(places: dict[str, str]) -> list[str]:
    return [word for source, place in places.items() for word in ("--ro-bind", source, place)]


def _open_to_all(mounts: list[str]) -> list[str]:
    """Left to itself, bubblewrap makes a mount's parent folders for their owner alone."""
    parents = sorted({str(Path(place).parent) for place in mounts[2::3]})
    return [*(word for parent in parents for word in ("--dir", parent)), *mounts]
