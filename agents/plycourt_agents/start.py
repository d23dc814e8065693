"""The script that starts a bot in a Python other than the one that the referee launched.

That is the bot's own (`python=`), or one that the bot spawns with multiprocessing.
"""

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path


class Lender:
    """Finds Plycourt's packages. Their folders on `sys.path` would bring every library there."""

    folders = json.loads(os.environ.get("PLYCOURT_LENT", "{}"))

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        # chardet's compiled half is a module beside it.
        folder = self.folders.get("chardet" if name.endswith("__mypyc") else name)
        return None if folder is None else PathFinder.find_spec(name, [folder])


def play(options: str, file: str) -> None:
    from plycourt_agents.adapters.as_entered import own_place
    from plycourt_agents.adapters.bot import BotPlayer
    from plycourt_agents.adapters.user_files import UserFile
    from plycourt_agents.client.direct_socket import TEXT
    from plycourt_agents.client.launched import Encoding, play_for_launcher
    from plycourt_protocol.games.interface import Game

    root = Path.cwd()

    def load(game: Game, varied: dict[str, str]) -> BotPlayer:
        os.chdir(own_place(Path(file).parent))
        own, settings = json.loads(options)
        return BotPlayer(UserFile(Path(file), root, settings | varied), game, own)

    play_for_launcher(load, Encoding(TEXT, lambda sent: json.dumps(sent).encode(), json.loads))


if __name__ == "__main__":
    sys.meta_path.insert(0, Lender())
    play(sys.argv.pop(), sys.argv.pop())
elif __name__ == "__mp_main__":
    sys.meta_path.insert(0, Lender())
    from plycourt_agents.adapters.user_files import import_parents_file

    __getattr__ = import_parents_file().__getattribute__
