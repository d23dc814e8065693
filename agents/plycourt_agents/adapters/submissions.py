"""Finding the bots in a folder: a file or a subfolder for each."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from plycourt_agents.adapters.agent_files import (
    MOST_FILES,
    contents,
    files_of,
    files_under,
    is_storable,
)
from plycourt_agents.adapters.interfaces import interface_of
from plycourt_protocol.errors import InputError

MAIN_FILES = ("bot.py", "my_bot.py", "game_agent.py", "submission.py", "main.py", "agent.py")
COURSE_FILES = ("game_agent.py", "sample_players.py", "competition_agent.py")
ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")


class Submissions(NamedTuple):
    entries: list[Path]
    """Files and subfolders, working or not."""
    left_out: list[str]
    """A line for each thing that may have been meant as one."""


def find_submissions(folder: Path) -> Submissions:
    """A folder that is itself one bot, with its usual main file, is its own only entry."""
    paths = [path for path in contents(folder) if not _is_scaffolding(path)]
    reasons = {path: _why_not_an_entry(path) for path in paths if _may_be_an_entry(path)}
    candidates = [path for path, reason in reasons.items() if reason is None]
    helpers = set(_helpers(folder, candidates))
    entries = [path for path in candidates if path not in helpers or _is_a_bot_by_itself(path)]
    if _is_one_bot(entries, helpers):
        return Submissions([folder], [])
    left_out = [
        f"{path} is left out: {why}" for path, why in reasons.items() if why and path not in helpers
    ]
    return Submissions(entries, left_out)


def main_file(folder: Path) -> Path:
    """The bot in one submission's folder. Raises `InputError` if that is not clear."""
    files = python_files(folder)
    if not files:
        raise InputError(f"there is no Python file in the folder {folder}")
    bots = [file for file in files if interface_of(file)]
    usual = [file for file in files if file.name.lower() in MAIN_FILES]
    # Where nothing looks like a bot, running the likeliest file tells its author what is wrong.
    choices = [file for file in usual if file in bots] or _not_imported(bots) or usual or files
    top = [file for file in choices if len(file.parts) == len(choices[0].parts)]
    if len(top) == 1 or (top[0] in usual and len({file.parent for file in top}) == 1):
        return min(top, key=lambda file: (*MAIN_FILES, file.name.lower()).index(file.name.lower()))
    names = ", ".join(file.relative_to(folder).as_posix() for file in top[:5])
    raise InputError(
        f"cannot tell which file in the folder is the bot ({names}); name one, or call it bot.py"
    )


def python_files(folder: Path) -> list[Path]:
    return [file for file in islice(files_under(folder), MOST_FILES + 1) if _is_python(file)]


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py" and path.is_file()


def _is_scaffolding(path: Path) -> bool:
    return path.name in ("__init__.py", "conftest.py", "setup.py")


def _may_be_an_entry(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".py", ".ipynb", *ARCHIVES)


def _why_not_an_entry(path: Path) -> str | None:
    if not is_storable(path.name):
        return "its name is not UTF-8; rename it"
    if path.is_dir():
        return None if python_files(path) else "it holds no Python file"
    if path.suffix.lower() in ARCHIVES:
        return "unpack it into a subfolder"
    return None if _is_python(path) else "save the notebook's code as a .py file"


def _needs(file: Path) -> tuple[Path, ...]:
    with suppress(InputError):  # entering the file reports this, against it alone
        return files_of(file)[1:]
    return ()


def _helpers(folder: Path, candidates: list[Path]) -> Iterator[Path]:
    """The files and subfolders that the folder's own files use."""
    for file in filter(_is_python, candidates):
        yield from (folder / needed.relative_to(folder).parts[0] for needed in _needs(file))


def _not_imported(files: list[Path]) -> list[Path]:
    imported = {needed for file in files for needed in _needs(file)}
    return [file for file in files if file not in imported]


def _is_a_bot_by_itself(path: Path) -> bool:
    """One entry does not vanish because another imports it."""
    if path.is_dir():
        files = filter(_is_python, contents(path))
        return any(file.name.lower() in MAIN_FILES and interface_of(file) for file in files)
    return interface_of(path) is not None


def _holds_a_bot(path: Path) -> bool:
    return any(map(interface_of, python_files(path) if path.is_dir() else [path]))


def _is_one_bot(entries: list[Path], helpers: set[Path]) -> bool:
    """game_agent.py comes with the course's sample players, which are nobody's entries."""
    bots = [path for path in entries if path not in helpers and _holds_a_bot(path)]
    if any(path.name == "game_agent.py" for path in entries):
        return all(path.name in COURSE_FILES for path in bots)
    return len(bots) == 1 and bots[0].name.lower() in MAIN_FILES and bots[0].is_file()
