"""What the benchmarks share: the peers' folder, the real command, and the verdict on a target."""

import subprocess
import sys
from pathlib import Path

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
