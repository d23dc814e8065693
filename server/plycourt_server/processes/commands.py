"""The command line that starts each kind of entrant, and the modules of ours that it needs.

A sandbox shows somebody else's code those modules alone. Otherwise a six-line bot could hand every
move to our engine or our solver, and be given full marks for it.
"""

import json

from plycourt_server.model.entrant import PYTHON, BuiltIn, Entrant, Program, PythonBot
from plycourt_server.processes.sandbox.view import OUR_PACKAGES


def _agents(*names: str) -> tuple[str, ...]:
    return tuple(f"plycourt_agents.{name}" for name in names)


CLIENT = ("plycourt_protocol", "plycourt_client")
"""The rules, and the code that plays a bot or a program."""

STRATEGY_SUPPORT = (
    *_agents("__main__", "evaluators", "native", "kinds.kind"),
    *_agents("search.alternating", "search.bookkeeping", "search.deepening", "search.player"),
    *_agents("search.procedures", "search.scores", "search.strategy"),
)
"""What any search needs in order to use a strategy file. None of it is a search itself."""

SEARCHES = {
    "alpha-beta": _agents("kinds.textbook", "search.algorithms", "search.alpha_beta_search"),
    "minimax-ab": _agents("kinds.textbook", "search.algorithms", "search.minimax_a_b"),
    "minimax": _agents("kinds.textbook", "search.algorithms", "search.minimax"),
    "engine": _agents("kinds.engine", "engine"),
}
"""The modules of each kind of agent that can take a strategy file."""


def command_of(entrant: Entrant) -> tuple[str, ...]:
    """The command that starts an entrant, from within its folder or a copy of that."""
    if isinstance(entrant.agent, Program):
        return entrant.agent.command
    # Without -P, a user's random.py in the working folder would replace the standard one.
    package = "plycourt_agents" if isinstance(entrant.agent, BuiltIn) else "plycourt_client"
    return PYTHON, "-P", "-m", package, describe(entrant)


def bridge_of(entrant: Entrant) -> tuple[str, ...]:
    """The words that go before the command of a program that speaks no websocket.

    They start the bridge, whose own use is not metered. For any other entrant there are none.
    """
    if isinstance(entrant.agent, Program) and entrant.is_bridged:
        return PYTHON, "-P", "-m", "plycourt_client.bridge", entrant.agent.protocol
    return ()


def describe(entrant: Entrant) -> str:
    """Describe a built-in agent or a Python bot, in the JSON that its command takes."""
    agent = entrant.agent
    assert isinstance(agent, BuiltIn | PythonBot)
    description = {
        "kind": agent.kind if isinstance(agent, BuiltIn) else "bot",
        "evaluator": agent.evaluator if isinstance(agent, BuiltIn) else None,
        "file": entrant.files.names[0] if entrant.files.names else None,
        "options": dict(agent.options),
        "parameters": dict(entrant.parameters),
    }
    return json.dumps(description)


def modules_for(entrant: Entrant) -> tuple[str, ...]:
    """The dotted names of our packages and modules that an entrant's sandbox shows."""
    if entrant.trusted:
        return OUR_PACKAGES
    if isinstance(entrant.agent, BuiltIn):
        return (*CLIENT, *STRATEGY_SUPPORT, *SEARCHES.get(entrant.agent.kind, ()))
    return CLIENT
