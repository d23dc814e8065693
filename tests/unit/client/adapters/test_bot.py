import io
import json
import linecache
import random
import threading
from pathlib import Path

import numpy as np
import pytest
from user_files import bot, choice, load, write

import plycourt_agents
import plycourt_protocol
from plycourt_agents.search.strategy import for_the_mover
from plycourt_client.adapters.advice import advice_on
from plycourt_client.adapters.answers import REPORT_FIELDS, plain_report
from plycourt_client.adapters.user_files import describe_failure, explain_failure
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.wire.search_report import SearchReport

pytestmark = pytest.mark.usefixtures("here")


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


def test_a_traceback_shows_only_the_users_lines(tmp_path):
    write({"a.py": bot("import lib.sums", "lib.sums.f()"), "lib/sums.py": "def f():\n    1 / 0"})
    with pytest.raises(ZeroDivisionError) as caught:
        choice(load("a.py"))
    trace, line = explain_failure(caught.value, tmp_path / "a.py")
    assert line == "ZeroDivisionError: division by zero (sums.py, line 2)"
    places = [line for line in trace.splitlines() if "File" in line]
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


def test_a_bots_report_has_the_protocols_fields_and_always_fits_a_message():
    assert SearchReport.__struct_fields__ == REPORT_FIELDS
    huge = dict.fromkeys(map(str, range(10**4)), "x" * 10**4)
    report = huge | {"stops": huge, "counters": {"k" * 10**6: 1}, "path": [huge] * 999, "depth": 2}
    game = parse_game("connect4")
    plain = plain_report(game, game.initial(), report)
    assert (plain["depth"], len(json.dumps(plain)) < 10**4) == (2, True)


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("import torch_of_mine", "The library torch_of_mine is not installed"),
        ('print "hello"', "written for Python 2"),
        ("try: int('x')\nexcept ValueError, e: pass", "written for Python 2"),
        ("import cPickle", "written for Python 2"),
        ("xrange(3)", "written for Python 2"),
        ("import pygame\npygame.show()", "opens a window as it is imported"),
        ("input('Depth? ')", "waits for typing as it is imported"),
    ],
)
def test_the_usual_reasons_for_not_loading_are_named(source, advice, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    pygame = "class error(RuntimeError): pass\ndef show(): raise error('No available video device')"
    write({"a.py": f"{source}\n{bot()}", "pygame.py": pygame})
    with pytest.raises(InputError, match=advice):
        load("a.py")


def test_a_window_that_stays_open_is_named_while_the_load_waits(monkeypatch, capsys):
    monkeypatch.setattr("plycourt_client.adapters.advice.LOOK_SECONDS", 0.01)
    loop = "import pygame.display, threading\nwhile threading.active_count() > THREADS: pass\n"
    source = loop.replace("THREADS", str(threading.active_count())) + bot()
    write({"a.py": source, "pygame/display.py": "get_surface = object"})
    load("a.py")
    assert "a.py opens a window as it is imported" in capsys.readouterr().err


def test_a_python_2_handler_is_named_when_it_fails_as_a_name_error(monkeypatch):
    """Python 3.14 accepts the line, and fails there. This makes the same error in any version."""
    line = "except ValueError, e:\n"
    monkeypatch.setitem(linecache.cache, "old.py", (len(line), None, [line], "old.py"))
    for name, is_python_2 in (("e", True), ("other", False)):
        with pytest.raises(NameError) as caught:
            exec(compile(name, "old.py", "exec"), {})
        assert ("Python 2" in advice_on(caught.value)) == is_python_2


def test_plycourts_own_lines_are_not_the_users_even_below_the_users_folder():
    strategy = for_the_mover(lambda game, state: game.result(state, 99))
    game = parse_game("connect4")
    with pytest.raises(InputError) as caught:
        strategy(game, game.initial(), 1)
    for package in (plycourt_agents, plycourt_protocol):
        folder = Path(package.__file__).parents[1]
        assert ", line " not in describe_failure(caught.value, folder)
