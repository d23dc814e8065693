from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from plycourt.commands.running import USUAL_RUN, RunFlags, keep_page_up, play_out
from plycourt.workflows.resume import prepare_to_resume
from plycourt_server.store.files import write_results


def run(
    file: Path,
    /,
    *,
    replay: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    keep_changed: bool = False,
    running: RunFlags = USUAL_RUN,
) -> None:
    """Play the games that an interrupted run has left.

    Args:
        file: The run's results file.
        replay: An entrant whose games are deleted and played again, as after mending its file.
            Repeat it for several.
        keep_changed: Go on although a bot's file has changed, keeping the games it has played.
    """
    with write_results(file) as results:
        executor, hosting = running.executor(results.config)
        prepare_to_resume(results, replay, keep_changed)
        play_out(results, executor, running)
    keep_page_up(file, hosting)
