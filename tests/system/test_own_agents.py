import json
import shutil
import sys
from pathlib import Path

import pytest
from background import commands_in
from support import ROOT, wait_until
from user_files import SUBMISSIONS, bot, write

import plycourt as api

JAVASCRIPT = ROOT / "examples" / "javascript"


pytestmark = pytest.mark.usefixtures("here")


def test_a_class_runs_a_gauntlet_from_a_file_and_every_broken_entry_is_explained(plycourt):
    reads = bot(
        "print('hm')", "return game.legal_moves(state)[int(open('n').read())], {'nodes': 1}"
    )
    write(
        {
            "cup/t.toml": 'agents = ["class"]\nstaff = "random"\nopenings = 0\njson = true',
            "cup/class/[red]Zoë, <b>/src/bot.py": reads,
            "cup/class/[red]Zoë, <b>/src/n": "0",
            "cup/class/random.py": (SUBMISSIONS / "kaggle_lookahead.py").read_text(),
            "cup/class/=1+1.py": bot("return 1 / 0"),
            "cup/class/a_b%\x1b[2J/game_agent.py": (SUBMISSIONS / "game_agent.py").read_text(),
        }
    )
    done = plycourt("tournament", "cup/t.toml", "--concurrency", 1)
    assert "\x1b" not in done.stdout + done.stderr
    run = json.loads(done.stdout)
    assert {row["name"]: row["forfeits"] for row in run["standings"]} == {
        "[red]Zoë, <b>": 0,
        "class/random": 0,
        "random": 0,
        "=1+1": 2,
        "a_b%\x1b[2J": 2,
    }
    said = {fault["agent"]: fault["output"] for game in run["games"] for fault in game["faults"]}
    assert said["=1+1"].endswith("ZeroDivisionError: division by zero (=1+1.py, line 2)\n")
    assert "plycourt_client" not in said["=1+1"]
    assert "cannot play connect4" in said["a_b%\x1b[2J"]


def test_a_class_is_loaded_once_before_its_games(plycourt):
    def note(what):
        return f"print({what!r}, file=open('../log', 'a'))"

    source = f"{note('load')}\n{bot(note('move'), 'return game.legal_moves(state)[0]')}"
    write({f"class/{name}.py": source for name in "abcdefghi"} | {"class/j.py": bot("return (")})
    flags = ("--game=tictactoe", "--openings=0", "--concurrency=1", "--no-sandbox", "--json")
    run = json.loads(plycourt("tournament", "class", *flags).stdout)
    log = Path("log").read_text().split()
    assert (log[:9], set(log[9:])) == (["load"] * 9, {"move"})
    assert {row["name"]: row["forfeits"] for row in run["standings"] if row["forfeits"]} == {
        "j": 18
    }


def test_check_fails_a_bot_that_breaks_its_limits_or_does_not_start(plycourt):
    write({"c/slow.py": bot("import time", "time.sleep(600)"), "c/typo.py": "\nimport nowhere"})
    shown = plycourt("check", "c", "--move-time", "10ms", status=1).stdout
    assert "FAIL  answers its first turn: timeout: no move within 10ms" in shown
    assert "No module named 'nowhere' (typo.py, line 2)" in shown
    assert "0 of 2 passed; these did not: slow, typo" in shown


@pytest.mark.skipif(
    not (shutil.which("node") and (JAVASCRIPT / "node_modules").is_dir()),
    reason="needs Node, and `npm install` in examples/javascript",
)
def test_the_javascript_example_passes_the_check_and_plays_whole_games(plycourt):
    shown = plycourt("check", f"cmd:node '{JAVASCRIPT}/bot.js'", "--move-time", "60s").stdout
    assert shown.count("ok    plays a whole game") == 2
    assert "ok    blocks a win in one" in shown


NOTEBOOK = """
import asyncio, os, plycourt

async def cell():
    try:
        plycourt.tournament("waits.py", "random", openings=0, concurrency=1, out="r.db")
    except KeyboardInterrupt:
        print("interrupted with", len(plycourt.load("r.db").games))
    os.remove("hold")
    print("resumed to", len(plycourt.resume("r.db").games))

asyncio.new_event_loop().run_until_complete(cell())
"""


def test_the_api_can_be_interrupted_and_resumed_inside_a_running_event_loop(tmp_path):
    waits = bot(
        "import os, time",
        "while game.to_move(state) == 2 and os.path.exists('ho' + 'ld'):",
        "    open('waiting', 'w').close(); time.sleep(0.05)",
        "return game.legal_moves(state)[0]",
    )
    write({"waits.py": waits, "hold": ""})
    with commands_in(tmp_path) as start:
        kernel = start(program=[sys.executable, "-c", NOTEBOOK])
        wait_until((tmp_path / "waiting").exists)
        kernel.process.send_signal(2)
        output = kernel.finish()
    assert "Stopped; 1 game is saved" in output
    assert "interrupted with 1" in output
    assert "resumed to 2" in output


@pytest.mark.parametrize(
    ("agents", "flags", "message"),
    [
        (["random"], {"move_tim": "1s"}, 'did you mean "move-time"'),
        ([len], {}, "%%writefile"),
        (["random", "--json"], {}, '^unknown agent "--json"'),
    ],
)
def test_the_api_raises_what_the_command_would_say(agents, flags, message):
    with pytest.raises(api.InputError, match=message):
        api.tournament(*agents, **flags)
