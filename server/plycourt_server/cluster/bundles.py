"""An entrant's files, packed to travel to a machine that shares no disk with this one."""

import os
from pathlib import Path

from msgspec import Struct, structs

from plycourt_protocol.errors import InputError
from plycourt_protocol.units import format_size
from plycourt_server.model.entrant import Entrant

LARGEST_BUNDLE = 10**8


class PackedFile(Struct, frozen=True):
    name: str
    content: bytes
    executable: bool


class Bundle(Struct, frozen=True):
    command: tuple[str, ...]
    """The entrant's own, with the paths of its files as they are in the bundle."""
    files: list[PackedFile]


def pack(entrant: Entrant) -> Bundle:
    """The files keep their places relative to one another and to the working folder."""
    folder = Path(entrant.folder or "")
    paths = [_resolve(folder, name) for name in entrant.files]
    # A program named by its absolute path, such as /usr/bin/node, is installed and not shipped.
    paths = [p for p in paths if str(p) != entrant.command[0] or p.is_relative_to(folder)]
    places = {path: _place(path, folder) for path in paths}
    try:
        if (size := sum(path.stat().st_size for path in paths)) > LARGEST_BUNDLE:
            raise InputError(
                f"{entrant.name}'s files are {format_size(size)}, and a cluster is sent at most "
                f"{format_size(LARGEST_BUNDLE)} for each agent"
            )
        files = [PackedFile(places[p], p.read_bytes(), os.access(p, os.X_OK)) for p in paths]
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    command = tuple(places.get(_resolve(folder, word), word) for word in entrant.command)
    return Bundle(command, files)


def unpack(bundle: Bundle, entrant: Entrant, folder: Path) -> Entrant:
    """The same entrant, to be started from `folder`."""
    for file in bundle.files:
        path = folder / file.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        path.chmod(0o700 if file.executable else 0o600)
    return structs.replace(entrant, command=bundle.command, folder=str(folder))


def _resolve(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / name))


def _place(path: Path, folder: Path) -> str:
    if path.is_relative_to(folder):
        return f"./{path.relative_to(folder).as_posix()}"
    return f"./outside/{path.relative_to(path.anchor).as_posix()}"
