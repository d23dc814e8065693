"""Finding out whether a forfeit was really the fault of a game's rules, where these are a user's.

An agent's search calls the rules in its own process. An error in them looks like the agent's crash,
and a hang like its loss on time. Our client reports the position in which that happened. But a
user's code may lie, or may have made up a state, so the referee must then find the fault itself, by
legal moves from the start. Sound rules therefore never void a loss.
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
# How far beyond the game a reported position may lie. At the limit on a game's length, even sound
# rules would fail.
MAX_PLIES_AHEAD = 1000


class RulesInquiry:
    """Checks agents' complaints about the rules.

    It remembers whose complaints have come to nothing, and spends less time on their later ones.
    """

    def __init__(self) -> None:
        self._complained_in_vain: set[str] = set()

    async def wait_for_report(self, game: GameInPlay, entrant: Entrant, seat: Seat) -> None:
        """Give an agent that is out of time a moment to report that it is stuck in a game file.

        Call this before its process is ended: the rules may have hung just as its time ran out.
        """
        is_stuck = seat.is_thinking and seat.offence is None
        if game.rules.source is not None and entrant.is_ours and is_stuck:
            await trio.sleep(REPORT_SECONDS)

    async def clear_the_rules(
        self, game: GameInPlay, entrant: Entrant, seat: Seat, offence: Offence
    ) -> None:
        """If an offender has complained of the rules, try them around the position that it named.

        Raises `RulesError` if they fail there, and so caused the offence.
        """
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
    """Raise `RulesError` if the offender reported one, and runs no user's code that could lie."""
    if offence.rules_error is not None and entrant.is_ours and not entrant.has_user_code:
        raise RulesError(printable(offence.rules_error))


def require_no_chance(game: GameInPlay) -> None:
    """Raise `RulesError` if a game file's moves, played again, lead to another position.

    The trials before a run miss chance that comes from a library, and only in a rare position.
    """
    if game.rules.source is not None:
        watched(require_same_position, game.rules, game.moves, game.state)
