"""Finding the bot in one submission's folder."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from plycourt_client.adapters.agent_files import MAX_FILES, files_of, files_under
from plycourt_client.adapters.interfaces import interface_of, is_starter_code
from plycourt_protocol.common.errors import InputError

MAIN_FILES = (
    *("bot.py", "my_bot.py", "game_agent.py", "my_custom_player.py"),
    *("submission.py", "main.py", "agent.py"),
)
SAMPLES = "sample_players.py"


def main_file(folder: Path) -> Path:
    """Choose the file in a submission's folder that is the bot.

    Files that look like bots come first; among them, those with a usual name or that no other
    imports; and then the shallowest. Raises `InputError` if that leaves a doubt.
    """
    files = python_files(folder)
    if not files:
        raise InputError(f"there is no Python file in the folder {folder}")
    bots = [file for file in files if interface_of(file)]
    bots = [file for file in bots if file.name != SAMPLES and not is_starter_code(file)] or bots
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


def holds_a_bot(path: Path) -> bool:
    """Whether this is a Python bot, or a folder that has one somewhere in it."""
    files = python_files(path) if path.is_dir() else filter(is_python, [path])
    return any(map(interface_of, files))


def python_files(folder: Path) -> list[Path]:
    """List a folder's Python files, looking at little more than an agent may have."""
    return [file for file in islice(files_under(folder), MAX_FILES + 1) if is_python(file)]


def is_python(path: Path) -> bool:
    """Whether this is a file whose name ends in .py."""
    return path.suffix.lower() == ".py" and path.is_file()


def needed_files(file: Path) -> tuple[Path, ...]:
    """Return the other files that this one needs, or none if they are over an agent's limits."""
    with suppress(InputError):  # entering the file reports this, against it alone
        return files_of(file)[1:]
    return ()


def _not_imported(files: list[Path]) -> list[Path]:
    """Keep the files that none of the others imports.

    Tests and `__init__.py` are left out first, since they may well import the bot.
    """
    files = [f for f in files if not f.name.startswith(("__init__", "test_"))] or files
    imported = {needed for file in files for needed in needed_files(file)}
    return [file for file in files if file not in imported]
