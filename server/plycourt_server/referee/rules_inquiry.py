"""Whether a forfeit at a game file was really the fault of the rules.

An agent's search calls the rules in its own process, where an error looks like the agent's crash
and a hang like its time loss. Our client says in which position that happened. A user's code may
lie, or have made up a state, so then the referee must find the fault itself, by legal moves from
the start. Sound rules therefore never void a loss.
"""

from itertools import takewhile

import trio

from plycourt_protocol.common.errors import RulesError
from plycourt_protocol.common.text import printable
from plycourt_protocol.games.external.hangs import watched
from plycourt_protocol.games.external.trials import PASS, explore, require_same_position
from plycourt_server.model.entrant import Entrant
from plycourt_server.referee.account import Offence
from plycourt_server.referee.game import GameInPlay
from plycourt_server.referee.seat import Seat

REPORT_SECONDS = 1.0  # for an agent that is out of time to say that it is stuck in the rules
EXPLORING_SECONDS = 5.0  # around the position, at an entrant's first complaint
LATER_EXPLORING_SECONDS = 0.2
MAX_PLIES_AHEAD = 1000  # of the game; at the limit on a game's length, even sound rules would fail


class RulesInquiry:
    """Remembers whose complaints have come to nothing, so that those cost little time again."""

    def __init__(self) -> None:
        self._complained_in_vain: set[str] = set()

    async def wait_for_report(self, game: GameInPlay, entrant: Entrant, seat: Seat) -> None:
        """Before an offender's process is ended. A call may have hung just as its time ran out."""
        is_stuck = seat.is_thinking and seat.offence is None
        if game.rules.source is not None and entrant.is_ours and is_stuck:
            await trio.sleep(REPORT_SECONDS)

    async def clear_the_rules(
        self, game: GameInPlay, entrant: Entrant, seat: Seat, offence: Offence
    ) -> None:
        """Raises `RulesError` if they caused the entrant's offence."""
        rules = game.rules
        if rules.traits.is_built_in:
            return
        believe_built_in_agent(entrant, offence)
        if seat.troubled_moves is None and offence.rules_error is None:
            return
        moves = (seat.troubled_moves or game.moves)[: len(game.moves) + MAX_PLIES_AHEAD]
        if entrant.has_user_code:  # which could pass its way to a position that no game reaches
            moves = list(takewhile(lambda name: name != PASS, moves))
        seconds = EXPLORING_SECONDS
        if entrant.name in self._complained_in_vain:
            seconds = LATER_EXPLORING_SECONDS
        # In a thread, so that other games go on meanwhile.
        await trio.to_thread.run_sync(
            watched, explore, rules, moves, seconds, abandon_on_cancel=True
        )
        self._complained_in_vain.add(entrant.name)


def believe_built_in_agent(entrant: Entrant, offence: Offence) -> None:
    """Raises `RulesError` if a process that runs none of a user's code has met one."""
    if offence.rules_error is not None and entrant.is_ours and not entrant.has_user_code:
        raise RulesError(printable(offence.rules_error))


def require_no_chance(game: GameInPlay) -> None:
    """Raises `RulesError` if a game file's moves, played again, lead to another position.

    The trials before a run miss chance that comes from a library, and only in a rare position.
    """
    if game.rules.source is not None:
        watched(require_same_position, game.rules, game.moves, game.state)
