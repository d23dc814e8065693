"""A tiny program that kills the agents when the referee dies, even by SIGKILL.

It reads `+PID` and `-PID` lines, naming the process groups in its care, until the pipe closes.
On Linux it then kills whatever has the run's mark in its environment too, which catches a daemon
that left its group. On Windows the agents' jobs have ended them already. Last, it deletes the
referee's scratch folder. It runs as a script and imports nothing of ours.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress

MARK_VARIABLE = "PLYCOURT_RUN"
SWEEPS = 50
PAUSE_SECONDS = 0.01


def marked_processes(mark: str) -> list[int]:
    """The processes that have the run's mark in their environment. Only Linux can tell."""
    entry = f"{MARK_VARIABLE}={mark}".encode()
    found = []
    for name in os.listdir("/proc") if sys.platform == "linux" else ():  # noqa: PTH208
        with suppress(OSError, ValueError), open(f"/proc/{int(name)}/environ", "rb") as file:  # noqa: PTH123
            if entry in file.read().split(b"\0"):
                found.append(int(name))
    return found


def kill(groups: set[int], mark: str) -> None:
    """Kill these process groups, and then every marked process until none is left."""
    if sys.platform == "win32":
        return
    for group in groups:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    for _ in range(SWEEPS):
        strays = marked_processes(mark)
        if not strays:
            break
        for pid in strays:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(PAUSE_SECONDS)


def main(mark: str, scratch: str) -> None:
    """Follow the referee's messages until its pipe closes, and then clear up after it."""
    groups = set()
    for line in sys.stdin:
        pid = int(line)
        if pid > 0:
            groups.add(pid)
        else:
            groups.discard(-pid)
    kill(groups, mark)
    for _ in range(SWEEPS):  # Windows keeps a dying process's files and folder from being deleted
        shutil.rmtree(scratch, ignore_errors=True)
        if not os.path.exists(scratch):  # noqa: PTH110
            break
        time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
