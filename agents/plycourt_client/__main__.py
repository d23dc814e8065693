"""`python -m plycourt_client DESCRIPTION`: the process that a referee starts for a Python bot.

DESCRIPTION is a JSON object. Its `file` is the bot's main file, within the working folder. Its
`options` and `parameters` hold values as the user wrote them.

A class's tournament starts one such process for every bot, so this module imports as little as it
can.
"""

import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from plycourt_client.adapters.bot import read_launched
from plycourt_client.adapters.user_files import START_SCRIPT
from plycourt_client.direct_socket import BINARY
from plycourt_client.launched import Encoding, play_bot
from plycourt_protocol.common.errors import PlycourtError

LENT_PACKAGES = ("plycourt_client", "plycourt_protocol", "chardet")

# What the bot's own Python runs first. It is valid in every version, so an old one can say so.
BOOTSTRAP = """
import sys
if sys.version_info < (3, 10):
    sys.exit("a bot needs Python 3.10 or later, and this is " + sys.version.split()[0])
sys.path[:] = filter(None, sys.path)
import runpy
runpy.run_path(sys.argv.pop(), run_name="__main__")
"""


def main(text: str) -> NoReturn:
    """Play for the bot that `text` describes, in this Python or in the bot's own."""
    file, options = read_launched(json.loads(text))
    if options["python"]:
        _hand_over(options["python"], text)
    import msgpack  # which loads in a tenth of msgspec's time

    play_bot(file, options, Encoding(BINARY, msgpack.packb, msgpack.unpackb))


def _hand_over(python: str, text: str) -> NoReturn:
    """Replace this process with the bot's own Python, which runs start.py to play the bot.

    That Python need not have Plycourt installed, so it is told where `LENT_PACKAGES` are.
    """
    lent = {name: Path(find_spec(name).origin).parents[1] for name in LENT_PACKAGES}  # type: ignore[union-attr, arg-type]
    os.environ["PLYCOURT_LENT"] = json.dumps(lent, default=str)
    command = [python, "-B", "-c", BOOTSTRAP, text, str(START_SCRIPT)]
    if sys.platform == "win32":  # there, exec would end the process that the referee watches
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(sys.argv.pop())  # removed, so that a bot that reads sys.argv does not find it
    except (PlycourtError, OSError) as error:
        sys.exit(str(error))
