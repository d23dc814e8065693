"""Two ways to put questions to an agent: through the real referee, or in this process."""

from collections.abc import Sequence
from random import Random
from time import perf_counter
from typing import NamedTuple, Protocol

from msgspec import structs

from plycourt.workflows.check.evaluators import NUMBERS, check_values
from plycourt.workflows.check.findings import Finding
from plycourt.workflows.entrants import enter
from plycourt.workflows.entrants.probe import PATIENCE_SECONDS, probe
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_client.player import Budget, NotAMove, Player
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import move_named, names_along
from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.positions import side_to_move
from plycourt_protocol.wire.records import SIDES, Fault, MoveRecord, Side
from plycourt_protocol.wire.search_report import read_search
from plycourt_server.model.entrant import Entrant, Fixture, seeds_for
from plycourt_server.model.events import Notice
from plycourt_server.referee.background import BackgroundReferee


class TrialGame(NamedTuple):
    """A game that the agent has played against random moves."""

    moves: list[str]
    own: list[MoveRecord]
    """The records of the agent's own moves."""
    fault: Fault | None
    """What the agent did wrong, if it forfeited."""


class Examiner(Protocol):
    """What the checks use to put questions to an agent, wherever that agent runs."""

    @property
    def notes(self) -> Sequence[str]:
        """What the agent said as it loaded, such as why it could not be compiled."""

    def ask(self, moves: Sequence[str], limits: Limits) -> MoveRecord | Fault:
        """Return the agent's move in the position after `moves`, or its fault."""

    def play(self, side: Side, limits: Limits) -> TrialGame:
        """Have the agent play a whole game as `side`, against random moves."""

    def check_values(self, spec: AgentSpec) -> list[Finding]:
        """Check the functions of the agent's strategy file, by calling them directly."""


class ThroughReferee:
    """An examiner that runs the agent in its own process, exactly as a tournament would."""

    def __init__(
        self, background: BackgroundReferee, entrant: Entrant, game: Game, notices: list[Notice]
    ) -> None:
        self._call, self._referee = background.call, background.referee
        self._entrant = entrant
        self._game = game
        self._notices = notices

    @property
    def notes(self) -> list[str]:
        """The text of each notice that the referee has given so far."""
        return [notice.text for notice in self._notices]

    def ask(self, moves: Sequence[str], limits: Limits) -> MoveRecord | Fault:
        """Have the referee ask the agent for one move."""
        entrant = structs.replace(self._entrant, limits=limits)
        return self._call(self._referee.ask, entrant, self._game, moves)

    def play(self, side: Side, limits: Limits) -> TrialGame:
        """Have the referee hold a game between the agent and the built-in `random`."""
        entrant = structs.replace(self._entrant, limits=limits)
        rival = structs.replace(enter("random", self._game, Limits()), name=f"not {entrant.name}")
        first, second = (entrant, rival) if side == "X" else (rival, entrant)
        number = 1 + SIDES.index(side)
        fixture = Fixture(
            id=number,
            game=self._game.spec,
            rules=self._game.source,
            first=first,
            second=second,
            seeds=seeds_for(0, number),
        )
        record = self._call(self._referee.play, fixture)
        fault = next((fault for fault in record.result.faults if fault.side == side), None)
        return TrialGame(record.result.moves, record.moves_of(side), fault)

    def check_values(self, spec: AgentSpec) -> list[Finding]:
        """Check the strategy file in a separate process, where it may hang or crash."""
        found = self._call(probe, self._referee, self._entrant, self._game, check_values)
        why = f"not tested, as it exited or took over {PATIENCE_SECONDS}s on the sample positions"
        return [Finding("warn", NUMBERS, why)] if found is None else list(found)


class InProcess:
    """An examiner that calls the agent in this process, so that a debugger can step into it.

    No limit is enforced, and the agent's exceptions are not caught.
    """

    def __init__(self, player: Player, game: Game) -> None:
        self._player, self._game = player, game
        self.notes = player.notes

    def ask(self, moves: Sequence[str], limits: Limits) -> MoveRecord | Fault:
        """Begin a new game for the agent, and call it for one move."""
        self._player.new_game(0)
        return self._turn(moves, limits)

    def play(self, side: Side, limits: Limits) -> TrialGame:
        """Play a game between the agent and seeded random moves, with no referee."""
        game = self._game
        state = game.initial()
        chance = Random(0)
        trial = TrialGame([], [], None)
        self._player.new_game(0)
        while not game.is_over(state):
            if side_to_move(game, state) != side:
                move = chance.choice(game.legal_moves(state))
            elif isinstance(answer := self._turn(trial.moves, limits), Fault):
                return trial._replace(fault=answer)
            else:
                trial.own.append(answer)
                move = move_named(game, state, answer.move)
            trial.moves.append(game.move_name(move))
            state = game.result(state, move)
        return trial

    def check_values(self, spec: AgentSpec) -> list[Finding]:
        """Check the strategy file's functions in this process."""
        return check_values(spec, self._game)

    def _turn(self, names: Sequence[str], limits: Limits) -> MoveRecord | Fault:
        game = self._game
        state = game.initial()
        played = []
        for name in names:
            played.append(move_named(game, state, name))
            state = game.result(state, played[-1])
        started = perf_counter()
        try:
            move, search = self._player.choose(state, Budget.for_turn(limits, played))
        except NotAMove as error:
            detail = str(error)
        else:
            if move in game.legal_moves(state):
                return MoveRecord(
                    names_along(game, state, [move])[0],
                    perf_counter() - started,
                    search=read_search(search),
                )
            detail = game.why_illegal(state, move)
        return Fault(side=side_to_move(game, state), reason="illegal_move", detail=detail)
