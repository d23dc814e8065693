"""`python -m plycourt_agents SPEC`: the process that a referee starts for an agent.

A class starts one for every bot, so a bot's imports leave out all that built-in agents need.
"""

import gc
import json
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from plycourt_agents.adapters.bot import read_entered
from plycourt_agents.adapters.user_files import START_SCRIPT
from plycourt_agents.client.direct_socket import BINARY
from plycourt_agents.client.launched import Encoding, play_bot, play_for_launcher
from plycourt_agents.player import Player
from plycourt_protocol.errors import PlycourtError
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
    if not text.startswith("."):
        _play_built_in(text, Path.cwd())
    file, options = read_entered(text)
    if options["python"]:
        _hand_over(options["python"], text)
    import msgpack  # which loads in a tenth of msgspec's time

    play_bot(file, options, Encoding(BINARY, msgpack.packb, msgpack.unpackb))


def _play_built_in(text: str, folder: Path) -> NoReturn:
    import msgspec

    from plycourt_agents.kinds.kind import AgentSpec
    from plycourt_agents.specs import load_player, parse_agent, working_folder

    @cache
    def parse(game: Game) -> AgentSpec:
        os.chdir(folder)
        return parse_agent(text, game)

    def load(game: Game, varied: dict[str, str]) -> Player:
        spec = parse(game).varying(varied)
        os.chdir(working_folder(spec))
        if spec.files or varied:
            return load_player(spec, game)
        gc.disable()  # loading numba makes many objects and no garbage
        try:
            return load_player(spec, game)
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
