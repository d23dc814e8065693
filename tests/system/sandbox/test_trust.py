"""Results files and leagues that another account wrote, or has changed since they were signed."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from accounts import ORDINARY, open_account
from serving import serving
from support import PLYCOURT, ROOT, saved_games
from user_files import bot, write

from plycourt_server.processes import versions

pytestmark = pytest.mark.usefixtures("here")

QUICK = ("--openings", 0, "--depth", 1, "--out", "run.db")
NIM = """
def initial(): return 5, 1
def to_move(state): return state[1]
def legal_moves(state): return [take for take in (1, 2) if take <= state[0]]
def result(state, move): return state[0] - move, 3 - state[1]
def winner(state): return 3 - state[1]
"""
STDIO = "import sys\nfor line in sys.stdin: print(line.split()[2].split(',')[0], flush=True)\n"


def sql(query, *values):
    with closing(sqlite3.connect("run.db")) as db, db:
        return db.execute(query, values).fetchall()


def interrupt():
    """Leave the run with games to play."""
    sql("DELETE FROM games")
    sql("DELETE FROM logs")


@pytest.fixture
def mark(here):
    """Source that shows whether it was ever run with this account's rights."""
    return f"try: open({str(here / 'escaped')!r}, 'w')\nexcept OSError: pass\n"


@pytest.fixture
def their_run():
    """A function that has another account play a run, and gives us a copy of it, unfinished."""
    with open_account(ORDINARY) as other:

        def play(files, *arguments):
            other.write(files)
            other.plycourt("tournament", *arguments, *QUICK)
            shutil.copyfile(other.folder / "run.db", "run.db")
            interrupt()

        yield play


def test_their_bot_runs_in_the_sandbox_every_time(plycourt, their_run, mark):
    their_run({"bot.py": mark + bot()}, "bot.py", "random", "--game", "tictactoe")
    for _ in range(2):
        run = json.loads(plycourt("resume", "run.db", "--json").stdout)
        assert (run["reasons"], run["entrants"][0]["sandbox"]) == ({"normal": 2}, True)
        interrupt()
    for flags in (["--no-sandbox"], ["--replay", "bot"], ["--keep-changed"]):
        said = plycourt("resume", "run.db", *flags, status=2).stderr
        assert ("bot.py" in said, "--trust" in said) == (True, True)
    assert not Path("escaped").exists()


def test_trust_runs_it_as_your_own_and_is_needed_only_once(plycourt, their_run, mark):
    their_run({"bot.py": mark + bot()}, "bot.py", "random", "--game", "tictactoe")
    for flags in (["--trust"], []):
        plycourt("resume", "run.db", *flags)
        Path("escaped").unlink()
        interrupt()


def test_their_game_file_is_refused_even_under_the_sandbox(plycourt, their_run, mark):
    their_run({"nim.py": mark + NIM}, "random", "random,name=other", "--game", "nim.py")
    before = Path("run.db").read_bytes()
    for flags in ([], ["--sandbox"]):
        assert "the game file nim.py" in plycourt("resume", "run.db", *flags, status=2).stderr
    assert (Path("run.db").read_bytes(), Path("escaped").exists()) == (before, False)
    plycourt("resume", "run.db", "--trust")
    assert (len(saved_games("run.db")), Path("escaped").exists()) == (2, True)


@pytest.mark.parametrize(
    ("agent", "listed"),
    [("stdio:python3 bot.py,name=x", "x: stdio:python3 bot.py"), (None, "bot: bot.py,python=/")],
    ids=["a command", "an interpreter"],
)
def test_a_program_of_their_choosing_is_refused_and_listed(
    plycourt, their_run, mark, agent, listed
):
    source = mark + (STDIO if agent else bot())
    their_run({"bot.py": source}, agent or f"bot.py,python={PLYCOURT[0]}", "random")
    assert listed in plycourt("resume", "run.db", status=2).stderr
    assert (saved_games("run.db"), Path("escaped").exists()) == ([], False)


def test_without_a_sandbox_their_bot_is_refused(plycourt, their_run, mark, here):
    their_run({"bot.py": mark + bot()}, "bot.py", "random", "--game", "tictactoe")
    said = plycourt("resume", "run.db", status=2, env={"PATH": str(here)}).stderr
    assert ("no sandbox" in said, "bot: bot.py" in said) == (True, True)


def test_built_in_agents_need_no_trust_and_no_sandbox(plycourt, their_run, here):
    their_run({}, "random", "alpha-beta,compiled=false", "--game", "tictactoe")
    plycourt("resume", "run.db", env={"PATH": str(here)})
    assert len(saved_games("run.db")) == 2


def test_another_account_cannot_read_the_signing_key():
    with open_account(ORDINARY) as owner, open_account(ORDINARY + 1) as other:
        owner.plycourt("tournament", "random", "random,name=other", *QUICK)
        (key,) = owner.folder.rglob("signing-key")
        for folder in key.parents[1 : len(key.relative_to(owner.folder).parts)]:
            folder.chmod(0o755)  # as a home folder often is
        assert other.run("ls", key.parent.parent).returncode == 0
        assert "Permission denied" in other.run("cat", key).stderr


@pytest.fixture
def own_run(plycourt, here):
    write({"bot.py": bot()})
    plycourt("tournament", "bot.py", "random", "--game", "tictactoe", *QUICK)
    interrupt()


def change_config(path, value):
    sql("UPDATE run SET value = json_set(value, ?, json(?)) WHERE key = 'config'", path, value)


@pytest.mark.usefixtures("own_run")
def test_a_command_put_into_your_own_file_is_not_run(plycourt):
    change_config("$.entrants[1].agent", '{"type": "program", "command": ["touch", "escaped"]}')
    assert "cmd:touch escaped" in plycourt("resume", "run.db", status=2).stderr
    assert not Path("escaped").exists()


@pytest.mark.usefixtures("own_run")
def test_code_put_into_your_own_file_is_not_run(plycourt, mark):
    sql("UPDATE files SET content = ?", (mark + bot()).encode())
    assert "is damaged" in plycourt("resume", "run.db", status=2).stderr
    assert not Path("escaped").exists()


@pytest.mark.usefixtures("own_run")
def test_a_file_cannot_have_your_files_read_for_it(plycourt):
    write({"diary.py": "MY SECRET"})
    digest = versions.digest_of([versions.File("diary.py", 0, b"MY SECRET")])
    change_config("$.entrants[0].files", json.dumps({"names": ["diary.py"], "digest": digest}))
    assert "holds no copy of bot" in plycourt("resume", "run.db", status=2).stderr
    assert b"MY SECRET" not in Path("run.db").read_bytes()


@pytest.mark.usefixtures("own_run")
def test_a_file_cannot_have_its_code_unpacked_outside_the_copy(plycourt, here):
    planted = versions.File(f"../../../../../../..{here}/escaped", 0, b"")
    digest = versions.digest_of([planted])
    sql("INSERT INTO files VALUES (?, ?, ?, ?)", digest, *planted)
    change_config("$.entrants[0].files.digest", json.dumps(digest))
    assert "outside its folder" in plycourt("resume", "run.db", status=2).stderr
    assert not Path("escaped").exists()


def test_an_unsigned_league_goes_on_in_the_sandbox_and_not_outside_it(plycourt, here):
    shutil.copy(ROOT / "tests" / "fixtures" / "format-2-league.db", "league.db")
    said = plycourt("league", "league.db", "--no-sandbox", status=2).stderr
    assert ("Ada Lovelace v1" in said, "--trust" in said) == (True, True)
    with serving(here, "league", "league.db") as server:
        assert server.url
    assert "--trust" in plycourt("league", "league.db", "--no-sandbox", status=2).stderr
