"""The Python API. Each function runs the command of its name, with keywords for its flags.

The command gets a process of its own. So the caller's event loop, threads and garbage collector
neither disturb the referee's clock nor are disturbed, and a notebook needs nothing special.
"""

import io
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Thread
from typing import IO, Any, cast

from cyclopts import CycloptsError
from rich.console import Console

from plycourt.cli import ERROR_FILE_VARIABLE, build_app
from plycourt.commands.settings import read_settings
from plycourt.files import unused_path
from plycourt.terminal import PIPE_WIDTH
from plycourt.workflows.games import open_game
from plycourt_protocol import __version__  # noqa: F401 - the package lends it out
from plycourt_protocol.common.errors import InputError, PlycourtError
from plycourt_protocol.games.interface import Game, own_terms_of
from plycourt_protocol.wire.codec import glimpse
from plycourt_server.reports.as_json import json_report
from plycourt_server.reports.as_terminal import print_summary
from plycourt_server.reports.summary import summarise
from plycourt_server.store.files import read_results

AgentArgument = str | os.PathLike[str]

HEARD_SECONDS = 1.0  # for the command to act on a Ctrl-C that reached it as well as us
STOP_SECONDS = 30.0


@dataclass(frozen=True, repr=False)
class Run:
    """A run's results, which show as the command's tables. The rows are those of `--json`."""

    path: Path
    data: dict[str, Any]
    """The whole of `--json`."""
    text: str

    @property
    def standings(self) -> list[dict[str, Any]]:
        """A dict for each agent, the best first."""
        return list(self.data["standings"])

    @property
    def games(self) -> list[dict[str, Any]]:
        return list(self.data["games"])

    @property
    def complete(self) -> bool:
        return bool(self.data["complete"])

    def __repr__(self) -> str:
        return self.text


def tournament(*agents: AgentArgument, **flags: object) -> Run:
    """Play a tournament, and save it: `tournament("my_bot.py", "random", move_time="100ms")`."""
    return _play("tournament", agents, flags)


def compare(*agents: AgentArgument, **flags: object) -> Run:
    """Find out whether the first agent is stronger: `compare("new.py", "old.py")`."""
    return _play("compare", agents, flags)


def tune(agent: AgentArgument, **flags: object) -> Run:
    """Find better values for an agent's numbers: `tune("bot.py", vary=["CENTRE=0..20"])`."""
    return _play("tune", [agent], flags)


def resume(path: str | os.PathLike[str], **flags: object) -> Run:
    """Play the games that an interrupted run has left."""
    _run(_command_line("resume", [path], flags))
    return load(path)


def load(path: str | os.PathLike[str], *, anchor: str | None = None) -> Run:
    """Read a results file, finished or not. `anchor` is an agent to rate 0."""
    with read_results(Path(path)) as results:
        summary = summarise(results, anchor=anchor)
        data = json.loads("".join(json_report(summary, results.games())))
    page = io.StringIO()
    print_summary(
        Console(file=page, width=PIPE_WIDTH, color_system=None, force_jupyter=False), summary
    )
    return Run(Path(path).absolute(), data, page.getvalue().rstrip())


def analyze(agent: AgentArgument, moves: str = "", **flags: object) -> dict[str, Any]:
    """What an agent finds in the position after `moves`, as `plycourt analyze --json` gives it."""
    flags |= {"agent": agent, "moves": moves, "json": True}
    return dict(json.loads(_run(_command_line("analyze", [], flags))))


def game(spec: str = "connect4") -> Game:
    """The rules that bots and evaluators are handed: `game("isolation,size=7")`."""
    rules = open_game(os.fspath(spec))
    own_terms = own_terms_of(rules)
    return cast(Game, own_terms.checked_rules) if own_terms else rules


def _play(command: str, agents: Iterable[AgentArgument], flags: Mapping[str, object]) -> Run:
    words = _command_line(command, agents, flags)
    try:  # a tournament file may name the results file
        _, bound, _ = build_app().parse_args(words, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        raise InputError(str(error)) from None
    if (out := bound.arguments.get("out")) is None:
        out = unused_path(command, ".db")
        words.insert(1, f"--out={out}")
    _run(words)
    return load(out)


def _command_line(command: str, given: Iterable[object], flags: Mapping[str, object]) -> list[str]:
    options: list[str] = []
    positional = []
    for item in given:
        for one in item if isinstance(item, list | tuple) else [item]:
            if not isinstance(one, str | os.PathLike):
                raise InputError(
                    f"{glimpse(one)} is neither text nor a path. An agent runs in a process of its "
                    "own, so save it as a file; in a notebook, with %%writefile bot.py"
                )
            positional.append(str(one))
    arguments = build_app()[command].assemble_argument_collection()
    for setting in read_settings(flags, arguments):
        if setting.argument.is_var_positional():
            positional += setting.words
        else:
            options += (f"--{setting.name}={word}" for word in setting.words)
    return [command, *options, "--", *positional]


def _run(words: list[str]) -> str:
    """The command's standard output. Its progress is passed on, and its error is raised."""
    with (
        TemporaryDirectory() as folder,
        TemporaryFile("w+", encoding="utf-8") as output,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "plycourt", *words],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=_plain_environment() | {ERROR_FILE_VARIABLE: str(error := Path(folder, "error"))},
        ) as process,
    ):
        relay = Thread(target=_relay, args=(process.stderr,), daemon=True)
        relay.start()
        try:
            process.wait()
        finally:
            _stop(process)
            relay.join(STOP_SECONDS)
        if process.returncode:
            raise _failure(process.returncode, error)
        output.seek(0)
        return output.read()


def _plain_environment() -> dict[str, str]:
    """A notebook asks its children for colours, which would make the command draw live tables."""
    forcing = ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE")
    return {name: value for name, value in os.environ.items() if name not in forcing}


def _relay(stream: IO[str]) -> None:
    """A notebook shows only what goes through its own `sys.stderr`."""
    for line in stream:
        sys.stderr.write(line)


def _stop(process: "subprocess.Popen[str]") -> None:
    """Interrupt it as Ctrl-C would, so that it saves its games and ends its agents."""
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(HEARD_SECONDS)
        process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(STOP_SECONDS)
    finally:
        process.kill()


def _failure(status: int, error: Path) -> BaseException:
    if status == 130:
        return KeyboardInterrupt()
    message = error.read_text("utf-8") if error.exists() else f"plycourt ended with status {status}"
    return InputError(message) if status == 2 else PlycourtError(message)
