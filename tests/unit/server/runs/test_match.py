import pytest
from made_up_runs import make_run, summary_of
from made_up_schedules import config, lower_name_wins

from plycourt_server.reports.run_report import report_of
from plycourt_server.reports.tables import standings_table
from plycourt_server.runs.match import Sequential
from plycourt_server.stats.sequential import Verdict
from plycourt_server.tournament.schedule import schedule_for


def test_the_sequential_test_counts_pairs_in_schedule_order():
    plan = Sequential(0, 20, 0.05, 0.05)
    schedule = schedule_for(config(2, plan, openings=200))
    results = [lower_name_wins(fixture) for fixture in schedule.fixtures()]
    for late in reversed(results[1:]):
        schedule.note(late)
    assert schedule.test.pairs == 0
    schedule.note(results[0])
    assert (schedule.test.verdict, schedule.test.pairs) == (Verdict.STRONGER, 53)
    assert list(schedule.fixtures()) == []


@pytest.mark.parametrize(
    ("crasher", "said"),
    [
        ("new", "new is not shown stronger than old: it forfeited all 4 games."),
        ("old", "new beat old, which forfeited all 4 games; that says nothing of strength."),
    ],
)
def test_forfeits_do_not_pass_for_weak_play(tmp_path, crasher, said):
    plan = Sequential(0, 20, 0.05, 0.05)
    summary = summary_of(
        make_run(tmp_path / "run.db", ["new", "old"], plan, rounds=2, crasher=crasher)
    )
    assert report_of(summary).conclusions() == [said]
    table = standings_table(summary.standings)
    assert [row[table.headings.index("Forfeits")] for row in table.rows] == [0, 4]
