"""Making sure that an interrupted run can go on as it began."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from plycourt_protocol.errors import InputError, unknown
from plycourt_server.entrant import Entrant
from plycourt_server.store.results import Results
from plycourt_server.tournament.config import Casual, Swiss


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
    present = tuple(structs.replace(e, digest=e.present_digest()) for e in config.entrants)
    changed = [now for now, then in zip(present, config.entrants, strict=True) if now != then]
    for entrant in changed:
        _check_still_there(entrant)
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


def _check_still_there(entrant: Entrant) -> None:
    paths = [Path(entrant.folder or "", file) for file in entrant.files]
    if not paths[0].exists():
        raise InputError(f"{entrant.name} needs {paths[0]}, which is gone; put it back to resume")
