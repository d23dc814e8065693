"""Where an entrant runs, so that it plays as it entered.

Our own client reads a user's code from a private copy, while it works in the user's folder. With no
such folder, as on a cluster's worker, everything runs from the copy. A `cmd:` program cannot be
told to read its code from elsewhere, so it runs from its own files for as long as they match.
A sandbox is filled from the copy, and so never sees the user's folder.
"""

# Unlike Path's methods, os.path takes a file that is forbidden for one that is not there.
# ruff: noqa: PTH110, PTH112, PTH118

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import trio

from plycourt_protocol import shell
from plycourt_protocol.errors import HostError
from plycourt_server import system
from plycourt_server.model.entrant import Entrant
from plycourt_server.processes import versions
from plycourt_server.processes.sandbox.bubblewrap import OWN_FOLDER, Contents
from plycourt_server.processes.sandbox.view import installed_program


class Launch(NamedTuple):
    """All that decides what a process will play like."""

    command: tuple[str, ...]
    folder: str | None
    copy: str = ""
    home: str = ""
    """The folder that code read from `copy` works in."""
    sandbox: Contents | None = None
    bridge: tuple[str, ...] = ()

    def of_tool(self, command: tuple[str, ...]) -> "Launch":
        """The launch of one of Plycourt's own tools in the entrant's place, among its files."""
        return self._replace(command=command)


class Copies:
    """Owns the private copies of one referee's entrants, each made when it is first needed."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._unpacking = trio.Lock()
        self._folders: dict[tuple[str, str | None], str] = {}
        self._sandboxed: dict[tuple[object, ...], Launch] = {}
        self._stamps: dict[tuple[str, str | None], dict[str, object]] = {}

    async def launch_for(self, entrant: Entrant) -> Launch:
        """Raises `HostError` for a program that is no longer the one that entered."""
        launch = await self._place(entrant)
        return launch._replace(bridge=entrant.bridge) if entrant.bridge else launch

    def discard(self, entrant: Entrant) -> None:
        """For one that has no process, and will not play again."""
        self._sandboxed.pop((entrant.name, entrant.digest, entrant.command), None)
        if folder := self._folders.pop((entrant.name, entrant.digest), None):
            shutil.rmtree(folder, ignore_errors=True)

    async def _place(self, entrant: Entrant) -> Launch:
        if entrant.sandboxed:
            if (key := (entrant.name, entrant.digest, entrant.command)) not in self._sandboxed:
                self._sandboxed[key] = _in_sandbox(entrant, await self._copy(entrant))
            return self._sandboxed[key]
        if not entrant.is_program:
            if not entrant.files:
                return Launch(entrant.command, entrant.folder)
            copy = await self._copy(entrant)
            return Launch(entrant.command, copy, copy, _own_folder(entrant) or copy)
        launch = Launch(entrant.command, entrant.folder)
        if entrant.private:
            launch = Launch(_command_in_copy(entrant), await self._copy(entrant))
        self._check_program(entrant, launch)
        return launch

    async def _copy(self, entrant: Entrant) -> str:
        if (key := (entrant.name, entrant.digest)) not in self._folders:
            async with self._unpacking:
                if key not in self._folders:
                    self._folders[key] = await trio.to_thread.run_sync(self._unpack, entrant)
        return self._folders[key]

    def _unpack(self, entrant: Entrant) -> str:
        try:
            folder = tempfile.mkdtemp(dir=self._scratch)
            for name, executable, content in versions.files_in(entrant.digest):
                if content is not None:
                    path = Path(folder, _place(name))
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content)
                    path.chmod(0o755 if executable else 0o644)
            # Root's sandboxes read it as another user. The scratch folder keeps everyone else out.
            for inner, _, _ in os.walk(folder):
                Path(inner).chmod(0o755)
        except OSError as error:
            system.blame_host(error)
            why = f"{self._scratch}: {error.strerror}"
            raise HostError(f"cannot copy the files of {entrant.name} to {why}") from None
        return folder

    def _check_program(self, entrant: Entrant, launch: Launch) -> None:
        """This is done before every game, so it reads no file whose size and time are as before."""
        key, folder, word = (entrant.name, entrant.digest), launch.folder or ".", launch.command[0]
        before = self._stamps.get(key)
        if before and all(_stamp(path) == stamp for path, stamp in before.items()):
            return
        program = system.find_program(word, folder)
        if program is None or not os.path.isdir(folder):
            missing = f"the program {word}" if os.path.isdir(folder) else f"the folder {folder}"
            raise HostError(f"{entrant.name} cannot be started, as {missing} is not there")
        own = [] if entrant.private else versions.files_in(entrant.digest)
        code = {os.path.normpath(Path(folder, file.name)): file for file in own if file.is_code}
        changed = [file.name for file in versions.changed_files(entrant) if file in code.values()]
        if before and program not in code and _stamp(program) != before.get(program):
            changed.append(word)
        if changed:
            raise HostError(
                f"{entrant.name} is not as it entered: {changed[0]} has changed or is gone. Put it "
                f"back, or resume with --replay {shell.quote(entrant.name)} or --keep-changed"
            )
        self._stamps[key] = {path: _stamp(path) for path in (program, *code)}


def _in_sandbox(entrant: Entrant, copy: str) -> Launch:
    if not entrant.is_program:
        contents = Contents(copy, (entrant.python,) if entrant.python else ())
        return Launch(entrant.command, None, OWN_FOLDER, OWN_FOLDER, contents)
    word, *arguments = _command_in_copy(entrant)
    is_own = word.startswith("./")
    if (program := word if is_own else installed_program(word)) is None:
        raise HostError(f"{entrant.name} cannot be started, as the program {word} is not there")
    # Like a Python environment, these are installed, and so were not captured.
    manifests = (Path(name) for name in entrant.files if Path(name).name == "package.json")
    places = (manifest.with_name("node_modules") for manifest in manifests)
    libraries = [(Path(entrant.folder or "", place), _place(str(place))) for place in places]
    installed = [(str(f), place) for f, place in libraries if f.is_dir() and not f.is_symlink()]
    contents = Contents(copy, () if is_own else (program,), tuple(installed))
    return Launch((program, *arguments), None, sandbox=contents)


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_mode


def _own_folder(entrant: Entrant) -> str | None:
    """None if it is not to be used, or if the agent has been moved out of it with its data."""
    folder = entrant.folder or "."
    if entrant.private:
        return None
    if os.path.exists(main := os.path.join(folder, entrant.files[0])):
        return folder
    gone = (name for name in entrant.files if not os.path.exists(os.path.join(folder, name)))
    data_is_gone = any(not name.lower().endswith(".py") for name in gone)
    return folder if os.path.isdir(Path(main).parent) and not data_is_gone else None


def _place(name: str) -> str:
    """Within a copy. A file from outside the entrant's folder is named by its absolute path."""
    path = Path(name)
    return f"./outside/{path.relative_to(path.anchor).as_posix()}" if path.anchor else f"./{name}"


def _command_in_copy(entrant: Entrant) -> tuple[str, ...]:
    folder, program = entrant.folder or "", entrant.command[0]
    places = {os.path.normpath(Path(folder, name)): _place(name) for name in entrant.files}
    if Path(program).is_absolute() and Path(program).as_posix() in entrant.files:
        del places[os.path.normpath(program)]  # it is installed, like /usr/bin/node
    return tuple(places.get(os.path.normpath(Path(folder, w)), w) for w in entrant.command)
