"""The commands that read suites, openings and positions from a file."""

import pytest


def test_check_reads_a_suite_that_excel_saved(plycourt, tmp_path):
    rows = ["Tactics für Woche 3;;", "moves;best;note", "112233;4;wins at once", "[];4;"]
    (tmp_path / "bot.py").write_text("def choose_move(game, state, limits):\n    return 3\n")
    (tmp_path / "suite.csv").write_bytes("\r\n".join(rows).encode("cp1252"))
    assert "2 of 2" in plycourt("check", "bot.py", "--positions", "suite.csv").stdout

    (tmp_path / "suite.csv").write_bytes("\r\n".join([*rows, ";4;lost"]).encode("cp1252"))
    said = plycourt("check", "bot.py", "--positions", "suite.csv", status=2).stderr
    assert "suite.csv: line 5: this row's moves are missing" in said


@pytest.mark.parametrize(
    ("command", "line", "times", "limit"),
    [
        ("check random --positions", "4453: 4\n", 1_237_000, "100,000 lines"),
        ("check random --positions", "4453: 9\n", 10_001, "10,000 positions"),
        ("check random --positions", "4,", 4_000_000, "10,000 characters"),
        ("tournament random mcts --openings", "4453\n", 10_001, "10,000 positions"),
        ("study --positions", "4453\n", 201, "200 positions"),
        ("analyze --positions", "9\n", 100_001, "100,000 lines"),
    ],
)
def test_too_large_a_file_is_refused_before_its_moves_are_read(
    plycourt, tmp_path, command, line, times, limit
):
    (tmp_path / "large.txt").write_text(line * times)
    assert f"the limit of {limit}" in plycourt(*command.split(), "large.txt", status=2).stderr
