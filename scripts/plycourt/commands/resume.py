from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from plycourt.commands.entry_flags import NO_ENTRY_FLAGS, EntryFlags, TrustFlag
from plycourt.commands.running import DEFAULT_RUN, RunFlags, keep_page_up, play_out
from plycourt.terminal import warn
from plycourt.workflows.runs.resume.planning import plan_resumption
from plycourt_server.store.files import write_results

Several = Annotated[tuple[str, ...], Parameter(show_default=False)]


def run(
    file: Path,
    /,
    *,
    add: Several = (),
    replay: Several = (),
    keep_changed: bool = False,
    trust: TrustFlag = False,
    entry: EntryFlags = NO_ENTRY_FLAGS,
    running: RunFlags = DEFAULT_RUN,
) -> None:
    """Play the games that an interrupted run has left, or those of agents that join it.

    Args:
        file: The run's results file.
        add: An agent to enter in a round robin or a gauntlet, or a folder or a zip file for its
            new ones. A mended file takes a new name: bot.py,name=v2. Repeat it for several.
        replay: An entrant whose games are deleted and played again, as after mending its file.
            Repeat it for several.
        keep_changed: Go on with a bot's changed files, keeping the games that it has played.
    """
    with write_results(file) as results:
        plan = plan_resumption(
            results, entry.options(), add=add, replay=replay, keep_changed=keep_changed, trust=trust
        )
        executor, hosting = running.executor(plan.config)
        if plan.config != results.config or plan.forget or plan.notices or trust:
            results.reconfigure(*plan)
        for notice in plan.notices:
            warn(str(notice))
        play_out(results, executor, running)
    keep_page_up(results.path, hosting)
