"""A tournament as a TOML file, which supplies whatever the command line leaves out."""

import os
import tomllib
from pathlib import Path
from typing import Any

from cyclopts import App, ArgumentCollection, Token

from plycourt.commands.settings import Setting, read_settings
from plycourt.files import read_text
from plycourt.workflows.entrants.naming import check_count
from plycourt.workflows.entrants.submissions.field import AgentInFolder
from plycourt.workflows.runs.tournament import is_a_count
from plycourt_agents.specs import is_command, is_remote
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import shorten
from plycourt_protocol.common.units import format_size
from plycourt_server.model.config import MAX_ENTRANTS

MAX_BYTES = 500_000  # more would be slow to parse, and a full field needs far less


def fill_from_file(app: App, commands: tuple[str, ...], arguments: ArgumentCollection) -> None:
    """If a TOML file stands among the agents, read its settings in its place.

    Cyclopts calls this, as the command's `config`, before it converts the arguments.
    """
    agents = next(argument for argument in arguments if argument.is_var_positional())
    files = [token for token in agents.tokens if _is_tournament_file(token.value)]
    if not files:
        return
    if len(files) > 1:
        raise InputError(f"give one tournament file, not {files[0].value} and {files[1].value}")
    path = Path(files[0].value).expanduser()
    table = _read_table(path)
    try:
        check_count(max(len(value) if isinstance(value, list) else 1 for value in table.values()))
        settings = list(read_settings(table, arguments))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    typed = [token for token in agents.tokens if token not in files]
    agents.tokens = []
    for setting in settings:
        if not setting.argument.tokens:
            setting.argument.tokens = [_token(setting, word, path) for word in setting.words]
    agents.tokens = [token.evolve(index=n) for n, token in enumerate(agents.tokens + typed)]


def _is_tournament_file(word: str) -> bool:
    """Return whether a word names a TOML file, and not an agent like `cmd:./bot settings.toml`."""
    return word.lower().endswith(".toml") and not (is_command(word) or is_remote(word))


def _read_table(path: Path) -> dict[str, Any]:
    if os.path.isfile(path) and path.stat().st_size > MAX_BYTES:  # noqa: PTH113
        raise InputError(
            f"{path} is larger than the limit of {format_size(MAX_BYTES)} for a tournament file; "
            f"a run takes up to {MAX_ENTRANTS:,} agents"
        )
    text = read_text(path)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}{_advice(text, str(error))}") from None
    for key, value in table.items():
        if isinstance(value, dict):
            raise InputError(f"{path}: settings stand at the top level; remove the heading [{key}]")
    if not table:
        raise InputError(f'{path} holds no settings; start with: agents = ["random", "my_bot.py"]')
    return table


def _advice(text: str, error: str) -> str:
    """Quote the line that `error` names, and give that error's usual cause."""
    number = error.rpartition("(at line ")[2].partition(",")[0]
    if not number.isdecimal():
        return ""
    line = text.split("\n")[int(number) - 1].strip()
    advice = 'Write key = value, with text in straight quotes, as in move-time = "100ms"'
    if "\\" in line:
        advice = "Write paths with /, or in single quotes"
    if "overwrite" in error:
        advice = "This key is given twice"
    return f":\n  {shorten(line, 200)}\n{advice}"


def _token(setting: Setting, word: str, file: Path) -> Token:
    """Return a setting's word as if it were typed, with any path taken from the file's folder."""
    token = Token(keyword=setting.name, value=word, source=str(file))
    if setting.name in ("agents", "staff"):
        return token.evolve(implicit_value=AgentInFolder(word, file.parent.absolute()))
    is_game_file = setting.name == "game" and word.lower().endswith(".py")
    if setting.is_path or is_game_file or (setting.name == "openings" and not is_a_count(word)):
        return token.evolve(value=str(file.parent / os.path.expanduser(word)))  # noqa: PTH111
    return token
