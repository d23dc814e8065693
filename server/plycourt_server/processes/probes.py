"""Reading the CPU time and memory of processes, from outside them.

On Linux the figures are exact, and come from /proc. Elsewhere psutil stands in.
"""

import mmap
import os
import sys
import time
from collections.abc import Collection
from contextlib import suppress

import psutil

from plycourt_server.system import blame_host

GONE = (OSError, psutil.Error)
"""The errors that a probe raises once its process has ended."""


class PortableProbe:
    """Reads one process's counters through psutil. It sees memory only when it looks."""

    def __init__(self, pid: int, lasting: bool) -> None:
        self._process = psutil.Process(pid)

    def own_cpu(self) -> float:
        """The CPU time that the process itself has used, in seconds."""
        times = self._process.cpu_times()
        return times.user + times.system

    def sample(self) -> tuple[float, int]:
        """Return `reaped_cpu()`, and the memory that the process holds now."""
        return self.reaped_cpu(), self._process.memory_info().rss

    def reaped_cpu(self) -> float:
        """The CPU time of the children that the process has waited for, in seconds."""
        times = self._process.cpu_times()
        return times.children_user + times.children_system

    def close(self) -> None:
        """Do nothing, since this probe keeps no file open."""


class LinuxProbe:
    """Reads one process's exact CPU clock, and the kernel's high-water mark of its memory."""

    def __init__(self, pid: int, lasting: bool) -> None:
        """A `lasting` probe keeps its files open between samples, which is quicker.

        The probes of an agent's children are not lasting, or it could use up the referee's files by
        starting many.
        """
        self._pid = pid
        self._lasting = lasting
        self._clock = (~pid << 3) | 2  # as clock_getcpuclockid(3) computes it
        self._files: dict[str, int] = {}  # opening costs more than reading
        self._ticks = os.sysconf("SC_CLK_TCK")
        self._activity: tuple[bytes, ...] = ()
        self._resident = 0
        self._status_size = 4096

    def own_cpu(self) -> float:
        """The CPU time that the process itself has used, in seconds."""
        return time.clock_gettime(self._clock)

    def sample(self) -> tuple[float, int]:
        """Return `reaped_cpu()`, and the process's peak memory since the last sample."""
        try:
            return self._sample()
        finally:
            if not self._lasting:
                self.close()

    def reaped_cpu(self) -> float:
        """The CPU time of the children that the process has waited for, in seconds."""
        return self._stat()[0]

    def _stat(self) -> tuple[float, list[bytes]]:
        stat = os.pread(self._file("stat"), 1024, 0).rpartition(b")")[2].split(None, 22)
        return (int(stat[13]) + int(stat[14])) / self._ticks, stat

    def _sample(self) -> tuple[float, int]:
        reaped, stat = self._stat()
        # Without a page fault nothing can have spiked, which saves the two slowest calls.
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
        """Close the files that the probe has open. A later reading would open them again."""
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
    """One size from /proc/PID/status, in bytes. It is 0 for a zombie, which has no such line."""
    return int(status.partition(label)[2].partition(b"kB")[0] or 0) * 1024


Probe = PortableProbe | LinuxProbe


def open_probe(pid: int, lasting: bool) -> Probe:
    """Make the best probe that this system has for a process."""
    if sys.platform == "linux":
        return LinuxProbe(pid, lasting)
    return PortableProbe(pid, lasting)


def shared_memory_total(pids: Collection[int]) -> int:
    """The memory of several processes. On Linux, a page that they share is counted once.

    This is slow, so keep it off the event loop.
    """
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
    """The memory that processes hold, without the files that others map too, such as libraries."""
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
