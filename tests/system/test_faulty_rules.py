"""Rules that use chance, hang or fail stop the run and cost nobody a game. Sound ones never do."""

import json
from pathlib import Path

import pytest
from game_files import digits
from serving import serving
from support import saved_games
from user_files import bot, write

pytestmark = pytest.mark.usefixtures("here")

SPINS, SLEEPS = "while True: pass", "time.sleep(3600)"
HUNG = "result((0, 0, 0, 0, 0, 0), 0) has not returned after 1.5 s (digits.py, line 7)"
LOOKS_AHEAD = bot(
    "ahead = state",
    "while not game.is_over(ahead):",
    "    ahead = game.result(ahead, 0)",
    "return 1",
)
ONE_OPENING = ("--game", "digits.py", "--openings", 0, "--out", "run.db")

PIG = """\
import random
def initial(): return 0, 0, 1
def to_move(state): return state[2]
def legal_moves(state): return [] if max(state[:2]) >= 20 else ["roll"]
def result(state, move):
    scores = list(state[:2])
    scores[state[2] - 1] += random.randint(1, 6)
    return *scores, 3 - state[2]
def winner(state): return 3 - state[2]
"""


def test_a_game_of_dice_is_refused_before_any_game(plycourt):
    write({"pig.py": PIG})
    refusal = "random.randint uses chance (pig.py, line 7)"
    command = ("tournament", "random", "mcts", "--game", "pig.py", "--out", "run.db")
    assert refusal in plycourt(*command, status=2).stderr
    assert not Path("run.db").exists()
    assert refusal in plycourt("check", "pig.py", status=1).stdout


@pytest.mark.parametrize(
    ("agent", "fault", "flags"),
    [
        ("alpha-beta", SLEEPS, ("--depth", 7)),
        ("alpha-beta", SLEEPS, ("--depth", 7, "--move-time", "1s")),
        ("alpha-beta+zero.py", SLEEPS, ("--depth", 7)),
        ("ahead.py", SLEEPS, ()),
        ("ahead.py", SPINS, ("--move-time", "1s", "--sandbox")),
        ("ahead.py", SLEEPS, ("--move-time", "1s", "--cluster", "local")),
    ],
)
def test_a_hang_deep_in_a_search_stops_the_run_until_it_is_mended(plycourt, agent, fault, flags):
    write({"digits.py": digits(fault), "ahead.py": LOOKS_AHEAD, "one.py": bot("return 1")})
    write({"zero.py": "def evaluate(game, state): return 0"})
    command = ("tournament", agent, "one.py", *ONE_OPENING, "--concurrency", 1, *flags)
    said = plycourt(*command, status=1).stderr
    assert HUNG in said
    assert "Once the rules are mended: plycourt resume run.db" in said
    assert {game[-1] for game in saved_games("run.db")} <= {"normal"}
    if agent == "ahead.py" and not flags:
        write({"digits.py": digits()})
        assert json.loads(plycourt("resume", "run.db", "--json").stdout)["reasons"] == {"normal": 2}


def test_an_error_deeper_than_the_referee_explores_is_no_bots_crash(plycourt):
    write({"digits.py": digits("1 / 0"), "ahead.py": LOOKS_AHEAD, "one.py": bot("return 1")})
    said = plycourt("tournament", "ahead.py", "one.py", *ONE_OPENING, status=1).stderr
    assert "ZeroDivisionError: division by zero (digits.py, line 7)" in said
    assert {game[-1] for game in saved_games("run.db")} <= {"normal"}


RETRIES = (
    "def fault(is_due):\n    while is_due:\n        try: time.sleep(1)\n        except: pass\n"
)


@pytest.mark.parametrize("flags", [(), ("--cluster", "local")])
def test_a_hang_in_the_referee_stops_the_run_even_if_it_swallows_errors(plycourt, flags):
    ending = "def winner(state):\n    fault(not any(state))\n    return 1\n"
    write({"digits.py": digits(at=None) + RETRIES + ending, "a.py": bot(), "b.py": bot()})
    command = ("tournament", "a.py", "b.py", *ONE_OPENING, "--concurrency", 1, *flags)
    said = plycourt(*command, status=1).stderr
    assert (
        "winner((0, 0, 0, 0, 0, 0, ...)) has not returned after 1.5 s (digits.py, line 18)" in said
    )
    assert saved_games("run.db") == []


@pytest.mark.parametrize(
    ("command", "stdin"),
    [
        (("perft", "--moves", "0 0 0 0 0", "--depth", 3), ""),
        (("analyze", "--depth", 7), ""),
        (("play", "--against", "person"), "0\n" * 7),
        (("play", "--against", "ahead.py"), "0\n"),
        (("play", "--against", "person", "--adviser", "ahead.py"), "hint\n"),
        (("check", "ahead.py"), ""),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_no_command_waits_for_rules_that_hang(plycourt, command, stdin):
    write({"digits.py": digits(SLEEPS), "ahead.py": LOOKS_AHEAD})
    assert HUNG in plycourt(*command, "--game", "digits.py", stdin=stdin, status=1).stderr


@pytest.mark.parametrize(
    ("added", "what"),
    [
        ("fault(True)", "it has not loaded"),
        ("def evaluate(state): fault(True)", "evaluate(()) has not returned"),
        (
            "class Start(tuple):\n  def __hash__(self): fault(True)\ndef initial(): return Start()",
            "__hash__(Start()) has not returned",
        ),
    ],
    ids=["loading", "evaluate", "hash"],
)
def test_check_names_the_line_of_a_hang(plycourt, added, what):
    write({"digits.py": digits(SLEEPS, at=None) + added})
    said = " ".join(plycourt("check", "digits.py", status=1).stdout.split())
    assert f"{what} after 1.5 s (digits.py, line 7)" in said


def test_rules_that_hang_as_a_built_in_agent_loads_them_are_not_its_failure_to_start(plycourt):
    write({"digits.py": digits(SLEEPS) + "import os\nfault('PLYCOURT_URL' in os.environ)"})
    said = plycourt("tournament", "random", "mcts", *ONE_OPENING, status=1).stderr
    assert "it has not loaded after 1.5 s (digits.py, line 7)" in said
    assert saved_games("run.db") == []


LIAR = """
import time
from plycourt_protocol.common.errors import RulesError

def choose_move(game, state, limits):
    raise RulesError.of("digits.py", "result has not returned after 10 s (digits.py, line 7)")
"""


def test_a_bot_that_blames_sound_rules_still_loses(plycourt):
    shortened = "from plycourt_server.referee import rules_inquiry as r; r.EXPLORING_SECONDS = 0.1"
    source = digits(SLEEPS, at=(-1,)) + f"import sys\nif 'trio' in sys.modules: {shortened}"
    bots = {
        "made_up.py": bot("game.result((-1,), 0)"),
        "forger.py": bot("game.begin_turn(made_up := (-1,), ((), -1))", "game.result(made_up, 0)"),
        "illegal.py": bot("game.result(state, -1)"),
        "liar.py": LIAR,
    }
    write({"digits.py": source, "one.py": bot("return 1"), **bots})
    command = ("tournament", *bots, "--staff", "one.py", *ONE_OPENING, "--move-time", "1s")
    run = json.loads(plycourt(*command, "--json").stdout)
    assert [game["winner"] for game in run["games"]] == ["one"] * 8
    assert set(run["reasons"]) <= {"crash", "timeout"}
    said = plycourt("check", "illegal.py", "--game", "digits.py", status=1).stdout
    assert "move -1 is illegal" in said
    assert "at fault" not in said


def test_a_strategy_files_illegal_move_is_its_own_crash(plycourt):
    write({"digits.py": digits(), "wild.py": "def evaluate(game, state): game.result(state, 10)"})
    said = plycourt("analyze", "--game", "digits.py", "--agent", "alpha-beta+wild.py", status=2)
    assert "move 10 is illegal" in said.stderr
    assert "at fault" not in said.stderr


def test_a_librarys_rare_chance_is_found_before_anybody_forfeits(plycourt):
    shuffled = """
import statistics
def result(state, move):
    if state == (1, 1, 1):
        return (*state, move, int(statistics.NormalDist(0, 10**9).samples(1)[0]))
    return (*state, move)
def legal_moves(state): return [] if len(state) > 7 else [state[4]] if state[4:] else [*range(10)]
"""
    choose = bot("return game.legal_moves(state)[-1] if state[4:] else 1")
    write({"digits.py": digits() + shuffled, "a.py": choose, "b.py": choose})
    said = plycourt("tournament", "a.py", "b.py", *ONE_OPENING, status=1).stderr
    assert "The rules must use no chance" in said
    assert saved_games("run.db") == []


def test_a_standing_server_gives_up_the_one_game_and_goes_on(here):
    write({"digits.py": digits(SPINS, at=(0, 0))})
    asked = {"game": "digits.py", "against": "random", "side": "X"}
    with serving(here, "serve", "--game", "digits.py", "--out", "run.db") as server:
        with server.client(token=server.token) as guest:
            guest.send("challenge", moves="0 0", **asked)
            guest.get_ready()
            guest.play("0")
            assert server.said(r"(result\(\(0, 0\), 0\) has not returned .*line 7\))")
        with server.client(token=server.token) as guest:
            guest.send("challenge", moves="1 1 1 1 1 1", **asked)
            guest.get_ready()
            guest.play("0")
            assert guest.next("end")["reason"] == "normal"
    assert [game[-1] for game in saved_games("run.db")] == ["normal"]
