"""Loading the team's own files, which this program carries as text."""

import atexit
import os
import sys
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from types import ModuleType

from plycourt_agents.evaluators.user import CheckedStrategy, procedures_in
from plycourt_agents.search.strategy import Strategy


def team_strategy(files: Mapping[str, str | bytes]) -> Strategy:
    """Run the first file in a folder with the others, which keeps each author's names apart."""
    folder = Path(mkdtemp())
    atexit.register(rmtree, folder, ignore_errors=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content.removeprefix("\n").encode() if isinstance(content, str) else content
        (folder / name).write_bytes(data)
    main = next(iter(files))
    earlier = set(sys.modules)
    module = sys.modules[folder.name] = ModuleType(folder.name)
    module.__file__ = str(folder / main)
    sys.path.insert(0, str(folder))
    os.chdir(folder)
    SourceFileLoader(folder.name, module.__file__).exec_module(module)
    helpers = {Path(name).parts[0].removesuffix(".py") for name in files}
    for name in set(sys.modules) - earlier:
        if name.partition(".")[0] in helpers:  # the next file may have another of this name
            del sys.modules[name]
    return CheckedStrategy(procedures_in(vars(module), main), repr).strategy()
