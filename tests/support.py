import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
PLYCOURT = [sys.executable, "-P", "-m", "plycourt"]


def wait_until(condition, seconds=60):
    """Poll until `condition()` is true, and return it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value
