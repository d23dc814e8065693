"""`python -m plycourt_agents DESCRIPTION`: the process that a referee starts for an agent.

DESCRIPTION is a JSON object. Its `kind` is "bot" or a built-in kind, `file` is the user's main file
within the working folder, if there is one, and `evaluator` is the name of a built-in one. Its
`options` and `parameters` hold values as the user wrote them.

A class starts one for every bot, so a bot's imports leave out all that built-in agents need.
"""

import gc
import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

from plycourt_agents.adapters.bot import read_launched
from plycourt_agents.adapters.user_files import START_SCRIPT
from plycourt_agents.client.direct_socket import BINARY
from plycourt_agents.client.launched import Encoding, play_bot, play_for_launcher
from plycourt_agents.player import Player
from plycourt_protocol.common.errors import PlycourtError
from plycourt_protocol.games.interface import Game

LENT_PACKAGES = ("plycourt_agents", "plycourt_protocol", "chardet")

# Any version of Python can run this, and so say that it is too old.
BOOTSTRAP = """
import sys
if sys.version_info < (3, 10):
    sys.exit("a bot needs Python 3.10 or later, and this is " + sys.version.split()[0])
sys.path[:] = filter(None, sys.path)
import runpy
runpy.run_path(sys.argv.pop(), run_name="__main__")
"""


def main(text: str) -> NoReturn:
    description = json.loads(text)
    if description["kind"] != "bot":
        _play_built_in(description, Path.cwd())
    file, options = read_launched(description)
    if options["python"]:
        _hand_over(options["python"], text)
    import msgpack  # which loads in a tenth of msgspec's time

    play_bot(file, options, Encoding(BINARY, msgpack.packb, msgpack.unpackb))


def _play_built_in(description: dict[str, Any], folder: Path) -> NoReturn:
    import msgspec

    from plycourt_agents.kinds import find_kind, launched_spec

    entered = launched_spec(description, folder)
    kind = find_kind(entered.kind)

    def load(game: Game, varied: dict[str, str]) -> Player:
        spec = entered.varying(varied)
        if kind.check:  # this may be another machine than the one that it entered on
            kind.check(spec, game)
        os.chdir(spec.working_folder)
        if spec.files or varied:
            return kind.load(spec, game)
        gc.disable()  # loading numba makes many objects and no garbage
        try:
            return kind.load(spec, game)
        finally:
            gc.freeze()
            gc.enable()

    play_for_launcher(load, Encoding(BINARY, msgspec.msgpack.encode, msgspec.msgpack.decode))


def _hand_over(python: str, text: str) -> NoReturn:
    """Become the bot's own Python, which start.py makes a client like this one."""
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
        main(sys.argv.pop())  # taken away, or a bot that reads its arguments finds it
    except (PlycourtError, OSError) as error:
        sys.exit(str(error))
