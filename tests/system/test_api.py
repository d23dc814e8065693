"""The Python API, whose jobs run in a worker process. test_own_agents.py interrupts one."""

from pathlib import Path

import pytest
from user_files import bot, write

import plycourt

pytestmark = pytest.mark.usefixtures("here")

PAIR = "random,name=Ada", "random,name=Bo"


def test_a_tournament_is_saved_and_only_its_progress_is_shown(capfd):
    run = plycourt.tournament(PAIR[0], agents=[PAIR[1]], game="tictactoe", openings=1, seed=None)
    assert run.path == Path("tournament-1.db").absolute()
    assert run.complete
    assert sorted((row["name"], row["games"]) for row in run.standings) == [("Ada", 2), ("Bo", 2)]
    shown = capfd.readouterr()
    assert shown.out == ""
    assert "tournament-1.db" in shown.err


def test_a_tournament_file_gives_what_the_keywords_leave_out():
    settings = 'agents = ["mine.py", "random"]\nopenings = 3\nout = "from-file.db"\n'
    write({"class/run.toml": settings, "class/mine.py": bot()})
    run = plycourt.tournament("class/run.toml", game="tictactoe", openings=1)
    assert run.path == Path("class/from-file.db").absolute()
    assert len(run.games) == 2


def test_a_comparison_stops_at_its_limit_of_games():
    run = plycourt.compare(*PAIR, game="tictactoe", max_games=4, out="match.db")
    assert (run.path.name, len(run.games)) == ("match.db", 4)


def test_a_tuning_takes_a_list_for_a_repeated_flag():
    write({"mine.py": "A = 1\nB = 2\n" + bot()})
    run = plycourt.tune("mine.py", vary=["A=0..5", "B=0..5"], game="tictactoe", max_games=20)
    assert run.complete
    assert run.path.name == "tune-1.db"


def test_an_analysis_is_the_commands_json():
    found = plycourt.analyze("alpha-beta,compiled=false", "445566", depth=2, trace=True)
    assert (found["path"], found["proven"]) == (["3"], "win")
    assert isinstance(found["trace"]["children"], list)


def test_an_analysis_takes_one_position():
    write({"positions.txt": "4\n44\n"})
    with pytest.raises(plycourt.InputError, match="one position"):
        plycourt.analyze("random", positions="positions.txt")


def test_wrong_input_that_the_worker_finds_is_raised_and_not_printed(capfd):
    with pytest.raises(plycourt.InputError, match="chess"):
        plycourt.tournament(*PAIR, game="chess")
    assert capfd.readouterr().err == ""


def test_another_failure_is_no_input_error():
    write({"mine.py": bot("return 1 / 0")})
    with pytest.raises(plycourt.PlycourtError, match="ZeroDivisionError") as raised:
        plycourt.analyze("mine.py")
    assert not isinstance(raised.value, plycourt.InputError)
