import csv
import json
import shlex
from pathlib import Path

import pytest

from plycourt.cli import build_app
from plycourt.commands import study as command

EVALUATOR = '''
def evaluate(game, state):
    """Likes <b>the centre</b> 100%."""
    print("thinking")
    return -1.5 if game.cell(state, 3, 0) == 3 - game.to_move(state) else 0
'''
QUICK = ["--interpreted", "--openings", 1, "--repeats", 1, "--grade-time", 0]


def sheet(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_study_with_a_users_evaluator(plycourt, tmp_path, monkeypatch):
    (tmp_path / "my_eval.py").write_text(EVALUATOR)
    (tmp_path / "positions.txt").write_text("4453\n44\n")
    flags = ["--depth", 3, "--positions", "positions.txt", "--reference", "random", *QUICK]
    shown = plycourt("study", "cells", "alpha-beta+my_eval.py", *flags).stdout
    folder = tmp_path / "study-1"
    transcript = (folder / "transcript.txt").read_text(encoding="utf-8")
    games = json.loads(plycourt("report", folder / "games.db", "--format", "json").stdout)["games"]
    runs = sheet(folder / "tables/runs.csv")
    assert [game["second"] for game in games[:4]] == ["reference"] * 4
    assert games[0]["moves"] == games[1]["moves"]  # it has the same luck in every run
    assert len(games) == 4 + 2 + 3 * 2  # the runs, the evaluators' match, the heuristics' matches

    for run, game in zip(runs, games[:4], strict=True):
        assert run["Pairing"] == f"{game['first']} (interpreted)"
        assert int(run["Path length"]) == game["path_length"]
        assert int(run["Nodes generated"]) > int(run["Nodes expanded"]) > 0
        assert int(run["Peak memory"]) > 10**7 > int(run["Search memory"]) > 0
        for text in (shown, transcript):
            assert f"Path of {game['path_length']} plies: {' '.join(game['moves'])}\n" in text
    assert shown.count("Initial state") == shown.count("Final state") == 4
    assert "After ply 6" in shown
    assert "Run 4: alpha-beta+my_eval.py (X)" in shown
    assert "[O]" in shown or "[X]" in shown
    assert "The two algorithms do exactly the same work." in shown

    # Neither position can end within two plies: 1 + 7 + 49 nodes each.
    sweep = sheet(folder / "tables/depth-sweep.csv")
    assert [row["minimax"] for row in sweep[:2]] == ["16", "114"]
    assert all(row["minimax-ab"] == row["alpha-beta"] for row in sweep)
    assert float(sweep[1]["Branching, minimax"]) == pytest.approx(7)

    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "Likes &lt;b&gt;the centre&lt;/b&gt; 100%." in page
    assert "Pass-Thresh is the best" in page
    charts = list((folder / "charts").iterdir())
    assert len(charts) == page.count("<img src=") == 6
    for chart in charts:
        assert chart.read_bytes().startswith(b"\x89PNG")
        assert f"charts/{chart.name}" in (folder / "report.tex").read_text()

    # The printed command asks for the very same study.
    monkeypatch.chdir(tmp_path)

    def stop(design, folder):
        raise StopIteration(design.command())

    monkeypatch.setattr(command, "conduct_study", stop)
    printed = transcript.splitlines()[-1]
    with pytest.raises(StopIteration) as again:
        build_app()(shlex.split(printed)[1:])
    assert again.value.value == printed


def test_a_broken_evaluator_is_named_before_anything_is_written(plycourt, tmp_path):
    (tmp_path / "bad.py").write_text("def evaluate(game, state):\n    return 1 / 0\n")
    said = plycourt("study", "bad.py", *QUICK, status=2).stderr
    assert "ZeroDivisionError: division by zero (bad.py, line 2)" in said
    assert [path.name for path in Path(tmp_path).iterdir()] == ["bad.py"]
