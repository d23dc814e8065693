import json
import re
import sys
import venv
from pathlib import Path

import pytest
from user_files import bot, write

pytestmark = pytest.mark.usefixtures("here")


def test_a_bot_runs_in_an_environment_with_nothing_installed(tmp_path, plycourt):
    venv.create("env", symlinks=True)
    source = bot(
        "import importlib.util, os, sys",
        "print('thinking: é'); os.write(1, b'{}')",
        "assert not importlib.util.find_spec('msgspec')",
        f"assert sys.prefix == {str(tmp_path / 'env')!r}",
        "if game.ply(state) == 2: return None",
        "return 5 // game.ply(state), {'depth': limits.depth, 'late': int(limits.time_left() > 9)}",
    )
    write({"a.py": source.encode("cp1252")})
    ask = ("analyze", "--agent=a.py,python=env", "--json", "--depth=3", "--move-time=9s")
    done = plycourt(*ask, "--moves=4")
    found = json.loads(done.stdout)
    assert (found["best_move"], found["depth"], found["counters"]) == ("6", 3, {"late": 0})
    assert done.stderr == "thinking: é\n{}"
    assert "returned None" in plycourt(*ask, "--moves=44", status=1).stderr
    assert re.search(r"ZeroDivisionError.*\(a.py, line 7\)", plycourt(*ask, status=1).stderr)


def test_a_plain_bot_starts_without_what_other_agents_need(plycourt):
    write({"lean.py": bot("import sys", "print(*sys.modules)", "return 0")})
    loaded = set(plycourt("analyze", "--agent=lean.py").stderr.split())
    assert "plycourt_client.adapters.choose_move" in loaded
    assert not loaded & {"msgspec", "plycourt_agents.kinds", "plycourt_client.adapters.kaggle"}


def test_a_python_that_is_missing_old_or_dies_is_explained(plycourt):
    venv.create("old", symlinks=True)
    (packages,) = Path("old").glob("lib/*/site-packages")
    write({packages / "age.pth": "import sys; sys.version_info = (3, 9)"})
    write({"a.py": bot("import os", "os._exit(3)")})
    for python, status, message in [
        ("nowhere", 2, "neither a Python interpreter"),
        ("old", 2, "Python 3.10 or later"),
        (sys.executable, 1, "exited with status 3"),
    ]:
        assert message in plycourt("analyze", f"--agent=a.py,python={python}", status=status).stderr
