"""The `plycourt` command: which commands exist, and how each kind of failure ends."""

import io
import os
import sys
from typing import NoReturn

from cyclopts import App, Parameter

from plycourt_protocol import __version__
from plycourt_protocol.errors import InputError, PlycourtError
from plycourt_protocol.text import printable

# Each is the function `run` of the module with its name, imported only when it is called.
COMMANDS = {
    "analyze": "Search a position and show what the agent found.",
    "perft": "Count the move sequences of each length, to check the rules.",
    "list": "List the games, agents and evaluators, with their options.",
}


def build_app() -> App:
    app = App(
        name="plycourt",
        help="A tournament server for game-playing agents.",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for place, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"plycourt.commands.{name}:run", name=name, help=summary, sort_key=place)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = build_app()()
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python flushes again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (PlycourtError, OSError) as error:
        _fail(error)
    sys.exit(status)


def _fail(error: Exception) -> NoReturn:
    print("plycourt:", printable(str(error), keep="\n"), file=sys.stderr)
    sys.exit(2 if isinstance(error, InputError) else 1)
