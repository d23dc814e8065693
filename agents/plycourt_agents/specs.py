"""Agents as users write them, `KIND[+EVALUATOR][,key=value...]`, and the players that they load."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plycourt_agents.adapters.bot import BotPlayer
from plycourt_agents.evaluators import EVALUATORS
from plycourt_agents.kinds import Kind, all_kinds
from plycourt_agents.player import Player
from plycourt_protocol.errors import InputError, unknown
from plycourt_protocol.games.interface import Game
from plycourt_protocol.limits import LIMIT_OPTIONS, Limits, limits_from
from plycourt_protocol.options import Option, read_options, split_options

BOT = "bot"
COMMAND = "cmd"

_TRAILING_OPTIONS = re.compile(r"""(,\s*[\w-]+\s*=[^,"']*)*$""")


def _parse_name(text: str) -> str:
    if not text:
        raise InputError("a name cannot be empty")
    return text


SHARED_OPTIONS = (Option("name", _parse_name, None, "what to call it in results"), *LIMIT_OPTIONS)


@dataclass(frozen=True, kw_only=True)
class AgentSpec:
    name: str
    kind: str
    """The name of a built-in kind, or `BOT` or `COMMAND`."""
    text: str
    """A spec of the same agent from within `folder`, without its name or limits."""
    limits: Limits
    """Its own limits, which beat the run's."""
    options: Mapping[str, Any] = field(hash=False)
    """The value of each of its kind's options."""
    evaluator: str | Path | None = None
    """A built-in evaluator's name, or a user's file."""
    folder: Path | None = None
    """Where its process starts, if that matters."""
    files: tuple[Path, ...] = ()
    command: tuple[str, ...] | None = None


def parse_agent(text: str, game: Game) -> AgentSpec:
    """Check a spec without running any of its code. Raises `InputError`."""
    text = text.strip()
    if text.lower().startswith(f"{COMMAND}:"):
        return _parse_command(text)
    head = _head(text)
    kind, evaluator = _split_kind(head)
    if kind:
        return _parse_built_in(text, head, kind, evaluator, game)
    if head.lower().endswith(".py"):
        path = _user_file(head, "bot")
        spec = _with_options(BOT, text, head, f"./{path.name}", (), path.stem)
        return replace(spec, folder=path.parent, files=(path,))
    raise _not_an_agent(head)


def load_player(spec: AgentSpec, game: Game) -> Player:
    """Load and compile the agent in this process. This runs its user's code."""
    if spec.kind == COMMAND:
        raise InputError(f"{spec.name} is a program of its own, so it plays only through a referee")
    if spec.kind == BOT:
        return BotPlayer(spec.files[0], game)
    return all_kinds()[spec.kind].load(spec, game)


def default_agents(game: Game) -> list[str]:
    """Both pruning algorithms with every evaluator of the game."""
    kinds = ("minimax-ab", "alpha-beta")
    return [f"{kind}+{evaluator}" for kind in kinds for evaluator in EVALUATORS[game.name]]


def _head(text: str) -> str:
    """The text before the options. A path may hold commas, so it runs to its `.py`."""
    first = text.partition(",")[0].strip()
    if first.lower() in all_kinds():
        return first
    paths = [text[: found.end()] for found in re.finditer(r"(?i)\.py(?=\s*(,|$))", text)]
    existing = [path for path in paths if _is_file(_split_kind(path)[1] or path)]
    if existing:
        return existing[-1]
    return paths[0] if paths and "=" not in paths[0][len(first) :] else first


def _split_kind(head: str) -> tuple[Kind | None, str | None]:
    name, plus, evaluator = head.partition("+")
    kind = all_kinds().get(name.strip().lower())
    return kind, evaluator.strip() if kind and plus else None


def _with_options(
    kind: str, text: str, head: str, portable_head: str, known: Iterable[Option], name: str
) -> AgentSpec:
    """The spec with the options that follow `head` in `text`."""
    label = head.replace(",", " ")
    _, given = split_options(label + text[len(head) :])
    values = read_options(
        label if kind in (BOT, COMMAND) else kind, given, [*known, *SHARED_OPTIONS]
    )
    own = {option.name: values[option.name] for option in known}
    return AgentSpec(
        name=values["name"] or name,
        kind=kind,
        text=",".join([portable_head, *(f"{key}={given[key]}" for key in own if key in given)]),
        limits=limits_from(values),
        options=own,
    )


def _parse_built_in(text: str, head: str, kind: Kind, typed: str | None, game: Game) -> AgentSpec:
    evaluator = _parse_evaluator(kind, typed, game)
    file = evaluator if isinstance(evaluator, Path) else None
    suffix = f"+./{file.name}" if file else f"+{evaluator}" if evaluator else ""
    spec = _with_options(kind.name, text, head, kind.name + suffix, kind.options, text)
    spec = replace(spec, evaluator=evaluator)
    if file:
        spec = replace(spec, folder=file.parent, files=(file,))
    if kind.check:
        kind.check(spec, game)
    return spec


def _parse_evaluator(kind: Kind, typed: str | None, game: Game) -> str | Path | None:
    if typed is None:
        return kind.default_evaluator(game) if kind.default_evaluator else None
    if kind.default_evaluator is None:
        raise InputError(f'{kind.name} takes no evaluator; drop "+{typed}"')
    if typed.lower().endswith(".py"):
        return _user_file(typed, "evaluator")
    name, choices = typed.lower(), EVALUATORS[game.name]
    if name in choices:
        return name
    for other, evaluators in EVALUATORS.items():
        if name in evaluators:
            raise InputError(
                f'"{name}" is an evaluator for {other}, not {game.name}. '
                f"Use --game {other}, or one of {', '.join(choices)}"
            )
    raise unknown(f"{game.name} evaluator", typed, choices)


def _parse_command(text: str) -> AgentSpec:
    head = _TRAILING_OPTIONS.sub("", text, count=1)
    try:
        words = shlex.split(head[len(COMMAND) + 1 :], posix=os.name != "nt")
    except ValueError as error:
        raise InputError(f'cannot read the command in "{text}": {str(error).lower()}') from None
    if not words:
        raise InputError(f'"{text}" names no command; write it like "cmd:node bot.js"')
    if not shutil.which(words[0]):
        raise InputError(f'"{text}": {words[0]} is not on the PATH, nor an executable file')
    spec = _with_options(COMMAND, text, head, head, (), text)
    files = tuple(dict.fromkeys(_absolute(word) for word in words if _is_file(word)))
    return replace(spec, folder=Path.cwd(), files=files, command=tuple(words))


def _absolute(text: str) -> Path:
    # Links are not followed: a file's name and neighbours are the ones that its user sees.
    return Path(os.path.abspath(os.path.expanduser(text)))  # noqa: PTH100, PTH111


def _is_file(text: str) -> bool:
    return os.path.isfile(_absolute(text))  # noqa: PTH113 - Path.is_file raises on a long name


def _user_file(text: str, role: str) -> Path:
    path = _absolute(text)
    if _is_file(text):
        return path
    name, plus, evaluator = text.partition("+")
    if role == "bot" and plus and _is_file(evaluator):
        raise unknown("agent", name, all_kinds())
    beside = sorted(file.name for file in path.parent.glob("*.py"))
    if 0 < len(beside) <= 12:
        raise unknown(f"{role} file", text, (str(Path(text).with_name(name)) for name in beside))
    raise InputError(f'there is no {role} file "{text}" (looked for {path})')


def _not_an_agent(head: str) -> InputError:
    if any(head.lower() in evaluators for evaluators in EVALUATORS.values()):
        return InputError(
            f'"{head}" is an evaluator; give it an algorithm, as in alpha-beta+{head}'
        )
    if _is_file(head):
        return InputError(f'"{head}" is not a Python file; run other programs as "cmd:..."')
    error = unknown("agent", head.partition("+")[0], all_kinds())
    return InputError(f'{error}, a Python file, or "cmd:COMMAND"')
