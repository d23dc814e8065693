"""Calling one of our functions on a user's strategy file, in a process of that agent's own.

So the file is read as it entered, within its sandbox if it has one, and can hang or crash freely.
"""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints

import msgspec

from plycourt_agents.kinds import launched_spec
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import Game
from plycourt_server.model.entrant import PYTHON, Entrant
from plycourt_server.processes.commands import describe

if TYPE_CHECKING:
    from plycourt_server.referee.referee import Referee

PATIENCE_SECONDS = 120

_ANSWER = "The answer is "


async def probe(
    referee: "Referee", agent: Entrant, game: Game, function: Callable[..., Any], *arguments: object
) -> Any:
    """What `function(spec, game, *arguments)` returns; None if it failed or took too long."""
    place = (function.__module__, function.__name__)
    asked = [game.spec, game.source, describe(agent), *place, *arguments]
    command = (PYTHON, "-P", "-m", __name__, msgspec.json.encode(asked).decode())
    output = await referee.pool.run_aside(agent, command, PATIENCE_SECONDS)
    answer = output.rpartition(_ANSWER)[2].partition("\n")[0]
    try:
        return msgspec.json.decode(answer, type=get_type_hints(function)["return"])
    except msgspec.MsgspecError:
        return None


def _answer(
    rules: str, source: str | None, agent: str, module: str, function: str, *arguments: Any
) -> None:
    game = parse_game(rules, source, watched=False)  # the probe has its own limit on time
    spec = launched_spec(msgspec.json.decode(agent), Path.cwd())
    os.chdir(spec.working_folder)
    answer = getattr(import_module(module), function)(spec, game, *arguments)
    print(_ANSWER + msgspec.json.encode(answer).decode(), file=sys.__stdout__, flush=True)
    os._exit(0)  # the file may have left threads running, or print as it exits


if __name__ == "__main__":
    _answer(*msgspec.json.decode(sys.argv.pop()))
