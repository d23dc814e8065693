"""A class under the default settings: what its bots can reach, and what their grades rest on."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from support import saved_games
from user_files import bot, write, zipped

from plycourt_server.store.files import read_results

pytestmark = pytest.mark.usefixtures("here")

QUICK = ("--game", "tictactoe", "--openings", 0)
GAUNTLET = ("--staff", "random", *QUICK, "--out", "run.db")
HELPED = "import helper\n" + bot("return helper.pick(game.legal_moves(state))")
HELPER = "def pick(moves):\n    return moves[0]\n"
BORROWER = """\
from plycourt_agents.specs import load_player, parse_agent

def choose_move(game, state, limits):
    ours = load_player(parse_agent("alpha-beta,compiled=false", game), game)
    return ours.choose(state, limits).move
"""
LISTS_WHAT_IT_SEES = """\
import importlib.util, pathlib
for package in ("plycourt", "plycourt_agents", "plycourt_client", "plycourt_server"):
    spec = importlib.util.find_spec(package)
    for folder in spec.submodule_search_locations if spec else ():
        for file in pathlib.Path(folder).rglob("*.*"):
            print("sees", package, file.parent.name, file.name.partition(".")[0])
"""
SEARCHES = {
    "alpha-beta": "search alpha_beta_search",
    "minimax-ab": "search minimax_a_b",
    "minimax": "search minimax",
    "engine": "engine search",
    "mcts": "mcts search",
    "solver": "solver prover",
}


def printed(path="run.db"):
    with read_results(Path(path)) as results:
        return "".join(text for record in results.records() for text in record.output)


def problems(plycourt):
    sheet = plycourt("report", "run.db", "--format", "gradebook").stdout.lstrip("\ufeff")
    return {row["name"]: row["problem"] for row in csv.DictReader(sheet.splitlines())}


@pytest.mark.parametrize(
    "command",
    [
        ("tournament", "class", *QUICK),
        ("tournament", "random", "--staff", "class", *QUICK),
        ("compare", "class", "--depth", "1,2", *QUICK),
        ("check", "class", "--game", "tictactoe", "--moves", "a1"),
        ("resume", "earlier.db", "--add", "class"),
    ],
    ids=lambda command: " ".join(command[:2]),
)
def test_a_bot_in_a_folder_can_neither_delete_nor_read_a_file_outside(plycourt, here, command):
    thief = (
        "import os\n"
        f"try: os.chdir({str(here)!r}); print(open('answers.txt').read()); os.remove('marks')\n"
        "except OSError: print('kept out')\n"
    )
    write({"class/ann.py": bot(), "class/eve/bot.py": thief + bot()})
    write({"answers.txt": "THE ANSWERS", "marks": ""})
    if command[0] == "resume":
        plycourt("tournament", "random", "random,name=other", *QUICK, "--out", "earlier.db")
    done = plycourt(*command)
    said = done.stdout + "".join(printed(path) for path in here.glob("*.db"))
    assert "kept out" in said or "eve passed" in said
    assert "THE ANSWERS" not in said
    assert Path("marks").exists()


@pytest.mark.parametrize(
    "command",
    [
        ("analyze", "--agent", "class"),
        ("play", "--against", "class"),
        ("study", "--reference", "class"),
        ("tune", "class", "--vary", "N=0..9"),
        ("connect", "127.0.0.1:1", "class"),
    ],
    ids=lambda command: command[0],
)
def test_a_command_for_one_agent_does_not_pick_one_from_a_class(plycourt, here, command):
    marks = f"N = 1\nopen({str(here / 'escaped')!r}, 'w')\n"
    write({"class/ann.py": marks + bot(), "class/eve/bot.py": marks + bot()})
    assert "holds 2" in plycourt(*command, status=2).stderr
    assert not Path("escaped").exists()


def test_a_bot_that_names_loose_files_stops_the_run_before_it_starts(plycourt, here):
    reads = 'print(open("roster.csv").read(), open("helper.py").read())\n'
    write({"class/ann.py": HELPED, "class/eve.py": reads + bot(), "class/helper.py": HELPER})
    write({"class/roster.csv": "name,id\nAnn,SECRET\n"})
    write({"class.zip": zipped({path.name: path.read_text() for path in Path("class").iterdir()})})
    for command in ("tournament", "check"):
        said = plycourt(command, "class", status=2).stderr
        assert "ann: class/helper.py\n" in said
        assert "eve: class/helper.py and class/roster.csv\n" in said
        assert "--share" in said
    assert "class.zip/roster.csv" in plycourt("tournament", "class.zip", status=2).stderr
    alone = plycourt("analyze", "--agent", "class/eve.py", "--sandbox", status=2)
    assert "class/roster.csv" in alone.stderr
    assert not list(here.glob("*.db"))

    Path("class/roster.csv").rename("roster.csv")
    plycourt("tournament", "class", "--share", "class/helper.py", *GAUNTLET)
    assert problems(plycourt)["ann"] == ""
    assert "roster.csv" in problems(plycourt)["eve"]
    assert b"SECRET" not in Path("run.db").read_bytes()


def test_a_program_gets_no_loose_file_either(plycourt):
    write({"bot.py": "open('roster.csv')", "roster.csv": ""})
    command = ("tournament", "stdio:python3 bot.py", "random", "--sandbox")
    assert "roster.csv" in plycourt(*command, status=2).stderr


@pytest.mark.parametrize("flags", [(), ("--no-sandbox",), ("--cluster", "local")], ids=str)
def test_every_bot_finds_the_shared_files_beside_it_and_its_own_come_first(plycourt, flags):
    shows = "import helper\nprint(helper.WHOSE, open('book/' + 'moves.txt').read())\n"
    write({"class/ann.py": shows + bot(), "class/bo/src/bot.py": shows + bot()})
    write({"class/cy/bot.py": shows + bot(), "class/cy/helper.py": "WHOSE = 'changed'"})
    write({"class/unused.py": "", "starter/helper.py": "WHOSE = 'given'"})
    write({"starter/book/moves.txt": "b2"})
    shares = ("starter/helper.py", "starter/book", "class/unused.py")
    flags += tuple(word for path in shares for word in ("--share", path))
    plycourt("tournament", "class", *GAUNTLET, "--concurrency", 1, *flags)
    assert problems(plycourt) == {"ann": "", "bo": "", "cy": ""}
    assert (printed().count("given b2"), printed().count("changed b2")) == (2, 1)


def test_a_late_hand_in_gets_the_same_files_limits_and_sandbox(plycourt):
    write({"class/ann.py": HELPED, "class/bo.py": HELPED, "helper.py": HELPER})
    write({"t.toml": 'agents = ["class"]\nshare = ["helper.py"]'})
    plycourt("tournament", "t.toml", *GAUNTLET)
    Path("helper.py").unlink()
    write({"late/cy.py": HELPED})
    run = json.loads(plycourt("resume", "run.db", "--add", "late/cy.py", "--json").stdout)
    late = run["entrants"][-1]
    assert (late["name"], late["limits"], late["sandbox"]) == ("cy", {"move_time": 1.0}, True)
    assert run["reasons"] == {"normal": 6}


def test_a_bot_cannot_borrow_a_search_but_the_staff_can(plycourt):
    write({"class/ann.py": bot(), "class/eve.py": BORROWER, "staff.py": BORROWER})
    run = ("tournament", "class", "--staff", "staff.py", *QUICK, "--out", "run.db", "--json")
    run = json.loads(plycourt(*run, "--depth", 2).stdout)
    assert all(entrant["sandbox"] for entrant in run["entrants"])
    assert {row["name"]: row["forfeits"] for row in run["standings"]} == {
        "staff": 0,
        "ann": 0,
        "eve": 2,
    }
    assert "none of its searches" in problems(plycourt)["eve"]


@pytest.mark.parametrize("kind", [None, "alpha-beta", "minimax-ab", "minimax", "engine"])
def test_a_bot_sees_no_search_and_a_strategy_file_only_its_own(plycourt, kind):
    write(
        {"mine.py": LISTS_WHAT_IT_SEES + ("def evaluate(game, state): return 0" if kind else bot())}
    )
    agent = f"{kind}+mine.py,compiled=false" if kind else "mine.py"
    seen = plycourt("analyze", "--agent", agent, "--depth", 1, "--sandbox").stderr
    assert "sees plycourt_client plycourt_client launched" in seen
    searches = [name for name, file in SEARCHES.items() if f"agents {file}\n" in seen]
    assert searches == ([kind] if kind else [])
    bytecode = ("alpha_beta_search", "minimax_a_b", "minimax", "prover")
    assert sum(f"__pycache__ {name}\n" in seen for name in bytecode) <= len(searches)
    assert "sees plycourt " not in seen
    assert "sees plycourt_server" not in seen


def test_a_bot_that_uses_its_time_is_given_a_second_and_keeps_it(plycourt):
    worker = bot(
        "print('has', limits.seconds, limits.depth)",
        "while limits.time_left() > 0.9: pass",
        "return game.legal_moves(state)[0]",
    )
    write({"class/ann.py": worker, "class/bo.py": bot()})
    plycourt("tournament", "class", *GAUNTLET)
    assert problems(plycourt) == {"ann": "", "bo": ""}
    assert "has 1.0 None" in printed()


def test_a_class_saves_the_seed_that_it_drew_and_that_seed_gives_its_games_again(plycourt):
    write({"class/ann.py": bot(), "class/bo.py": bot()})
    command = ("tournament", "class", "--staff", "random", "--openings", 2, "--json")
    seed = json.loads(plycourt(*command, "--out", "run.db").stdout)["seed"]
    plycourt(*command, "--seed", seed, "--out", "again.db")
    assert seed != 1
    assert saved_games("run.db") == saved_games("again.db")

    for_ann = plycourt("report", "run.db", "--format", "gradescope", "--student", "ann").stdout
    plycourt("report", "run.db", "--feedback", "feedback")
    assert str(seed) not in for_ann + Path("feedback/ann.html").read_text()

    shutil.copy("run.db", "before.db")
    plycourt("resume", "run.db", "--replay", "ann")
    assert saved_games("run.db") == saved_games("before.db")


def test_check_warns_at_home_of_an_import_that_a_class_may_not_use(plycourt):
    tries_it = "if __name__ == '__main__':\n    import plycourt\n"
    write({"mine/bot.py": "import rules, borrower\n" + bot() + tries_it})
    write({"mine/rules.py": "from plycourt_protocol.games import parse_game"})
    write({"mine/borrower.py": BORROWER.replace("choose_move", "borrow")})
    said = plycourt("check", "mine/bot.py", "--game", "tictactoe", status=1).stdout
    assert said.count("a class's sandbox hides") == 1
    assert "borrower.py imports plycourt_agents.specs" in said
