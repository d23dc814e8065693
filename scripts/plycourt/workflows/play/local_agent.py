"""An agent on this machine, playing for a referee elsewhere.

It is started by a pool like any other, and its messages are passed on. So every kind of agent, a
`cmd:` program too, gets the lobby, TLS and rejoining, and never sees the seat's token.
"""

from collections.abc import Sequence

from msgspec import structs

from plycourt.workflows.entrants import EntryOptions, enter_field_of_one
from plycourt.workflows.entrants.submissions.field import open_field
from plycourt.workflows.notes import notify
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_agents.remote.rejoining import ReconnectingClient
from plycourt_agents.specs import REMOTE
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import GAMES, find_game, parse_game
from plycourt_protocol.games.interface import Game
from plycourt_protocol.wire.codec import FromReferee
from plycourt_protocol.wire.limits import Limits, TurnLimits
from plycourt_protocol.wire.messages.playing import End, Move, Ready, Resign, Start, Turn
from plycourt_server.model.entrant import Entrant
from plycourt_server.referee.background import BackgroundReferee
from plycourt_server.referee.seat import Seat, SeatMessage


def check_agent(text: str, game: Game | None, entry: EntryOptions) -> str:
    """The agent's name. Where the game is not known yet, it must suit one at least."""
    errors = []
    for candidate in [game] if game else map(parse_game, GAMES):
        try:
            spec, _ = _enter(text, candidate, entry)
        except InputError as error:
            errors.append(error)
            continue
        if spec.kind == REMOTE:
            raise InputError(f"{text} is a seat of a tournament; name the agent that will play")
        if spec.limits.clock or spec.limits.cpu_time:
            raise InputError(f'"{text}": the referee keeps the clocks; give move-time instead')
        return spec.name
    raise errors[0]


def _enter(text: str, game: Game, entry: EntryOptions) -> tuple[AgentSpec, Entrant]:
    with open_field(text, game, entry.share) as field:
        return field.submissions[0].spec, enter_field_of_one(field, game, Limits(), entry)


def turn_limits(asked: TurnLimits, own: Limits, round_trip: float) -> TurnLimits:
    """The agent's own depth and nodes beat the referee's, and the network's delay is kept back."""
    times = [own.move_time] if own.move_time else []
    if asked.move_time is not None:
        times.append(max(asked.move_time - round_trip, asked.move_time / 2))
    return structs.replace(
        asked,
        depth=own.depth or asked.depth,
        nodes=own.nodes or asked.nodes,
        move_time=min(times, default=None),
        watchdog=asked.watchdog and max(asked.watchdog - round_trip, asked.watchdog / 2),
    )


class LocalAgent:
    """Plays through `line`. Call `attend` again and again."""

    def __init__(
        self,
        text: str,
        connection: ReconnectingClient,
        background: BackgroundReferee,
        entry: EntryOptions,
        games: Sequence[Game],
    ) -> None:
        """`games` are those that the user has opened here. No other game file can be played."""
        self._games = games
        self._text = text
        self._connection = connection
        self._background = background
        self._entry = entry
        self._referee = background.referee
        self._start: Start | None = None
        self._seat: Seat | None = None
        self._entered: dict[str, tuple[Entrant, Limits]] = {}
        self._own_limits = Limits()

    def warm_up(self, game: Game) -> None:
        self._background.call(self._referee.warm_up, self._enter(game)[0], game.spec)

    def attend(self) -> FromReferee | None:
        """Act on the referee's next message, and return it; None at its goodbye."""
        message = self._connection.receive()
        self._background.call(self._handle, message)
        return message

    def _enter(self, game: Game) -> tuple[Entrant, Limits]:
        """With its own limits. It enters once, so that an edit meanwhile changes no game."""
        if game.spec not in self._entered:
            spec, entrant = _enter(self._text, game, self._entry)
            self._entered[game.spec] = entrant, spec.limits
        return self._entered[game.spec]

    async def _handle(self, message: FromReferee | None) -> None:
        if isinstance(message, Start):
            if message != self._start:  # the same one comes again after a dropped connection
                await self._begin(message)
            self._connection.send(Ready())
        elif isinstance(message, Turn) and self._seat:
            self._ask(self._seat, message)
        elif isinstance(message, End):
            await self._finish(message)

    async def _begin(self, start: Start) -> None:
        await self._finish(None)
        game = find_game(start.game, self._games)
        entrant, self._own_limits = self._enter(game)
        # Whatever code another's referee has put there must not be run here.
        own = structs.replace(start, rules=game.source)
        seat = await self._referee.load(entrant, own)
        seat.on_news = lambda news: self._pass_on(seat, news)
        self._start, self._seat = start, seat

    def _ask(self, seat: Seat, turn: Turn) -> None:
        if seat.offence is not None:
            self._connection.send(Resign())
        elif not (seat.is_thinking or self._connection.has_answered(turn)):
            limits = turn_limits(turn.limits, self._own_limits, self._connection.round_trip)
            seat.ask(structs.replace(turn, limits=limits))

    def _pass_on(self, seat: Seat, news: SeatMessage) -> None:
        if isinstance(news, Move | Resign):
            self._connection.send(news)
        elif seat.offence is not None:
            self._connection.send(Resign())

    async def _finish(self, end: End | None) -> None:
        if self._seat is None:
            return
        seat, self._seat, self._start = self._seat, None, None
        seat.on_news = None
        if seat.offence is not None:
            offence = await self._referee.pool.diagnose_exit(seat, seat.offence)
            why = f"{offence.detail}\n{offence.output}".strip()
            notify(f"{seat.name} broke down, so it gave up this game: {why}")
        elif end is not None:
            seat.send(end)
        self._referee.pool.release(seat)
