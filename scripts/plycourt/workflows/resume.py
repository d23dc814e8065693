"""Making sure that an interrupted run can go on as it began."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from plycourt.workflows.entrants import with_files
from plycourt_agents.adapters.agent_files import files_of
from plycourt_protocol.errors import InputError, unknown
from plycourt_server.model.config import Casual, Swiss
from plycourt_server.model.entrant import Entrant
from plycourt_server.processes import versions
from plycourt_server.store.results import Results


def prepare_to_resume(results: Results, replay: Sequence[str], keep_changed: bool) -> None:
    """Check the bots' files, and delete the games of those to `replay`."""
    config = results.config
    if isinstance(config.plan, Casual):
        raise InputError(f"{results.path} holds casual games, so there is no schedule to resume")
    names = [entrant.name for entrant in config.entrants]
    for name in replay:
        if name not in names:
            raise unknown("entrant", name, names)
    if replay and isinstance(config.plan, Swiss):
        raise InputError(
            "a Swiss pairs by results, so one agent's games cannot be replayed alone; "
            "start a new tournament, or go on with --keep-changed"
        )
    present = tuple(map(_as_it_is_now, config.entrants))
    changed = [now for now, then in zip(present, config.entrants, strict=True) if now != then]
    unsettled = [entrant.name for entrant in changed if entrant.name not in replay]
    if unsettled and not keep_changed:
        raise InputError(
            f"the files of {', '.join(unsettled)} have changed since the run began. To play "
            f"their games again, add --replay {shlex.quote(unsettled[0])} for each; to keep the "
            "games already played, add --keep-changed"
        )
    if changed or replay:
        mixed = [f"{name}: its files changed during the run" for name in unsettled]
        results.reconfigure(structs.replace(config, entrants=present), replay, mixed)


def _as_it_is_now(entrant: Entrant) -> Entrant:
    """A mended bot may have dropped some files, and import new ones."""
    if versions.capture(entrant.folder, entrant.files) == entrant.digest:
        return entrant
    main, *others = (Path(entrant.folder or "", file) for file in entrant.files)
    if not main.is_file():
        raise InputError(f"{entrant.name} needs {main}, which is gone; put it back to resume")
    return with_files(entrant, dict.fromkeys([*files_of(main), *filter(Path.is_file, others)]))
