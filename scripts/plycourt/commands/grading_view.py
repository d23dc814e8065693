"""Grading a results file, with its progress on standard error."""

from contextlib import closing
from pathlib import Path
from time import monotonic

from rich.console import RenderableType
from rich.live import Live

from plycourt.display import progress_bar
from plycourt.terminal import err, say, warn
from plycourt.workflows.grade import Grading, grading_steps
from plycourt_protocol.common.text import counted
from plycourt_protocol.common.units import format_duration

LINE_SECONDS = 10.0


def grade_in_view(path: Path, seconds: float) -> Grading:
    """A live bar in a terminal, a line now and then elsewhere, and a last word after Ctrl-C."""
    steps = grading_steps(path, seconds, warn)
    grading, told = next(steps), monotonic()

    def picture() -> RenderableType:
        return progress_bar(grading.graded, grading.moves, f"{grading} graded")

    if grading.can_go_on:
        say(f"Grading {counted(grading.moves, 'move')}, for up to {format_duration(seconds)}.")
    live = Live(console=err, get_renderable=picture, transient=True, redirect_stdout=False)
    try:
        with closing(steps), live:
            for grading in steps:
                if monotonic() - told >= LINE_SECONDS and not err.is_interactive:
                    told = monotonic()
                    say(f"{grading} graded")
    except KeyboardInterrupt:
        say(f"Stopped with {grading} graded and saved.")
        raise
    say(f"Graded {grading}." + " Grade again to go on, or with more time." * grading.can_go_on)
    return grading
