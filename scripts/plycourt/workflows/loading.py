"""Loading an agent for a person's game or another's referee, where a failure is an error."""

from plycourt_protocol.errors import InputError
from plycourt_protocol.games.interface import Game
from plycourt_protocol.messages.playing import Start
from plycourt_server.model.entrant import Entrant
from plycourt_server.referee.account import Offence
from plycourt_server.referee.referee import Referee
from plycourt_server.referee.seat import Seat


async def warm_up(referee: Referee, entrant: Entrant, game: Game) -> None:
    """Load an agent before anybody waits for it. Raises `InputError` if it cannot start."""
    start = Start(
        game_id=None,
        game=game.spec,
        cols=game.cols,
        rows=game.rows,
        side="X",
        opponent=None,
        seed=0,
        limits=entrant.limits,
        allows=[],
    )
    referee.seating.release(await load(referee, entrant, start), entrant)


async def load(referee: Referee, entrant: Entrant, start: Start) -> Seat:
    seat = await referee.seating.seat(entrant, start)
    if seat.offence is not None:
        why = await inquest(referee, seat, seat.offence)
        raise InputError(f"{entrant.name} failed to start: {why}")
    return seat


async def inquest(referee: Referee, seat: Seat, offence: Offence) -> str:
    """End a broken agent's process. Returns what went wrong, and the last that it printed."""
    offence, output = await referee.seating.inquest(seat, offence)
    return f"{offence.detail}\n{output}".strip()
