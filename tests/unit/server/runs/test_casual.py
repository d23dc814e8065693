from made_up_runs import make_run, overview, summary_of

from plycourt_server.runs.casual import Casual


def test_a_file_without_a_schedule_or_games_says_so(tmp_path):
    path = make_run(tmp_path / "run.db", [], Casual())
    assert summary_of(path).headline == "tictactoe: 0 saved games"
    assert overview(path) == "No game has been played yet."
