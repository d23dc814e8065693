"""Opening a results file of format 2. Its tables are the present ones, but its entrants are not.

An entrant of formats 1 and 2 held the command line that started it. Which agent it was, and with
which options, is read back here from that command's last word.
"""

from statistics import mode
from typing import Any

import msgspec
from msgspec import Struct, structs

from plycourt_protocol.common.options import split_options, take_settings
from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.config import RunConfig, config_from_fields
from plycourt_server.model.entrant import (
    PYTHON,
    Agent,
    BuiltIn,
    Entrant,
    Files,
    Options,
    Program,
    PythonBot,
    RemoteSeat,
    Student,
)

_OUR_CLIENT = (PYTHON, "-P", "-m", "plycourt_agents")


class _OldEntrant(Struct, frozen=True, kw_only=True):
    name: str
    limits: Limits
    spec: str = ""
    command: tuple[str, ...] = ()
    bridge: tuple[str, ...] = ()
    folder: str | None = None
    files: tuple[str, ...] = ()
    digest: str | None = None
    private: bool = False
    sandboxed: bool = False
    problem: str | None = None
    students: tuple[Student, ...] = ()
    download: str | None = None


def read_config(text: str) -> RunConfig:
    """Read the configuration of a format 1 or 2 file. Raises `ValueError` if it is damaged."""
    fields = msgspec.json.decode(text, type=dict[str, Any])
    old_entrants = msgspec.convert(fields.get("entrants"), list[_OldEntrant])
    config = config_from_fields(fields | {"entrants": []})
    entrants = tuple(_convert(old, is_staff=old.name in config.staff) for old in old_entrants)
    return structs.replace(config, entrants=entrants, limits=_run_limits(config, entrants))


def _convert(old: _OldEntrant, *, is_staff: bool) -> Entrant:
    agent, parameters = _what_plays(old)
    files = Files(
        folder=old.folder,
        names=old.files,
        digest=old.digest,
        is_folder=isinstance(agent, PythonBot) and _is_folder(old.command[-1]),
        download=old.download,
        private=old.private,
    )
    return Entrant(
        name=old.name,
        limits=old.limits,
        agent=agent,
        files=files,
        parameters=parameters,
        trusted=is_staff or not (old.sandboxed or old.students or old.download),
        sandboxed=old.sandboxed,
        spec=old.spec,
        problem=old.problem,
        students=old.students,
    )


def _what_plays(old: _OldEntrant) -> tuple[Agent, Options]:
    """Work out an old entrant's agent, and the values of its parameters."""
    if not old.command:
        return RemoteSeat(), ()
    if old.command[:-1] != _OUR_CLIENT:
        protocol = old.bridge[-1] if old.bridge else "websocket"
        return msgspec.convert({"command": old.command, "protocol": protocol}, Program), ()
    text = old.command[-1]
    if old.files and not _is_folder(text):  # take the file's name out, since it may hold commas
        text = text.replace(f"./{old.files[0]}", ".", 1)
    head, given = split_options(text if old.files else _without_a_lost_name(text))
    parameters = tuple(take_settings(given).items())
    if head.startswith("."):
        return PythonBot(tuple(given.items())), parameters
    kind, _, evaluator = head.partition("+")
    is_named = evaluator and not evaluator.startswith(".")
    return BuiltIn(kind, evaluator if is_named else None, tuple(given.items())), parameters


def _is_folder(text: str) -> bool:
    return text.partition(",")[0] == "."


def _without_a_lost_name(text: str) -> str:
    """Take a bot's file name out of its spec, when the file was too large to be kept.

    Such a file is in no list of files, but its name is known to end in .py.
    """
    if text.startswith("./"):
        return "." + text[text.lower().rfind(".py") + len(".py") :]
    return text


def _run_limits(config: RunConfig, entrants: tuple[Entrant, ...]) -> Limits:
    """The limits for a late hand-in, who must get the same as the rest of the class.

    A class's default was then a depth, which the run's own limits did not hold.
    """
    of_the_class = [e.limits for e in entrants if e.is_hand_in and not e.trusted]
    if config.limits.bounds_search or not of_the_class:
        return config.limits
    return structs.replace(config.limits, depth=mode(limits.depth for limits in of_the_class))
