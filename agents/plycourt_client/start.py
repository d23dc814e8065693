"""The script that starts a bot in a Python other than the one that the referee launched.

That is the bot's own (`python=`), or one that the bot spawns with multiprocessing.
"""

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder


class PackageFinder:
    """An import hook that finds Plycourt's packages in a Python that has not installed them.

    Putting their folder on `sys.path` would bring in every other library in that folder too.
    """

    folders = json.loads(os.environ.get("PLYCOURT_LENT", "{}"))

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """Find a package that Plycourt lends, or return None for any other module."""
        # chardet's compiled half is a module beside it.
        folder = self.folders.get("chardet" if name.endswith("__mypyc") else name)
        return None if folder is None else PathFinder.find_spec(name, [folder])


def play(description: str) -> None:
    """Play the bot that is described. Messages are JSON, since this Python may lack msgpack."""
    from plycourt_client.adapters.bot import read_launched
    from plycourt_client.direct_socket import TEXT
    from plycourt_client.launched import Encoding, play_bot

    encoding = Encoding(TEXT, lambda sent: json.dumps(sent).encode(), json.loads)
    play_bot(*read_launched(json.loads(description)), encoding)


if __name__ == "__main__":
    sys.meta_path.insert(0, PackageFinder())
    play(sys.argv.pop())
elif __name__ == "__mp_main__":
    sys.meta_path.insert(0, PackageFinder())
    from plycourt_client.adapters.user_files import import_parents_file

    __getattr__ = import_parents_file().__getattribute__
