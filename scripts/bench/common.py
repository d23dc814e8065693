"""What the benchmarks share: the peers' folder, the real command, and the verdict on a target."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PLYCOURT = [sys.executable, "-P", "-m", "plycourt"]


def use_peers() -> None:
    """Let this process import the peers. The agents that it starts do not see them."""
    sys.path.append(str(ROOT / ".venv-bench"))


def plycourt(*args: object, cwd: Path | str | None = None) -> str:
    """The standard output of the real command, which must succeed."""
    done = subprocess.run([*PLYCOURT, *map(str, args)], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"plycourt {args[0]} failed:\n{done.stderr}")
    return done.stdout


class Targets:
    """Prints each figure beside its target; `finish` exits with 1 if any was missed."""

    def __init__(self) -> None:
        self.missed = 0

    def check(self, what: str, figure: str, target: str, met: bool) -> None:
        self.missed += not met
        print(f"{'met   ' if met else 'MISSED'}  {what}: {figure} (target: {target})", flush=True)

    def finish(self) -> None:
        sys.exit(1 if self.missed else 0)


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int
    """Of the command's own process, without the agents that it starts."""
    output: str


def measured(*args: object, cwd: Path | str, env: dict[str, str] | None = None) -> Usage:
    """Run the real command, reading its memory's high-water mark until it ends."""
    command, began, peak = [*PLYCOURT, *map(str, args)], time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        process = subprocess.Popen(
            command, cwd=cwd, env=os.environ | (env or {}), stdout=out, stderr=err
        )
        while process.poll() is None:
            peak = max(peak, peak_memory(process.pid))
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        out.seek(0)
        err.seek(0)
        if process.returncode:
            sys.exit(f"plycourt {args[0]} failed:\n{err.read()}")
        return Usage(seconds, peak, out.read())


def peak_memory(pid: int) -> int:
    """Linux only. `ru_maxrss` would not do: a child inherits its parent's."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0
