"""Trying a team's strategy file before it goes into a program.

Which functions a file defines is known only once it has run. A mistake in their names or their
parameters would otherwise show first when the program is started, perhaps by whoever marks it.
"""

from pathlib import Path

from plycourt.workflows.entrants.probe import probe
from plycourt.workflows.study.team import Evaluator
from plycourt_agents.evaluators.finding import find_functions
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_client.adapters.user_files import UserFile, import_file
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games.interface import Game
from plycourt_server.referee.background import BackgroundReferee


def require_usable_functions(evaluator: Evaluator, game: Game) -> None:
    """Run the file in a process of its own, and raise `InputError` if a search would refuse it.

    A file that does not load here passes, since the program may be for a Python with other
    libraries.
    """
    with BackgroundReferee(on_notice=lambda notice: None) as background:
        refusal = background.call(probe, background.referee, evaluator.entrant, game, find_refusal)
    if refusal:
        raise InputError(refusal)


def find_refusal(spec: AgentSpec, game: Game) -> str | None:
    """Why a search would refuse the file's functions, or None. `probe` calls this."""
    assert isinstance(spec.evaluator, Path)
    namespace = vars(import_file(UserFile(spec.evaluator)))
    try:
        find_functions(namespace, spec.evaluator.name)
    except InputError as error:
        return str(error)
    return None
