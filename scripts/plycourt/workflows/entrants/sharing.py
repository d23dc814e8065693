"""The files that `--share` gives to every bot, such as a starter's helper or an opening book.

They are captured once, as a version of their own, however many bots are given them.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from plycourt_client.adapters.agent_files import files_under, within_bounds
from plycourt_protocol.common.errors import InputError
from plycourt_server.model.entrant import Entrant
from plycourt_server.processes.versions import FileStore, read_file


def capture_shared(paths: Sequence[Path], earlier: str | None, file_store: FileStore) -> str | None:
    """Store these files and folders with those that a run shares already, and return the digest.

    Each keeps its own name, and takes the place of an earlier one of that name.
    """
    if not paths:
        return earlier
    sources: dict[str, Path] = {}
    for path in paths:
        for name, file in _files_at(path).items():
            if sources.setdefault(name, file) != file:
                raise InputError(f"--share: {sources[name]} and {file} have one name; rename one")
    within_bounds(Path("--share"), sources.values())
    files = {file.name: file for file in file_store.files_in(earlier)}
    for name, source in sources.items():
        files[name] = read_file(source, name)
        if files[name].content is None:
            raise InputError(f"--share: {source} cannot be read")
    return file_store.keep_new(list(files.values()))


def takes_shared(entrant: Entrant) -> bool:
    """Whether the entrant is given the shared files. A user's own unsandboxed bot needs none."""
    return entrant.sandboxed or entrant.is_hand_in


def give_shared(entrant: Entrant, shared: str | None) -> Entrant:
    """Return the entrant with the files of the digest `shared` beside its own, if it takes them."""
    if takes_shared(entrant) and entrant.files.shared != shared:
        return entrant.with_files(shared=shared)
    return entrant


def _files_at(typed: Path) -> dict[str, Path]:
    """Return the file, or all those in the folder, each by the name that bots will see."""
    path = Path(os.path.abspath(typed.expanduser()))  # noqa: PTH100 - this follows no link
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a long name
        return {path.name: path}
    if not os.path.isdir(path):  # noqa: PTH112
        raise InputError(f'--share: there is no file or folder "{typed}" (looked for {path})')
    files = within_bounds(path, files_under(path))
    if not files:
        raise InputError(f'--share: the folder "{typed}" has no file to share')
    return {file.relative_to(path.parent).as_posix(): file for file in files}
