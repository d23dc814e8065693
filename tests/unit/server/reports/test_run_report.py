import pytest
from made_up_runs import make_run, overview, summary_of

from plycourt_server.runs.gauntlet import Gauntlet
from plycourt_server.runs.match import Sequential
from plycourt_server.runs.round_robin import RoundRobin
from plycourt_server.runs.swiss import Swiss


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


def test_the_standings_state_their_tie_breaks(tmp_path):
    assert "ties by Sonneborn-Berger" in overview(make_run(tmp_path / "run.db", "ab"))
