"""Which entrants go in the sandbox, and which of their files go with them."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from plycourt.workflows.entrants import Notify
from plycourt_protocol.options import split_options
from plycourt_protocol.text import listed
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant
from plycourt_server.processes import versions
from plycourt_server.processes.sandbox.bubblewrap import require_sandbox

TIP = "these bots run with your rights; for code that you have not read, add --sandbox"
MOST_NAMED = 3


def wants_sandbox(entrants: Sequence[Entrant], flag: bool | None, notify: Notify) -> bool:
    """Unless the flag says, an archive is sandboxed, and a folder gets a tip."""
    if flag is not None:
        return flag
    if any(entrant.download and Path(entrant.download).is_file() for entrant in entrants):
        return True
    if any(entrant.students for entrant in entrants):
        notify(TIP)
    return False


def with_sandbox(config: RunConfig, flag: bool | None, notify: Notify) -> RunConfig:
    if not wants_sandbox(config.entrants, flag, notify):
        return config
    entrants = tuple(confine(entrant, config.entrants, notify) for entrant in config.entrants)
    return structs.replace(config, entrants=entrants, sandbox=True)


def sandboxed_if(wanted: bool | None, entrant: Entrant, notify: Notify) -> Entrant:
    """For a command with one agent. Raises `HostError` if this machine has no sandbox."""
    if not wanted:
        return entrant
    require_sandbox()
    return confine(entrant, (), notify)


def confine(entrant: Entrant, field: Sequence[Entrant], notify: Notify) -> Entrant:
    """A file is captured just for being named or linked to, so here its owner is looked into."""
    if not entrant.has_user_code:
        return entrant
    _, options = split_options(entrant.options)
    entrant = structs.replace(entrant, sandboxed=True, python=options.get("python"))
    if not (foreign := _foreign_files(entrant, field)):
        return entrant
    names = listed(foreign[:MOST_NAMED]) + " and more" * (len(foreign) > MOST_NAMED)
    notify(f"{entrant.name}: not its own, and so kept out of its sandbox: {names}")
    own = tuple(name for name in entrant.files if name not in foreign)
    problem = f"{foreign[0]} is a link to a file elsewhere" if entrant.files[0] in foreign else None
    digest = versions.part_of(entrant.digest, own)
    return structs.replace(entrant, files=own, digest=digest, problem=entrant.problem or problem)


def _foreign_files(entrant: Entrant, field: Sequence[Entrant]) -> list[str]:
    folder = _real(entrant.folder or "")
    if entrant.is_folder:
        return [name for name in entrant.files if not _real(folder, name).is_relative_to(folder)]
    paths = {name: _real(folder, name) for name in entrant.files}
    typed = {_real(folder, word) for word in (*entrant.files[:1], *entrant.command)}
    homes = {folder, *(path.parent for path in paths.values() if path in typed)}
    others = {_territory(other) for other in field if other.files or other.download}
    others = {place for place in others if not any(own.is_relative_to(place) for own in typed)}

    def is_own(path: Path) -> bool:
        within = (path.relative_to(home) for home in homes if path.is_relative_to(home))
        is_shown = any(not any(part.startswith(".") for part in p.parts) for p in within)
        return is_shown and others.isdisjoint([path, *path.parents])

    return [name for name, path in paths.items() if path not in typed and not is_own(path)]


def _territory(entrant: Entrant) -> Path:
    return _real(entrant.folder or "", *([] if entrant.is_folder else entrant.files[:1]))


def _real(*parts: str | Path) -> Path:
    return Path(os.path.realpath(Path(*parts)))
