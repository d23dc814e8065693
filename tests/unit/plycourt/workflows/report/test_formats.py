"""The table of report formats."""

from made_up_runs import make_run

from plycourt.commands.report import run as report
from plycourt.workflows.report import export, formats


def test_a_row_in_the_table_is_all_that_a_new_format_needs(tmp_path, monkeypatch):
    outline = formats.Format("outline", "report.org", lambda subject: [subject.document().title])
    for module in (formats, export):
        monkeypatch.setattr(module, "FORMATS", (*module.FORMATS, outline))
    run = make_run(tmp_path / "run.db", ["ann", "bob"])

    report(run, out=str(tmp_path / "by-suffix.org"))
    report(run, format="outline", out=f"{tmp_path}/folder/", agent="ann")
    assert (tmp_path / "by-suffix.org").read_text().startswith("tictactoe")
    assert (tmp_path / "folder/report.org").read_text() == "Where ann loses"
    assert "outline" in formats.describe_formats()
