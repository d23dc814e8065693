import json

from made_up_runs import make_sweep, overview, summary_of

from plycourt_server.reports.as_json import json_report
from plycourt_server.reports.run_report import report_of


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
