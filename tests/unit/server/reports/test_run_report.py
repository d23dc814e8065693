import json

import pytest
from made_up_runs import make_run, make_sweep, summary_of

from plycourt_server.reports.as_json import json_report
from plycourt_server.reports.as_terminal import plain_text
from plycourt_server.reports.run_report import report_of, run_overview
from plycourt_server.runs.casual import Casual
from plycourt_server.runs.gauntlet import Gauntlet
from plycourt_server.runs.match import Sequential
from plycourt_server.runs.round_robin import RoundRobin
from plycourt_server.runs.swiss import Swiss


def overview(path):
    return " ".join(plain_text(run_overview(summary_of(path))).split())


@pytest.mark.parametrize(
    ("names", "plan", "most", "headline"),
    [
        ("abc", RoundRobin(), None, "round robin: 6 games"),
        ("abc", RoundRobin(), 1, "round robin: 1 of 6 games"),
        ("abc", Gauntlet(("b", "c")), None, "gauntlet: 4 games against b and c"),
        ("abcde", Gauntlet(tuple("bcde")), None, "gauntlet: 8 games against 4 staff bots"),
        ("abcd", Swiss(), None, "swiss: 4 games in 1 round"),
        ("ab", Sequential(0, 20, 0.05, 0.05), 1, "match: 1 of at most 2 games between a and b"),
    ],
)
def test_headlines(tmp_path, names, plan, most, headline):
    summary = summary_of(make_run(tmp_path / "run.db", names, plan, most))
    assert summary.headline == f"tictactoe {headline}, depth 3, seed 0"


def test_a_file_without_a_schedule_or_games_says_so(tmp_path):
    path = make_run(tmp_path / "run.db", [], Casual())
    assert summary_of(path).headline == "tictactoe: 0 saved games"
    assert overview(path) == "No game has been played yet."


def test_the_standings_state_their_tie_breaks(tmp_path):
    assert "ties by Sonneborn-Berger" in overview(make_run(tmp_path / "run.db", "ab"))


def test_staff_take_no_place_in_a_gauntlet(tmp_path):
    shown = overview(make_run(tmp_path / "run.db", "sabt", Gauntlet(("s", "t"))))
    assert "1 a 4 2 0 2 50.0%" in shown
    assert "- s (staff) 4 4 0 0 100.0%" in shown
    assert "1 a 0-0-2 2-0-0" in shown


def test_a_swiss_shows_its_rounds_and_byes(tmp_path):
    path = make_run(tmp_path / "run.db", "abc", Swiss(), rounds=3)
    rounds = json.loads("".join(json_report(summary_of(path), [])))["rounds"]
    assert sorted(each["bye"] for each in rounds) == ["a", "b", "c"]
    assert all({each["bye"], *each["pairs"][0]} == set("abc") for each in rounds)
    cells = {"a": "bye", "b": "#3: 2-0-0", "c": "#2: 2-0-0"}
    assert " ".join(["1 a", *(cells[each["bye"]] for each in rounds)]) in overview(path)


def test_a_ladder_has_strength_against_time_in_every_view(tmp_path):
    path = make_sweep(tmp_path / "run.db")
    summary = summary_of(path)
    assert summary.headline == "tictactoe ladder: 12 games at move time 5ms and 20ms, seed 0"
    assert "Strength against move time" in overview(path)
    steps = json.loads("".join(json_report(summary, [])))["ladder"]["steps"]
    assert [(s["agent"], s["limit"], round(s["score"], 2)) for s in steps] == [
        ("new", "5ms", 0.33),
        ("new", "20ms", 1),
        ("old", "5ms", 0),
        ("old", "20ms", 0.67),
    ]
    assert {(s["cpu_seconds_per_move"], s["peak_memory_bytes"]) for s in steps} == {(0.125, 3e7)}
    assert report_of(summary).chart().panels[0].series[1].values == [s["elo"] for s in steps[2:]]
    assert report_of(summary).chart().image().startswith(b"\x89PNG")
