import json
import resource
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import psutil
import pytest
from refereeing import is_running
from support import PLYCOURT, ROOT, saved_games, wait_until

from plycourt_server.store.files import read_results

# It stalls while a file beside it exists, once it has played a few games.
BOT = """
import os, random, time
turns = 0

def choose_move(game, state, limits):
    global turns
    turns += 1
    while turns > 60 and os.path.exists(__file__ + ".hold"):
        time.sleep(0.01)
    return random.choice(game.legal_moves(state))
"""
FIELD = ["bot.py", "random,name=a", "random,name=b", "--openings", "10", "--concurrency", "2"]
SWISS = [*FIELD, "random,name=c", "random,name=d", "--format", "swiss"]
KNOCKOUT = [*FIELD, "random,name=c", "random,name=d", "--format", "knockout"]


@contextmanager
def held_run(folder, args=FIELD):
    (folder / "bot.py").write_text(BOT)
    (folder / "bot.py.hold").touch()
    command = [*PLYCOURT, "tournament", *args, "--out", "run.db"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: len(saved_games(folder / "run.db")) > 4)
            yield process
        finally:
            process.kill()
    (folder / "bot.py.hold").unlink()


@pytest.mark.parametrize(
    ("stop", "status", "args"),
    [(signal.SIGINT, 130, FIELD), (signal.SIGKILL, -9, SWISS), (signal.SIGKILL, -9, KNOCKOUT)],
)
def test_a_stopped_run_leaves_no_process_and_resumes_to_the_same_games(
    plycourt, tmp_path, stop, status, args
):
    with held_run(tmp_path, args) as process:
        assert "another plycourt is writing" in plycourt("resume", "run.db", status=2).stderr
        partial = json.loads(plycourt("report", "run.db", "--format", "json").stdout)
        children = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        process.send_signal(stop)
        said = process.communicate()[1]
        wait_until(lambda: not any(map(is_running, children)))
    assert (process.returncode, partial["complete"], len(children) > 2) == (status, False, True)
    assert "Traceback" not in said
    assert ("plycourt resume run.db" in said) == (stop == signal.SIGINT)

    assert json.loads(plycourt("resume", "run.db", "--json", "--concurrency", 3).stdout)["complete"]
    plycourt("tournament", *args, "--out", "whole.db")
    assert saved_games(tmp_path / "run.db") == saved_games(tmp_path / "whole.db")


def test_a_changed_bot_is_noticed_and_can_be_replayed_alone(plycourt, tmp_path):
    (tmp_path / "bot.py").write_text("import no_such_module")
    plycourt("tournament", *FIELD, "--out", "run.db")
    with read_results(tmp_path / "run.db") as results:
        untouched = list(results.games("a", "b"))
    (tmp_path / "bot.py").write_text("from mended import choose_move")
    (tmp_path / "mended.py").write_text(BOT)
    assert "--replay bot" in plycourt("resume", "run.db", status=2).stderr

    report = json.loads(plycourt("resume", "run.db", "--replay", "bot", "--json").stdout)
    assert (report["reasons"], report["notes"]) == ({"normal": 60}, [])
    with read_results(tmp_path / "run.db") as results:
        assert list(results.games("a", "b")) == untouched

    (tmp_path / "mended.py").write_text(BOT + "# edited")
    report = json.loads(plycourt("resume", "run.db", "--keep-changed", "--json").stdout)
    assert report["notes"] == ["bot: its files changed during the run"]


def test_a_full_disk_loses_no_finished_game(plycourt, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    command = [*PLYCOURT, "tournament", *FIELD[1:], "--rounds", "10", "--out", "run.db"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=small_disk
    )
    saved = saved_games(tmp_path / "run.db")
    assert done.returncode == 1
    assert "Is the disk full?" in done.stderr
    assert f"Stopped; {len(saved)} games are saved" in done.stderr
    plycourt("resume", "run.db")
    finished = saved_games(tmp_path / "run.db")
    assert (len(finished), all(game in finished for game in saved)) == (200, True)


FORGET_THE_BOTS_FILE = (
    "UPDATE run SET value = json_remove(value, '$.entrants[2].files', '$.entrants[2].digest')"
)


def spoil(path, how):
    if how == "text":
        path.write_text("a,b\n" * 100)
    elif how == "empty":
        path.write_text("")
    elif how == "cut short":
        path.write_bytes(path.read_bytes()[:9000])
    else:
        with closing(sqlite3.connect(path)) as db:
            db.executescript(how)


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("text", "is not a Plycourt results file"),
        ("empty", "is not a Plycourt results file"),
        ("PRAGMA application_id = 0", "is not a Plycourt results file"),
        ("PRAGMA user_version = 99", "written by a newer Plycourt"),
        ("cut short", "is damaged"),
        (f"UPDATE games SET usage = 'junk'; {FORGET_THE_BOTS_FILE}", "is damaged"),
        ("DELETE FROM run", "is damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_untouched(plycourt, tmp_path, how, message):
    path = shutil.copy(ROOT / "tests" / "fixtures" / "format-1.db", tmp_path / "run.db")
    spoil(path, how)
    before = path.read_bytes()
    for command in ("resume", "report"):
        assert message in plycourt(command, "run.db", status=2).stderr
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
