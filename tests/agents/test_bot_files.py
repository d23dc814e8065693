import random
import sys
import venv

import numpy as np
import pytest
from user_files import bot, choice, load, write

from plycourt_agents.adapters.user_files import report_failure
from plycourt_agents.player import NotAMove
from plycourt_protocol.errors import InputError, PlycourtError
from plycourt_protocol.search_report import SearchReport


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_bot_reports_figures_and_counters_of_its_own_in_numpys_types_too():
    figures = "depth=np.int8(3), value=np.float32(0.5), nodes=9, path=[np.int64(2), '4'], cuts=7"
    write({"a.py": bot("import numpy as np", f"return np.int64(2), dict({figures})")})
    move, report = choice(load("a.py"))
    assert (move, type(move)) == (2, int)
    assert report == SearchReport(
        depth=3, value=0.5, nodes_visited=9, path=["3", "4"], counters={"cuts": 7}
    )


def test_bad_figures_are_dropped_and_the_move_stands():
    figures = "depth=2, value=float('inf'), nodes_visited=-1, huge=10**40, odd=object(), fine=1"
    write({"a.py": bot(f"return 2, dict({figures})")})
    assert choice(load("a.py")) == (2, SearchReport(depth=2, counters={"fine": 1}))


def test_random_numbers_follow_the_games_seed():
    figures = "dict(a=random.randrange(10**9), b=numpy.random.randint(10**9), key=KEY)"
    head = "import random\nKEY = random.randrange(10**9)\n"
    write({"a.py": head + bot("import numpy", f"return 0, {figures}")})
    player = load("a.py")
    for seed in (5, 6, 5):
        assert choice(player, seed=seed).search.counters == {
            "a": random.Random(seed).randrange(10**9),
            "b": np.random.RandomState(seed).randint(10**9),
            "key": random.Random(0).randrange(10**9),
        }


def test_each_bot_gets_its_own_neighbours_even_those_imported_late():
    source = bot("import helper, parts.deep", "return helper.MOVE + parts.deep.MOVE")
    for name, move in (("a", 1), ("b", 2)):
        number = f"MOVE = {move}"
        write({f"{name}/bot.py": source, f"{name}/helper.py": number})
        write({f"{name}/parts/deep.py": number})
        assert choice(load(name)).move == 2 * move


def test_a_bot_may_be_named_like_a_standard_module_but_a_helper_is_warned_of():
    write(
        {"random.py": "import queue, random\n" + bot("return random.choice([4])"), "queue.py": ""}
    )
    player = load("random.py")
    assert choice(player).move == 4
    assert [note.split()[0] for note in player.notes] == ["queue.py"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_bot_saved_on_windows_loads(encoding):
    write({"a.py": bot("return len('é')").replace("\n", "\r\n").encode(encoding)})
    assert choice(load("a.py")).move == 1


def test_a_traceback_shows_only_the_users_lines(tmp_path, capsys):
    write({"a.py": bot("import lib.sums", "lib.sums.f()"), "lib/sums.py": "def f():\n    1 / 0"})
    with pytest.raises(ZeroDivisionError) as caught:
        choice(load("a.py"))
    line = report_failure(caught.value, tmp_path / "a.py")
    assert line == "ZeroDivisionError: division by zero (sums.py, line 2)"
    places = [line for line in capsys.readouterr().err.splitlines() if "File" in line]
    assert [place.rpartition("/")[2] for place in places] == [
        'a.py", line 3, in choose_move',
        'sums.py", line 2, in f',
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def chose_move(game, state, limits): pass", "no function choose_move"),
        ("def choose_move(game, state): pass", "wrong parameters"),
        ("def evaluate(game, state): return 0", r"alpha-beta\+a.py"),
        ("\nimport nowhere", r"No module named 'nowhere' \(a.py, line 2\)"),
        ("def choose_move(", r"SyntaxError.*a.py, line 1"),
    ],
)
def test_a_file_that_is_no_bot_is_explained(source, message):
    write({"a.py": source})
    with pytest.raises(InputError, match=message):
        load("a.py")


def test_a_bot_runs_in_an_environment_with_nothing_installed(tmp_path, capfd):
    venv.create("env", symlinks=True)
    source = bot(
        "import importlib.util, os, sys",
        "print('thinking'); os.write(1, b'{}')",
        "assert not importlib.util.find_spec('msgspec')",
        f"assert sys.prefix == {str(tmp_path / 'env')!r}",
        "if game.ply(state) == 2: return None",
        "return 5 // game.ply(state), {'depth': limits.depth, 'late': int(limits.time_left() > 9)}",
    )
    write({"a.py": source})
    player = load("a.py,python=env")
    assert choice(player, "4", depth=3, seconds=9) == (
        5,
        SearchReport(depth=3, counters={"late": 0}),
    )
    with pytest.raises(NotAMove, match="returned None"):
        choice(player, "44")
    with pytest.raises(PlycourtError, match=r"ZeroDivisionError.*\(a.py, line 7\)"):
        choice(player)
    printed = capfd.readouterr()
    assert (printed.out, printed.err.count("thinking")) == ("", 3)


def test_a_python_that_is_missing_or_dies_is_explained():
    write({"a.py": bot("import os", "os._exit(3)")})
    with pytest.raises(InputError, match="neither a Python interpreter"):
        load("a.py,python=nowhere")
    with pytest.raises(PlycourtError, match=r"Python 3\.10 or later"):
        load("a.py,python=true")
    with pytest.raises(PlycourtError, match="exit status 3"):
        choice(load(f"a.py,python={sys.executable}"))
