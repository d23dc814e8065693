"""Finding, pausing and killing all of an agent's processes together.

An agent's family is the process that the referee started, called its leader, and all that this
has started in turn. A family is held together by a session, or on Windows by a job.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from plycourt_protocol.common.errors import HostError
from plycourt_server.processes.probes import GONE
from plycourt_server.system import blame_host

if sys.platform == "win32":
    from plycourt_server.processes import windows_jobs


CREATE_SUSPENDED = 0x4
PF_FORKNOEXEC = 0x40


def popen_options(*, as_family: bool = False) -> dict[str, Any]:
    """`Popen`'s options for a process that Ctrl-C must not reach.

    A process that is started `as_family` must then be given to `enclose_family`.
    """
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        if as_family:
            flags |= CREATE_SUSPENDED  # so that it starts no child before it is in its job
        return {"creationflags": flags}
    return {"start_new_session": True}


def enclose_family(leader: int) -> None:
    """On Windows, put a new process in a job and let it run. Elsewhere its session is enough."""
    if sys.platform == "win32":
        try:
            windows_jobs.enclose(leader)
            psutil.Process(leader).resume()
        except GONE as error:
            windows_jobs.end(leader)
            with suppress(*GONE):
                psutil.Process(leader).kill()
            raise HostError(f"Windows will not let an agent be watched: {error}") from None


def members_of(leaders: Collection[int]) -> dict[int, set[int]]:
    """The live processes of each family, by its leader.

    On Linux they include the descendants that have left the session, for as long as their parents
    live.
    """
    if sys.platform == "win32":
        return {leader: windows_jobs.members(leader) for leader in leaders}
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
    """The ids of a process's children, their children, and so on. Linux only."""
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
    """Whether `parent` forked the process, and it has yet to exec. Only Linux can tell."""
    if sys.platform != "linux":
        return False
    stat = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    return int(stat[1]) == parent and bool(int(stat[6]) & PF_FORKNOEXEC)


def kill_family(leader: int) -> None:
    """Kill every process in a family."""
    if sys.platform == "win32":
        windows_jobs.end(leader)
        return
    family: set[int] = set()
    with suppress(OSError):
        os.killpg(leader, signal.SIGSTOP)  # at one stroke, so that no fork slips through
    with suppress(HostError):  # even with no file to spare, the group below must be killed
        family = members_of([leader])[leader]
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    for pid in family:
        with suppress(*GONE):
            psutil.Process(pid).kill()


def pause_family(leader: int, members: Collection[int]) -> list[psutil.Process]:
    """Pause a family's process group and these `members` of it.

    Returns the processes that `wake_family` must be given.
    """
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
    """End the pause that `pause_family` began."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGCONT)
    for process in paused:
        with suppress(*GONE):
            process.resume()
