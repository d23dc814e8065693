"""What Plycourt asks of the machine: its cores, its limits, its programs and its sockets.

Each function here hides a difference between Linux, macOS and Windows. The differences in measuring
and controlling agents' processes are in `processes.probes` and `processes.families`.
"""

import errno
import math
import os
import platform
import shutil
import signal
import socket
import struct
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

from plycourt_protocol.common.errors import HostError
from plycourt_server.model.machine import Machine

TIMER_TICK = 1 / 64 if sys.platform == "win32" else 0.0
"""How late a sleep may end on an idle machine."""

SHORTAGES = {
    errno.EMFILE: "Plycourt has as many files open as it may; raise `ulimit -n`",
    errno.ENFILE: "the system has as many files open as it may; close other programs",
    errno.EAGAIN: "the system allows no more processes; raise `ulimit -u`",
    errno.ENOMEM: "the system is out of memory; close other programs",
    errno.ENOBUFS: "the system is out of network buffers; close other programs",
}
"""What to tell the user for each error that means that the machine has run out of something."""


def blame_host(error: OSError) -> None:
    """Raise `HostError` if `error` means that this machine has run out of something."""
    if error.errno in SHORTAGES:
        raise HostError(f"{SHORTAGES[error.errno]}, or lower --concurrency") from None


def find_program(word: str, folder: str | None) -> str | None:
    """The file that a command's first word names, for a command that runs in `folder`."""
    is_path = os.path.dirname(word)  # noqa: PTH120 - Path would drop a leading ./
    found = shutil.which(os.path.join(folder or ".", word) if is_path else word)  # noqa: PTH118
    return os.path.normpath(found) if found else None


def program_to_start(word: str, folder: str | None) -> str:
    """The program to give `Popen` for a command's first word, if the command runs in `folder`.

    On Windows it must be the full path. Otherwise Windows would look in our own folder and beside
    our Python, not in `folder`, and only for an .exe.
    """
    if sys.platform == "win32":
        return find_program(word, folder) or word
    return word


def own_python() -> tuple[str, dict[str, str]]:
    """The path of this Python, and the environment variables that starting it needs.

    On Windows, a virtual environment's python.exe only starts the real one, so it is passed over in
    the way that multiprocessing does it. Otherwise every agent, and every bridge, would be two
    processes.
    """
    real = getattr(sys, "_base_executable", sys.executable)
    if sys.platform == "win32" and real != sys.executable:
        return real, {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, {}


def defer_to_the_referee(pid: int) -> None:
    """Keep an agent that wakes from pushing the referee off its core. Linux only.

    The agent's share of CPU time stays the same.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))


def hold_to_cores(thread: int, cores: Collection[int]) -> bool:
    """Hold a thread, and all that it starts from now on, to these cores. Linux only.

    Returns whether that worked. In some containers, root may not do it to another user's thread.
    """
    try:
        os.sched_setaffinity(thread, cores)
    except OSError:
        return False
    return True


def killing_signal(status: int) -> str | None:
    """The name of the signal that killed a process, given its exit status; None if none did."""
    with suppress(ValueError):
        return signal.Signals(-status).name
    return None


def core_numbers() -> list[int]:
    """The cores that this process may run on."""
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def usable_cores() -> int:
    """How many cores this process may keep busy, within any container's quota."""
    cores = len(core_numbers())
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, max(1, int(quota) // int(period)))
    return cores


def processor_name() -> str:
    """The processor's model, or as much of it as the system will tell."""
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def allow_open_files(wanted: int) -> int:
    """Raise the limit on open files towards `wanted`, and return what it now is."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    reachable = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < reachable:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (reachable, hard))
        except (OSError, ValueError):
            return soft
    return reachable


def open_files() -> int:
    """How many files this process has open. On Windows, where no such limit applies, it is 0."""
    return 0 if sys.platform == "win32" else psutil.Process().num_fds()


def seconds_since_data(sock: socket.socket) -> float:
    """A lower bound on how long ago bytes last reached a socket. Infinity except on Linux."""
    if sys.platform != "linux":
        return math.inf
    info = sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 56)
    (milliseconds,) = struct.unpack_from("I", info, 52)  # tcpi_last_data_recv
    return max(0.0, float(milliseconds - 10) / 1000)  # the kernel counts in ticks of up to 10 ms


def keep_alive(sock: socket.socket) -> None:
    """Have the kernel notice a vanished peer within a minute, or on an old system in hours."""
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    idle = "TCP_KEEPALIVE" if sys.platform == "darwin" else "TCP_KEEPIDLE"
    for option, value in ((idle, 30), ("TCP_KEEPINTVL", 10), ("TCP_KEEPCNT", 3)):
        with suppress(AttributeError, OSError):
            sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)


def this_machine() -> Machine:
    """Describe this machine, for the results file."""
    return Machine(
        host=socket.gethostname(),
        processor=processor_name(),
        cores=usable_cores(),
        memory_bytes=psutil.virtual_memory().total,
        system=f"{platform.system()} {platform.machine()}",
        python=platform.python_version(),
    )
