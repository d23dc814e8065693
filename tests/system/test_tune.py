"""Parameters and `tune`, by the real command."""

import json
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support import saved_games

BOT = """
import random

CARE = 0.0  # the chance that it looks at the board
PARTS = 3
SHARE = 1 / (PARTS - 4)


def choose_move(game, state, limits):
    moves = game.legal_moves(state)
    if random.random() < CARE:
        after = {move: game.result(state, move) for move in moves}
        wins = [move for move in moves if game.winner(after[move])]
        moves = wins or [move for move in moves if not game.can_win_now(after[move])] or moves
    return random.choice(moves), {"value": CARE}
"""
SMALL = ("--game", "connect4,cols=5,rows=4,connect=4")


@pytest.fixture(autouse=True)
def bot(here):
    Path("bot.py").write_text(BOT)


def values_reported(path):
    with closing(sqlite3.connect(path)) as db:
        return set(db.execute("SELECT agent, value FROM moves"))


def test_one_file_enters_several_times_in_any_python_and_in_the_sandbox(plycourt):
    own = f"bot.py,set.CARE=0.5,python={sys.executable},name=own"
    agents = ("bot.py", "bot.py,set.CARE=1", own)
    plycourt("tournament", *agents, *SMALL, "--openings", 1, "--sandbox", "--out", "run.db")
    assert values_reported("run.db") == {("bot", 0), ("bot,set.CARE=1", 1), ("own", 0.5)}


def test_two_versions_are_named_by_their_folders(plycourt):
    for folder in ("a/new", "a/old"):
        Path(folder).mkdir(parents=True)
        Path(folder, "bot.py").write_text(BOT)
    done = plycourt("compare", "a/new/bot.py", "a/old/bot.py", *SMALL, "--max-games", 2)
    assert "new/bot against old/bot is undecided" in done.stdout


def test_tuning_gains_avoids_a_crash_and_resumes_on_a_cluster_to_the_same_games(plycourt):
    flags = ("--vary", "CARE=0..1", "--vary", "PARTS=2..4", "--max-games", 300, *SMALL)
    done = plycourt("tune", "bot.py,set.CARE=0.1", *flags, "--out", "run.db", "--json")
    run = json.loads(done.stdout)
    assert (run["values"]["CARE"] > 0.5, run["comparison"]["elo"] > 50) == (True, True)
    assert (run["start"], run["avoided"]) == ({"CARE": 0.1, "PARTS": 3}, ["PARTS=4"])
    assert "ZeroDivisionError" in run["forfeits"][0]["detail"]
    assert Path("run.png").read_bytes().startswith(b"\x89PNG")
    assert Path("bot.py").read_text() == BOT

    shown = plycourt("report", "run.db").stdout
    assert f"\nCARE = {run['values']['CARE']}\nPARTS = " in shown
    assert f"\n{shlex.quote(run['spec'])}\n" in shown
    assert "avoided from then on: PARTS=4" in shown
    assert shown.rstrip().endswith(run["comparison"]["sentence"])
    plycourt("check", run["spec"], "--moves", "44")

    whole = saved_games("run.db")
    with closing(sqlite3.connect("run.db")) as db, db:
        db.executescript("DELETE FROM logs WHERE game_id > 199; DELETE FROM games WHERE id > 199;")
    plycourt("resume", "run.db", "--cluster", "local", "--concurrency", 1)
    assert saved_games("run.db")[:240] == whole[:240]


def test_a_bot_that_cannot_play_is_not_tuned(plycourt):
    done = plycourt(
        "tune", "bot.py,set.PARTS=4", "--vary", "CARE=0..1", "--max-games", 40, status=1
    )
    assert "cannot be tuned" in done.stderr
    assert "ZeroDivisionError" in done.stderr
    assert len(saved_games("tune-1.db")) == 2


@pytest.mark.parametrize(
    ("vary", "why"),
    [
        ([], "name from 1 to 50 numbers"),
        (["CARE"], "NAME=LOW..HIGH"),
        (["CARE=0-1"], "NAME=LOW..HIGH"),
        (["CARE=1..0"], "reversed; write CARE=0.0..1.0"),
        (["CARE=0..0"], "it is empty"),
        (["CARE=0..inf"], "finite"),
        (["CARE=0.5..1"], "starts at 0.0, outside it"),
        (["PARTS=0.5..5"], "PARTS is a whole number"),
        (["SHARE=-1..1"], "its start is not known"),
        (["CRAE=0..1"], 'did you mean "CARE"'),
        (["CARE=0..1", "CARE=0..2"], "gives CARE twice"),
    ],
)
def test_a_wrong_range_is_refused_before_anything_is_written(plycourt, here, vary, why):
    flags = [word for each in vary for word in ("--vary", each)]
    assert why in plycourt("tune", "bot.py", *flags, status=2).stderr
    assert [path.name for path in here.iterdir()] == ["bot.py"]
