import json
import sqlite3
from contextlib import closing

import pytest
from forking import run_plycourt

QUICK = ("random,name=a", "random,name=b", "--openings", "1")


@pytest.fixture(scope="module")
def main_job(tmp_path_factory):
    """The default tournament, played once: its folder, and what the command printed."""
    folder = tmp_path_factory.mktemp("main-job")
    done = run_plycourt(("tournament", "--concurrency", 2), folder, "", None)
    assert done.returncode == 0, done.stderr
    return folder, done


@pytest.fixture
def main_report(plycourt, main_job):
    path = main_job[0] / "tournament-1.db"
    return json.loads(plycourt("report", path, "--format", "json").stdout)


def test_the_main_job_shows_its_tables_and_leaves_one_file(main_job):
    folder, done = main_job
    assert "Saved in tournament-1.db" in done.stderr
    for shown in ("Crosstable", "Path length", "Nodes generated", "CPU time", "Peak memory"):
        assert shown in done.stdout
    assert "visit exactly the same nodes" in done.stdout
    assert [path.name for path in folder.iterdir()] == ["tournament-1.db"]


def test_the_main_job_gives_the_same_games_at_any_concurrency(plycourt, tmp_path, main_report):
    (tmp_path / "tournament-1.db").touch()
    again = json.loads(plycourt("tournament", "--concurrency", 1, "--json").stdout)
    assert (len(again["games"]), again["reasons"]) == (120, {"normal": 120})
    assert again["games"] == main_report["games"]
    assert {path.name for path in tmp_path.iterdir()} == {"tournament-1.db", "tournament-2.db"}


@pytest.mark.parametrize("evaluator", ["cells", "windows", "threats"])
def test_the_two_textbook_searches_do_the_same_work(main_report, evaluator):
    rows = {row["name"]: row for row in main_report["standings"]}
    a, b = rows[f"minimax-ab+{evaluator}"], rows[f"alpha-beta+{evaluator}"]
    for field in ("wins", "draws", "nodes_generated", "nodes_expanded", "elo"):
        assert a[field] == b[field]
    assert (a["games"], a["compiled"], a["mean_depth"] > 5) == (40, True, True)
    assert min(a["think_seconds"], a["cpu_seconds"], a["peak_memory_bytes"]) > 0


def test_every_move_is_saved_with_all_its_figures(main_job, main_report):
    with closing(sqlite3.connect(main_job[0] / "tournament-1.db")) as db:
        figures = "seconds, cpu_seconds, memory_bytes, value, path, nodes_generated, nodes_expanded"
        moves = db.execute(f"SELECT {figures} FROM moves").fetchall()
    assert len(moves) == sum(game["path_length"] - 4 for game in main_report["games"])
    assert not any(None in move for move in moves)


def test_random_agents_follow_the_seed(plycourt, tmp_path):
    (tmp_path / "hashing.py").write_text(
        "def choose_move(game, state, limits):\n"
        "    return min(game.legal_moves(state), key=lambda move: hash(f'move {move}'))\n"
    )

    def games(*args):
        return json.loads(
            plycourt("tournament", "hashing.py", *QUICK[1:], "--rounds", 5, "--json", *args).stdout
        )["games"]

    assert games("--concurrency", 1) == games("--concurrency", 3) != games("--seed", 2)


def test_a_forfeit_is_explained_and_the_run_goes_on(plycourt, tmp_path):
    (tmp_path / "bad.py").write_text("def choose_move(game, state, limits):\n    return 1 / 0\n")
    done = plycourt("tournament", "bad.py,name=[red]x\x1b[2J", *QUICK, "--out", "run.db")
    replay = plycourt("replay", "run.db", 1).stdout
    assert "ZeroDivisionError" in done.stdout
    assert "crash" in replay
    assert "return 1 / 0" in replay
    for shown in (done.stdout, replay):
        assert "[red]x\\x1b[2J" in shown
        assert "\x1b" not in shown
    assert "its games run from 1 to 6" in plycourt("replay", "run.db", 7, status=2).stderr


def test_timed_games_that_oversubscribe_the_cores_get_a_warning(plycourt):
    done = plycourt("tournament", *QUICK, "--move-time", "5s", "--concurrency", 256)
    assert "256 timed games at once" in done.stderr
    assert "2 games to play, at most about" in done.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["alphabeta", "random"], 'did you mean "alpha-beta"'),
        (["--game", "conect4"], 'did you mean "connect4"'),
        (["--game", "isolation,sise=4"], 'did you mean "size"'),
        (["alpha-beta+mobility", "random"], "an evaluator for isolation"),
        (["--move-time", "100"], "100ms or 100s"),
        (["--game", "tictactoe", "--openings", "500"], "ask for --openings"),
        (["random", "random"], 'named "random"'),
        (["--out", "no/such/folder.db"], "cannot write no/such/folder.db"),
        (["--out", "precious.db"], "precious.db already exists"),
        (["--out", "."], "is a folder"),
        (["--cluster", "ftp://127.0.0.1"], "give one like tls://"),
        (["--concurrency", "0"], "--concurrency"),
        (["--dept", "3"], "--depth"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(plycourt, tmp_path, args, message):
    (tmp_path / "precious.db").write_text("mine")
    assert message in plycourt("tournament", *args, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
