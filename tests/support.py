import sys
import time
from pathlib import Path

from plycourt_server.store.files import read_results

ROOT = Path(__file__).parent.parent
PLYCOURT = [sys.executable, "-P", "-m", "plycourt"]


def wait_until(condition, seconds=60):
    """Poll until `condition()` is true, and return it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def saved_games(path):
    """What must repeat of each game in a results file; nothing if it is not there yet."""
    if not Path(path).exists():
        return []
    with read_results(Path(path)) as results:
        return [(g.id, g.first, g.second, g.moves, g.reason) for g in results.games()]


TEAM = ROOT / "examples" / "evaluators"
