from collections import Counter

from made_up_runs import make_run, overview
from made_up_schedules import config, names, play

from plycourt_server.runs.gauntlet import Gauntlet
from plycourt_server.tournament.schedule import schedule_for


def test_a_gauntlet_plays_only_the_staff():
    schedule = schedule_for(config(5, Gauntlet(("03", "04"))))
    meetings = Counter(frozenset(names(game)) for game in play(schedule))
    assert meetings == {frozenset((a, b)): 4 for a in ("00", "01", "02") for b in ("03", "04")}
    assert schedule.total == 24


def test_staff_take_no_place_in_a_gauntlet(tmp_path):
    shown = overview(make_run(tmp_path / "run.db", "sabt", Gauntlet(("s", "t"))))
    assert "1 a 4 2 0 2 50.0%" in shown
    assert "- s (staff) 4 4 0 0 100.0%" in shown
    assert "1 a 0-0-2 2-0-0" in shown
