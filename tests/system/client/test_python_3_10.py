"""The client in the oldest Python that a bot may bring, with no library installed."""

import json
import pkgutil
import shutil
import subprocess
from pathlib import Path

import pytest
from game_files import NIM
from user_files import SUBMISSIONS, write

import plycourt_client
import plycourt_protocol

pytestmark = pytest.mark.usefixtures("here")

MODULES = [
    module.name for module in pkgutil.walk_packages(plycourt_client.__path__, "plycourt_client.")
]

ON_3_10 = "\nimport sys\nassert sys.version_info[:2] == (3, 10)\n"
PLAIN_BOT = """
def choose_move(game, state, limits):
    return list(game.legal_moves(state))[0], {"depth": 1}
"""
QUEUE_BOT = """
from sample_players import DataPlayer

class CustomPlayer(DataPlayer):
    def get_action(self, state):
        self.queue.put(state.actions()[0])
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """The interpreter of a new, empty environment of Python 3.10."""
    found = shutil.which("python3.10")
    # pyenv puts a python3.10 on the PATH that fails unless that version has been chosen.
    if not found or subprocess.run([found, "-V"], capture_output=True).returncode:
        pytest.skip("needs python3.10 on the PATH")
    folder = tmp_path_factory.mktemp("python3.10")
    subprocess.run([found, "-m", "venv", "--without-pip", folder], check=True)
    return folder / "bin" / "python"


def test_every_module_of_the_client_imports(python):
    folders = [str(Path(p.__file__).parents[1]) for p in (plycourt_client, plycourt_protocol)]
    # These folders may hold every installed library too, so only our packages are lent.
    lent = dict(zip(("plycourt_client", "plycourt_protocol"), folders, strict=True))
    start = str(Path(plycourt_client.__file__).with_name("start.py"))
    script = f"""
import importlib, runpy, sys
finder = runpy.run_path({start!r})["PackageFinder"]
finder.folders = {lent!r}
sys.meta_path.insert(0, finder())
for name in {MODULES!r}:
    importlib.import_module(name)
"""
    done = subprocess.run([python, "-IBc", ON_3_10 + script], capture_output=True, text=True)
    assert "plycourt_client.adapters.udacity_queue" in MODULES
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("source", "game"),
    [
        pytest.param(PLAIN_BOT, "connect4", id="plycourt"),
        pytest.param(PLAIN_BOT, "nim.py", id="game-file"),
        pytest.param((SUBMISSIONS / "kaggle_lookahead.py").read_text(), "connect4", id="kaggle"),
        pytest.param(
            (SUBMISSIONS / "game_agent.py").read_text(),
            "isolation,size=5,piece=knight",
            id="udacity",
        ),
        pytest.param(QUEUE_BOT, "isolation,cols=11,rows=9,piece=knight", id="udacity-queue"),
    ],
)
def test_a_bot_plays_whole_games(python, plycourt, source, game):
    write({"old.py": source + ON_3_10, "nim.py": NIM})
    flags = (f"--game={game}", "--openings=0", "--concurrency=1", "--json")
    run = json.loads(plycourt("tournament", f"old.py,python={python}", "random", *flags).stdout)
    assert [played["faults"] for played in run["games"]] == [[], []]
    assert all(played["moves"] for played in run["games"])
