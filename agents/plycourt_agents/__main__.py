"""`python -m plycourt_agents SPEC`: the process that a referee starts for an agent."""

import gc
import json
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

import msgspec

from plycourt_agents.adapters.user_files import START_SCRIPT
from plycourt_agents.client.direct_socket import BINARY
from plycourt_agents.client.launched import Encoding, play_for_launcher
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_agents.player import Player
from plycourt_agents.specs import load_player, own_python, parse_agent, working_folder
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


def main(text: str, folder: Path) -> NoReturn:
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

    if bot := own_python(text):
        _hand_over(*bot)
    play_for_launcher(load, Encoding(BINARY, msgspec.msgpack.encode, msgspec.msgpack.decode))


def _hand_over(path: Path, spec: AgentSpec) -> NoReturn:
    """Become the bot's own Python, which start.py makes a client like this one."""
    lent = {name: Path(find_spec(name).origin).parents[1] for name in LENT_PACKAGES}  # type: ignore[union-attr, arg-type]
    os.environ["PLYCOURT_LENT"] = json.dumps(lent, default=str)
    arguments = [str(path), json.dumps([spec.options, spec.settings]), str(START_SCRIPT)]
    command = [spec.options["python"], "-B", "-c", BOOTSTRAP, *arguments]
    if sys.platform == "win32":  # there, exec would end the process that the referee watches
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(sys.argv.pop(), Path.cwd())  # taken away, or a bot that reads its arguments finds it
    except (PlycourtError, OSError) as error:
        sys.exit(str(error))
