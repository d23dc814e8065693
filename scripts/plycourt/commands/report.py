from pathlib import Path

from plycourt.commands.flags import read_duration
from plycourt.terminal import out as console
from plycourt.terminal import say, warn
from plycourt.workflows.export import MARKS, export, plan_outputs, write_feedback
from plycourt_protocol.errors import InputError
from plycourt_protocol.text import counted
from plycourt_server.reports.as_terminal import print_blocks, print_summary
from plycourt_server.reports.grade_tables import grading_tables
from plycourt_server.reports.summary import summarise
from plycourt_server.store.files import read_results
from plycourt_server.store.results import Results

MOST_MISTAKES_SHOWN = 20


def run(
    file: Path,
    /,
    *,
    format: str | None = None,
    rows: str | None = None,
    out: str | None = None,
    feedback: Path | None = None,
    student: str | None = None,
    anchor: str | None = None,
    grade: bool = False,
    grade_time: str | None = None,
) -> None:
    """Show a run's results, even while it is being played, or export them.

    Args:
        file: The run's results file.
        format: html, md, csv, latex, json or text; gradebook, a CSV of students; or gradescope, one
            student's results.json. Unless given, it follows the suffix of --out.
        rows: What a row of CSV stands for: agents (unless given), games or moves.
        out: A file to create, instead of printing. A folder gets all three CSV files.
        feedback: A folder to write a page for each student in.
        student: The one entrant that a gradebook, results.json or feedback is for.
        anchor: An agent to rate 0, so that ratings keep their scale as the field grows.
        grade: First grade the moves against perfect play, and keep the grades in the file.
        grade_time: How long to spend on that; 60s unless given. Grading again goes on from there.
    """
    outputs = plan_outputs(format, rows, out)
    is_marking = feedback is not None or any(output.format in MARKS for output in outputs)
    if student is not None and not is_marking:
        raise InputError("--student is for --feedback, or --format gradebook or gradescope")
    if grade or grade_time is not None:
        _grade(file, grade_time)
    with read_results(file) as results:
        if not (outputs or feedback):
            return _show(results, anchor)
        summary = summarise(results, anchor=anchor)
        if is_marking and summary.scheduled and not summary.complete:
            warn(f"the run is unfinished, so these are not final: {summary.headline}")
        for output in outputs:
            for path in export(results, summary, output._replace(student=student)):
                say(f"Wrote {path}")
        if feedback is not None:
            pages = write_feedback(results, summary, feedback.expanduser(), student)
            say(f"Wrote {counted(pages, 'page')} in {feedback}")
    return None


def _grade(file: Path, time: str | None) -> None:
    from plycourt.commands.grading_view import grade_in_view  # these load the solver
    from plycourt.workflows.grade import DEFAULT_SECONDS

    grade_in_view(file, DEFAULT_SECONDS if time is None else read_duration("--grade-time", time))


def _show(results: Results, anchor: str | None) -> None:
    """The standings come first, since grades take far longer to add up."""
    print_summary(console, summarise(results, graded=False, anchor=anchor))
    for table in grading_tables(results, MOST_MISTAKES_SHOWN):
        console.print()
        print_blocks(console, [table])
