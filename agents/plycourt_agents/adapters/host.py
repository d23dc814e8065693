"""The script that a bot's own interpreter runs: a line of JSON in, and a line of JSON out.

Its arguments are the `__init__.py` files of the two packages that it borrows. They are imported by
path, since putting their folder on `sys.path` would bring in every library installed beside them.
"""

from __future__ import annotations

import json
import os
import sys
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any, TextIO


def borrow(package_file: str) -> None:
    name = os.path.basename(os.path.dirname(package_file))  # noqa: PTH119, PTH120
    spec = spec_from_file_location(name, package_file)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def take_over_pipes() -> tuple[TextIO, TextIO]:
    """Keep the pipes for ourselves: what the bot prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def serve(requests: TextIO, replies: TextIO) -> None:
    from pathlib import Path

    from plycourt_agents.adapters.loaded_bot import LoadedBot
    from plycourt_agents.adapters.user_files import report_failure
    from plycourt_agents.player import Budget
    from plycourt_protocol.games import parse_game

    for request in map(json.loads, requests):
        reply: dict[str, Any] = {"result": None, "failure": None}
        try:
            if "settings" in request:
                game, path = parse_game(request["game"]), Path(request["settings"]["path"])
                bot = LoadedBot(game, **request["settings"])
            elif "seed" in request:
                bot.new_game(request["seed"])
            else:
                state = type(game.initial())(*request["state"])
                reply["result"] = bot.answer(state, Budget(**request["budget"]))
        except (Exception, SystemExit) as error:
            reply["failure"] = report_failure(error, path)
        sys.stdout.flush()
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036 - this is not the interpreter that runs Plycourt
        sys.exit(f"this is Python {sys.version.split()[0]}")
    here = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120
    sys.path[:] = [place for place in sys.path if os.path.realpath(place) != here]
    for argument in sys.argv[1:]:
        borrow(argument)
    del sys.argv[1:]
    serve(*take_over_pipes())
