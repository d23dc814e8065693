"""Calling one of Plycourt's functions on a user's strategy file, in a separate process.

That process is set up as the agent's own would be. So it reads the file as it was when it entered,
it is in the sandbox if the agent is, and it does no harm if it hangs or crashes.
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
    """Return `function(spec, game, *arguments)`, or None if its process failed or took too long.

    `function` must be at the top level of a module. Its arguments and its result travel as JSON,
    and the result is read back as the type that its annotation gives.
    """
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
    """Call the function and print its result. This is the main function of the probe's process."""
    game = parse_game(rules, source, watched=False)  # the probe has its own limit on time
    spec = launched_spec(msgspec.json.decode(agent), Path.cwd())
    os.chdir(spec.working_folder)
    answer = getattr(import_module(module), function)(spec, game, *arguments)
    print(_ANSWER + msgspec.json.encode(answer).decode(), file=sys.__stdout__, flush=True)
    os._exit(0)  # the file may have left threads running, or print as it exits


if __name__ == "__main__":
    _answer(*msgspec.json.decode(sys.argv.pop()))
