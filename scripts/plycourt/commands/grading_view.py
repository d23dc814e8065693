"""Showing the progress of grading on standard error, for `report --grade` and `study`."""

from contextlib import closing
from pathlib import Path
from time import monotonic

from rich.console import RenderableType
from rich.live import Live

from plycourt.display import progress_bar
from plycourt.terminal import err, say
from plycourt.workflows.grade import Grading, grade_run
from plycourt_protocol.common.text import counted
from plycourt_protocol.common.units import format_duration

SECONDS_BETWEEN_LINES = 10.0


def grade_in_view(path: Path, seconds: float) -> Grading:
    """Grade a results file for up to `seconds`, and say how far that got, even after Ctrl-C."""
    progress = _Progress(seconds)
    try:
        with closing(progress):
            grading = grade_run(path, seconds, on_progress=progress.show)
    except KeyboardInterrupt:
        if progress.latest is not None:
            say(f"Stopped with {progress.latest} graded and saved.")
        raise
    advice = " Grade again to go on, or with more time." if grading.can_go_on else ""
    say(f"Graded {grading}.{advice}")
    return grading


class _Progress:
    """Shows a live bar in a terminal, and a line now and then anywhere else.

    Nothing is shown until the first call of `show`, since the run may prove not to be gradable.
    """

    def __init__(self, seconds: float) -> None:
        self.latest: Grading | None = None
        self._seconds = seconds
        self._last_line_at = 0.0
        self._live = Live(
            console=err, get_renderable=self._bar, transient=True, redirect_stdout=False
        )

    def show(self, grading: Grading) -> None:
        is_first = self.latest is None
        self.latest = grading
        if is_first:
            if grading.can_go_on:
                moves = counted(grading.moves, "move")
                say(f"Grading {moves}, for up to {format_duration(self._seconds)}.")
            self._last_line_at = monotonic()
            self._live.start(refresh=True)
        elif not err.is_interactive and monotonic() - self._last_line_at >= SECONDS_BETWEEN_LINES:
            self._last_line_at = monotonic()
            say(f"{grading} graded")

    def close(self) -> None:
        self._live.stop()

    def _bar(self) -> RenderableType:
        if self.latest is None:
            return ""
        return progress_bar(self.latest.graded, self.latest.moves, f"{self.latest} graded")
