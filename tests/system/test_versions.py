"""An entrant plays as it entered, and is treated alike by every command."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from background import commands_in
from support import ROOT, saved_games, wait_until
from user_files import bot, write

import plycourt as api

pytestmark = pytest.mark.usefixtures("here")

TWO_GAMES = ("random", "--openings", 0, "--concurrency", 1, "--out", "run.db")

# In its first game it waits for the test, and then crashes, so that it has to be started again.
GATE = """
import os, time

def wait_once():
    if not os.path.exists(os.environ["GATE"] + "/open"):
        open(os.environ["GATE"] + "/waiting", "w").close()
        while not os.path.exists(os.environ["GATE"] + "/open"):
            time.sleep(0.01)
        raise RuntimeError("as planned")
"""
HOMELY = {
    "b/bot.py": "import sys, os\n"
    "sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))\n"
    "import gate, pkg.side\n"
    + bot(
        "gate.wait_once()",
        "print(os.getcwd(), __file__, gate.__file__, open('data.txt').read())",
        "return game.legal_moves(state)[pkg.side.AT]",
    ),
    "b/lib/gate.py": GATE,
    "b/pkg/side.py": "AT = -1",
    "b/data.txt": "my data",
}


def meddle(change, *agents, status=0):
    with commands_in(Path.cwd()) as start:
        run = start("tournament", *agents, *TWO_GAMES, env={"GATE": str(Path.cwd())})
        wait_until(lambda: Path("waiting").exists() or run.process.poll() is not None)
        change()
        Path("open").touch()
        return run.finish(status)


def test_an_edited_bot_goes_on_as_it_entered_in_its_own_folder(plycourt, here):
    write(HOMELY)
    edits = {name: "syntax error" for name in HOMELY if name.endswith(".py")}
    meddle(lambda: write(edits | {"b/data.txt": "new data"}), "b/bot.py")
    (*_, first), (*_, moves, second) = saved_games("run.db")
    assert (first, second, moves[1]) == ("crash", "normal", "7")
    assert 'raise RuntimeError("as planned")' in plycourt("replay", "run.db", 1).stdout
    said = f"{here}/b {here}/b/bot.py {here}/b/lib/gate.py new data"
    assert said in plycourt("replay", "run.db", 2).stdout


def test_a_bot_that_is_moved_away_loses_no_game_by_it(plycourt):
    write(HOMELY)
    meddle(lambda: shutil.move("b", "elsewhere"), "b/bot.py")
    assert [
        (moves[place], reason) for place, (*_, moves, reason) in enumerate(saved_games("run.db"))
    ] == [("7", "normal")] * 2
    assert "my data" in plycourt("replay", "run.db", 2).stdout


def test_an_edited_evaluator_goes_on_as_it_entered():
    source = "import gate\ndef evaluate(game, state):\n    gate.wait_once()\n    return 0"
    write({"e.py": source, "gate.py": GATE})
    meddle(Path("e.py").unlink, "alpha-beta+e.py,compiled=false,depth=1")
    assert [game[-1] for game in saved_games("run.db")] == ["crash", "normal"]


def test_a_resumed_bot_goes_on_as_it_entered(plycourt, here):
    write(HOMELY)
    with commands_in(here) as start:
        run = start("tournament", "b/bot.py", *TWO_GAMES, env={"GATE": str(here)})
        wait_until(Path("waiting").exists)
        run.interrupt()
    write({"open": "", "b/pkg/side.py": "AT = 0"})
    said = plycourt("resume", "run.db", env={"GATE": str(here)}).stderr
    assert "it goes on as it entered" in said
    assert saved_games("run.db")[0][3][0] == "7"
    plycourt("resume", "run.db", "--replay", "bot", env={"GATE": str(here)})
    assert saved_games("run.db")[0][3][0] == "4"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: write({"gate.py": GATE + "# edited"}), "gate.py has changed"),
        (lambda: Path("prog.py").unlink(), "the program ./prog.py is not there"),
    ],
    ids=["changed", "missing"],
)
def test_a_program_that_is_not_as_it_entered_stops_the_run(plycourt, here, change, message):
    source = (ROOT / "tests" / "rogue.py").read_text()
    files = {"prog.py": f"#!{sys.executable}\nimport gate\n{source}", "gate.py": GATE}

    def put_back():
        write(files)
        Path("prog.py").chmod(0o755)

    put_back()
    said = meddle(change, "cmd:./prog.py gate.wait_once(),name=p", status=1)
    assert message in said
    assert "plycourt resume run.db" in said
    assert saved_games("run.db") == []
    assert "--keep-changed" in plycourt("resume", "run.db", status=2).stderr
    put_back()
    plycourt("resume", "run.db", env={"GATE": str(here)})
    assert [game[-1] for game in saved_games("run.db")] == ["normal"] * 2


def test_a_learner_writes_its_data_and_resumes_without_a_flag(plycourt, here):
    learns = "import gate, pathlib\nMEMORY = pathlib.Path('memory.json')\n" + bot(
        "MEMORY.write_text(str(int(MEMORY.read_text()) + 1))",
        "gate.wait_once()",
        "return game.legal_moves(state)[0]",
    )
    write({"b/learner.py": learns, "b/gate.py": GATE, "b/memory.json": "0"})
    with commands_in(here) as start:
        run = start("tournament", "b/learner.py", *TWO_GAMES, env={"GATE": str(here)})
        wait_until(Path("waiting").exists)
        run.process.send_signal(signal.SIGKILL)
        run.finish(-9)
    write({"open": ""})
    report = json.loads(plycourt("resume", "run.db", "--json", env={"GATE": str(here)}).stdout)
    (row,) = (row for row in report["standings"] if row["name"] == "learner")
    assert int(Path("b/memory.json").read_text()) == 1 + row["moves"] > 4
    assert "Every game" in plycourt("resume", "run.db").stderr


def test_a_first_load_ends_before_a_second_copy_starts(plycourt):
    caches = """
import os, pickle, time
if os.path.exists("table.pkl"):
    TABLE = pickle.load(open("table.pkl", "rb"))
else:
    with open("table.pkl", "wb") as file:
        time.sleep(1)
        pickle.dump({}, file)
"""
    write({"bot.py": caches + bot()})
    plycourt("tournament", "bot.py", "bot.py,name=b", "random", "--concurrency", 4, "--out", "r.db")
    assert {game[-1] for game in saved_games("r.db")} == {"normal"}


@pytest.mark.parametrize(
    "lingers",
    [
        "threading.Timer(300, print).start()",
        "multiprocessing.Process(target=time.sleep, args=[300]).start()",
    ],
    ids=["a thread", "a child"],
)
def test_an_error_is_a_crash_whatever_the_bot_has_left_running(plycourt, lingers):
    write({"a.py": "import multiprocessing, threading, time\n" + bot(lingers, "return [][0]")})
    report = json.loads(plycourt("tournament", "a.py", *TWO_GAMES, "--json").stdout)
    assert report["reasons"] == {"crash": 2}
    (fault,) = report["games"][0]["faults"]
    assert fault["output"].endswith("IndexError: list index out of range (a.py, line 4)\n")


@pytest.mark.parametrize("options", ["", f",python={sys.executable}"], ids=["ours", "own Python"])
def test_spawned_processes_and_pickles_work_as_under_plain_python(plycourt, options):
    source = """
import multiprocessing, pickle, pathlib
import helper

class Weights:
    sign = -1

FILE, POOL = pathlib.Path(__file__).with_name("weights.pkl"), []

def score(move):
    return pickle.loads(FILE.read_bytes()).sign * helper.SCALE * move

def choose_move(game, state, limits):
    POOL or POOL.append(multiprocessing.get_context("spawn").Pool(1))
    moves = list(game.legal_moves(state))
    return max(zip(POOL[0].map(score, moves), moves), key=lambda it: (it[0], score(it[1])))[1]

if __name__ == "__main__":
    FILE.write_bytes(pickle.dumps(Weights()))
"""
    write({"b/my bot.v2.py": source, "b/helper.py": "SCALE = 2"})
    subprocess.run([sys.executable, "b/my bot.v2.py"], check=True)
    plycourt("tournament", f"b/my bot.v2.py{options}", *TWO_GAMES)
    assert [(game[3][place], game[-1]) for place, game in enumerate(saved_games("run.db"))] == [
        ("1", "normal")
    ] * 2


def test_analyze_treats_an_agent_as_a_tournament_does(plycourt):
    opens = bot("return int(open('column').read())")
    scores = "SIGN = int(open('column').read())\ndef evaluate(game, state): return SIGN"
    write(
        {"b/a.py": opens, "b/e.py": scores, "b/column": "5", "board": ".......\n" * 5 + "...X..."}
    )
    write({"slow.py": bot("import time", "time.sleep(2)", "return 0")})

    def found(agent, *flags):
        return json.loads(plycourt("analyze", "--json", "--agent", agent, *flags).stdout)

    assert found("b/a.py")["best_move"] == "6"
    assert found("alpha-beta+b/e.py,compiled=false", "--depth", 1, "--trace")["value"] == -5
    echoes = f"cmd:{sys.executable} {ROOT}/tests/rogue.py \"move = turn['moves'][-1]\""
    assert found(echoes, "--moves", "47")["best_move"] == "7"
    assert found(echoes, "--board", "board")["best_move"] == "4"
    late = plycourt("analyze", "--agent", "slow.py", "--move-time", "10ms", status=1)
    assert "slow would forfeit (timeout): no move within 10ms" in late.stderr


def test_what_a_bot_prints_is_not_taken_for_the_apis_error(capfd):
    write({"a.py": bot("print('plycourt: all is well')", "return 1 / 0")})
    with pytest.raises(api.PlycourtError, match=r"^a would forfeit .*\(a.py, line 3\)$"):
        api.analyze("a.py")
    assert "plycourt: all is well" in capfd.readouterr().err
