"""Plain names for the usual reasons why somebody else's file does not run here."""

import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PYTHON_2_MODULES = ("Tkinter", "cPickle", "Queue", "StringIO", "cStringIO", "ConfigParser", "sets")
PYTHON_2_NAMES = ("xrange", "raw_input", "unicode", "long", "unichr", "basestring", "execfile")
PYTHON_2_ATTRIBUTES = ("iteritems", "iterkeys", "itervalues", "has_key", "maxint")
WINDOW_MODULES = ("tkinter", "_tkinter", "turtle", "pygame")
LOOK_SECONDS = 1.0

GUARD = 'put that under `if __name__ == "__main__":`'
WINDOW = f"opens a window as it is imported; {GUARD}"

_PYTHON_2_LINE = re.compile(r"\s*(print\s+[^\s=(]|exec\s+[\"'\w]|except [\w.]+, *\w+:)|.*<>")


def advice_on(error: BaseException) -> str:
    """A sentence to follow the error, or nothing."""
    name = getattr(error, "name", None)
    if (
        (isinstance(error, SyntaxError) and _PYTHON_2_LINE.match(error.text or ""))
        or (isinstance(error, ImportError) and name in PYTHON_2_MODULES)
        or (isinstance(error, NameError) and name in PYTHON_2_NAMES)
        or (isinstance(error, AttributeError) and name in PYTHON_2_ATTRIBUTES)
    ):
        return ". It is written for Python 2, and needs converting to Python 3"
    if isinstance(error, ModuleNotFoundError) and name and "." not in name:
        return f". The library {name} is not installed, nor among its files; see the option python="
    return ""


def advice_on_loading(error: BaseException) -> str:
    """For what is wrong only because importing the file does it."""
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return f". It waits for typing as it is imported; {GUARD}"
    return f". It {WINDOW}" * (type(error).__module__.partition(".")[0] in WINDOW_MODULES)


@contextmanager
def watching_for_windows(file: Path) -> Iterator[None]:
    """A window's loop never ends, so this says why before the referee gives up on the load."""
    loaded = threading.Event()

    def watch() -> None:
        while not loaded.wait(LOOK_SECONDS):
            if _has_a_window():
                print(f"{file.name} {WINDOW}", file=sys.stderr)
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        loaded.set()
        watcher.join()


def _has_a_window() -> bool:
    get_surface = getattr(sys.modules.get("pygame.display"), "get_surface", lambda: None)
    return bool(getattr(sys.modules.get("tkinter"), "_default_root", None) or get_surface())
