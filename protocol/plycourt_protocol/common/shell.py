"""Commands as text: those that we print for a user to paste, and those that a user gives us.

On Windows a backslash is part of a path, and cmd.exe knows no quotes but double ones.
"""

import re
import shlex
import sys
from collections.abc import Iterable

WINDOWS = sys.platform == "win32"

_PLAIN_ON_WINDOWS = re.compile(r"[\w+:./\\-]+")


def quote(word: object) -> str:
    """`word` as one argument for this system's shell: on Windows, cmd.exe or PowerShell."""
    text = str(word)
    if not WINDOWS:
        return shlex.quote(text)
    if _PLAIN_ON_WINDOWS.fullmatch(text):
        return text
    # Backslashes escape only before a quote. A quote is doubled, as cmd.exe would end at \".
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'


def join(words: Iterable[object]) -> str:
    """These words as one command that can be pasted into this system's shell."""
    return " ".join(map(quote, words))


def split(command: str) -> list[str]:
    """Split a user's command into words. Raises `ValueError` if a quote is left open.

    Either kind of quotes holds a word together, on every system.
    """
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if WINDOWS else "\\"
    return list(words)
