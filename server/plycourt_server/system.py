"""All that differs between operating systems. Linux is exact; elsewhere psutil stands in."""

import errno
import math
import mmap
import os
import platform
import shutil
import signal
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from plycourt_protocol.common.errors import HostError
from plycourt_server.model.machine import Machine

if sys.platform == "win32":
    from plycourt_server import jobs

TIMER_TICK = 1 / 64 if sys.platform == "win32" else 0.0
"""How late a sleep may end on an idle machine."""

GONE = (OSError, psutil.Error)
"""What a probe raises once its process has ended."""

SHORTAGES = {
    errno.EMFILE: "Plycourt has as many files open as it may; raise `ulimit -n`",
    errno.ENFILE: "the system has as many files open as it may; close other programs",
    errno.EAGAIN: "the system allows no more processes; raise `ulimit -u`",
    errno.ENOMEM: "the system is out of memory; close other programs",
    errno.ENOBUFS: "the system is out of network buffers; close other programs",
}


def blame_host(error: OSError) -> None:
    """Raise `HostError` if `error` means that this machine has run out of something."""
    if error.errno in SHORTAGES:
        raise HostError(f"{SHORTAGES[error.errno]}, or lower --concurrency") from None


class PortableProbe:
    """Reads one process's counters. It sees memory only at the moments when it looks."""

    def __init__(self, pid: int, lasting: bool) -> None:
        self._process = psutil.Process(pid)

    def own_cpu(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def sample(self) -> tuple[float, int]:
        """The CPU time of its children that have ended, and its peak memory since the last call."""
        return self.reaped_cpu(), self._process.memory_info().rss

    def reaped_cpu(self) -> float:
        times = self._process.cpu_times()
        return times.children_user + times.children_system

    def close(self) -> None:
        pass


class LinuxProbe:
    """The same from the kernel's exact CPU clock and its resettable high-water mark."""

    def __init__(self, pid: int, lasting: bool) -> None:
        """Only a `lasting` one keeps its files open, so that no agent can use up the referee's."""
        self._pid, self._lasting = pid, lasting
        self._clock = (~pid << 3) | 2  # as clock_getcpuclockid(3) computes it
        self._files: dict[str, int] = {}  # opening costs more than reading
        self._ticks = os.sysconf("SC_CLK_TCK")
        self._activity: tuple[bytes, ...] = ()
        self._resident = 0
        self._status_size = 4096

    def own_cpu(self) -> float:
        return time.clock_gettime(self._clock)

    def sample(self) -> tuple[float, int]:
        try:
            return self._sample()
        finally:
            if not self._lasting:
                self.close()

    def reaped_cpu(self) -> float:
        return self._stat()[0]

    def _stat(self) -> tuple[float, list[bytes]]:
        stat = os.pread(self._file("stat"), 1024, 0).rpartition(b")")[2].split(None, 22)
        return (int(stat[13]) + int(stat[14])) / self._ticks, stat

    def _sample(self) -> tuple[float, int]:
        reaped, stat = self._stat()
        # Without a page fault nothing can have spiked, which saves the two dearest calls.
        activity = (stat[7], stat[9], stat[21])  # minor faults, major faults, resident pages
        if activity == self._activity:
            return reaped, self._resident
        self._activity = activity
        status = os.pread(self._file("status"), self._status_size, 0)
        while len(status) == self._status_size:  # a long list of groups comes before the memory
            self._status_size *= 4
            status = os.pread(self._file("status"), self._status_size, 0)
        with suppress(OSError):  # some sandboxes forbid resetting the mark
            os.write(self._file("clear_refs", os.O_WRONLY), b"5")
        self._resident = _status_bytes(status, b"VmRSS:")
        return reaped, _status_bytes(status, b"VmHWM:")

    def close(self) -> None:
        while self._files:
            os.close(self._files.popitem()[1])

    def _file(self, name: str, flags: int = os.O_RDONLY) -> int:
        if name not in self._files:
            try:
                self._files[name] = os.open(f"/proc/{self._pid}/{name}", flags)
            except OSError as error:
                blame_host(error)  # or it would pass for a process that has ended
                raise
        return self._files[name]


def _status_bytes(status: bytes, label: bytes) -> int:
    """0 for a zombie, which has no such line."""
    return int(status.partition(label)[2].partition(b"kB")[0] or 0) * 1024


Probe = PortableProbe | LinuxProbe


def open_probe(pid: int, lasting: bool) -> Probe:
    return (LinuxProbe if sys.platform == "linux" else PortableProbe)(pid, lasting)


def shared_memory_total(pids: Collection[int]) -> int:
    """The memory of several processes, a shared page counted once. Slow: keep it off the loop."""
    total = 0
    for pid in pids:
        with suppress(*GONE):
            process = psutil.Process(pid)
            linux = sys.platform == "linux"
            total += process.memory_full_info().pss if linux else process.memory_info().rss
    return total


def available_memory() -> int:
    """How many more bytes programs could use on this machine."""
    return psutil.virtual_memory().available


def private_memory(pids: Collection[int]) -> int:
    """What processes hold apart from files, such as libraries, that others map too."""
    total = 0
    for pid in pids:
        with suppress(*GONE):
            if sys.platform == "linux":
                with open(f"/proc/{pid}/statm", "rb", buffering=0) as statm:  # noqa: PTH123
                    _, resident, shared, *_ = map(int, statm.read(256).split())
                total += (resident - shared) * mmap.PAGESIZE
            elif sys.platform == "win32":
                total += psutil.Process(pid).memory_full_info().uss
            else:  # macOS tells only root what is shared
                total += psutil.Process(pid).memory_info().rss
    return total


def find_program(word: str, folder: str | None) -> str | None:
    """The file that a command's first word names, for a command that runs in `folder`."""
    is_path = os.path.dirname(word)  # noqa: PTH120 - Path would drop a leading ./
    found = shutil.which(os.path.join(folder or ".", word) if is_path else word)  # noqa: PTH118
    return found and os.path.normpath(found)


def program_to_start(word: str, folder: str | None) -> str:
    """Windows would look in our folder, not `folder`; beside our Python; and only for an .exe."""
    return (sys.platform == "win32" and find_program(word, folder)) or word


def own_python() -> tuple[str, dict[str, str]]:
    """This Python, and the variables that it needs.

    A Windows environment's python.exe only starts the real one, so it is passed over in the way
    that multiprocessing does it. Otherwise every agent, and every bridge, would be two processes.
    """
    real = getattr(sys, "_base_executable", sys.executable)
    if sys.platform == "win32" and real != sys.executable:
        return real, {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, {}


def apart(*, as_family: bool = False) -> dict[str, Any]:
    """`Popen`'s options to keep Ctrl-C from a process. A family then waits for `found_family`."""
    if sys.platform == "win32":
        suspended = 0x4 * as_family  # so that it starts no child outside its job
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | suspended}
    return {"start_new_session": True}


def found_family(leader: int) -> None:
    if sys.platform == "win32":
        try:
            jobs.enclose(leader)
            psutil.Process(leader).resume()
        except GONE as error:
            jobs.end(leader)
            with suppress(*GONE):
                psutil.Process(leader).kill()
            raise HostError(f"Windows will not let an agent be watched: {error}") from None


def families(leaders: Collection[int]) -> dict[int, set[int]]:
    """The live processes of each agent: its session, or on Windows its job.

    On Linux they include the descendants that have left the session, but not yet their parents.
    """
    if sys.platform == "win32":
        return {leader: jobs.members(leader) for leader in leaders}
    found: dict[int, set[int]] = {leader: set() for leader in leaders}
    for pid in psutil.pids():
        try:
            found[os.getsid(pid)].add(pid)
        except (KeyError, OSError):
            continue
    for leader, members in found.items():
        if sys.platform == "linux" and leader in members:
            members |= descendants(leader)
    return found


def descendants(ancestor: int) -> set[int]:
    """Linux only. Each thread lists the children that it started."""
    found: set[int] = set()
    parents = [ancestor]
    for pid in parents:
        try:
            for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                with (
                    suppress(FileNotFoundError, ProcessLookupError),
                    open(f"/proc/{pid}/task/{thread}/children", "rb", 0) as file,  # noqa: PTH123
                ):
                    children = set(map(int, file.read().split())) - found
                    found |= children
                    parents += children
        except OSError as error:
            blame_host(error)
    return found


def is_copy_of(pid: int, parent: int) -> bool:
    """Whether `parent` forked it, and it has yet to exec. Only Linux can tell."""
    if sys.platform != "linux":
        return False
    stat = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    return int(stat[1]) == parent and bool(int(stat[6]) & 0x40)  # PF_FORKNOEXEC


def kill_family(leader: int) -> None:
    if sys.platform == "win32":
        jobs.end(leader)
        return
    family: set[int] = set()
    with suppress(OSError):
        os.killpg(leader, signal.SIGSTOP)  # at one stroke, so that no fork slips through
    with suppress(HostError):  # even with no file to spare, the group below must be killed
        family = families([leader])[leader]
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    for pid in family:
        with suppress(*GONE):
            psutil.Process(pid).kill()


def pause_family(leader: int, members: Collection[int]) -> list[psutil.Process]:
    """Pause an agent's process group and these `members`. Returns those for `wake_family`."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGSTOP)
    paused = []
    for pid in members:
        with suppress(*GONE):
            process = psutil.Process(pid)
            process.suspend()
            paused.append(process)
    return paused


def wake_family(leader: int, paused: Collection[psutil.Process]) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGCONT)
    for process in paused:
        with suppress(*GONE):
            process.resume()


def defer_to_the_referee(pid: int) -> None:
    """Stop an agent that wakes from pushing the referee off its core. Its share stays the same."""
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
    return 0 if sys.platform == "win32" else psutil.Process().num_fds()


def seconds_since_data(sock: socket.socket) -> float:
    """How long ago, at the least, bytes last reached this socket. Infinity where none can tell."""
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
    return Machine(
        host=socket.gethostname(),
        processor=processor_name(),
        cores=usable_cores(),
        memory_bytes=psutil.virtual_memory().total,
        system=f"{platform.system()} {platform.machine()}",
        python=platform.python_version(),
    )
