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
    "tournament": "Play a tournament, and save it.",
    "study": "Run the algorithms x evaluators experiment, and write its report.",
    "play": "Play against an agent, or another person, in this terminal.",
    "compare": "Find out whether one agent is stronger than another.",
    "resume": "Play the games that an interrupted run has left.",
    "report": "Show a run's results, or export them.",
    "replay": "Step through a saved game.",
    "analyze": "Search a position and show what the agent found.",
    "serve": "Run a standing referee with a web page, or browse a finished run.",
    "connect": "Join a referee, in person or with a bot.",
    "watch": "Follow a referee's games as a spectator.",
    "new": "Write a bot or an evaluator to start from.",
    "check": "Test an agent before entering it.",
    "standalone": "Write an assignment as one file that needs only Python.",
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
