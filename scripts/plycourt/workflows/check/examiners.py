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
    """A game against random moves."""

    moves: list[str]
    own: list[MoveRecord]
    fault: Fault | None


class Examiner(Protocol):
    @property
    def notes(self) -> Sequence[str]:
        """What the agent has said on loading."""

    def ask(self, moves: Sequence[str], limits: Limits) -> MoveRecord | Fault: ...

    def play(self, side: Side, limits: Limits) -> TrialGame: ...

    def check_values(self, spec: AgentSpec) -> list[Finding]:
        """Of a strategy file's own functions."""


class ThroughReferee:
    def __init__(
        self, background: BackgroundReferee, entrant: Entrant, game: Game, notices: list[Notice]
    ) -> None:
        self._call, self._referee = background.call, background.referee
        self._entrant, self._game, self._notices = entrant, game, notices

    @property
    def notes(self) -> list[str]:
        return [notice.text for notice in self._notices]

    def ask(self, moves: Sequence[str], limits: Limits) -> MoveRecord | Fault:
        entrant = structs.replace(self._entrant, limits=limits)
        return self._call(self._referee.ask, entrant, self._game.spec, moves)

    def play(self, side: Side, limits: Limits) -> TrialGame:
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
        found = self._call(probe, self._referee, self._entrant, self._game, check_values)
        why = f"not tested, as it exited or took over {PATIENCE_SECONDS}s on the sample positions"
        return [Finding("warn", NUMBERS, why)] if found is None else list(found)


class InProcess:
    """No limit is enforced and no error is caught, so that a debugger can have its way."""

    def __init__(self, player: Player, game: Game) -> None:
        self._player, self._game = player, game
        self.notes = player.notes

    def ask(self, moves: Sequence[str], limits: Limits) -> MoveRecord | Fault:
        self._player.new_game(0)
        return self._turn(moves, limits)

    def play(self, side: Side, limits: Limits) -> TrialGame:
        game, state, chance = self._game, self._game.initial(), Random(0)
        outing = TrialGame([], [], None)
        self._player.new_game(0)
        while not game.is_over(state):
            if side_to_move(game, state) != side:
                move = chance.choice(game.legal_moves(state))
            elif isinstance(answer := self._turn(outing.moves, limits), Fault):
                return outing._replace(fault=answer)
            else:
                outing.own.append(answer)
                move = move_named(game, state, answer.move)
            outing.moves.append(game.move_name(move))
            state = game.result(state, move)
        return outing

    def check_values(self, spec: AgentSpec) -> list[Finding]:
        return check_values(spec, self._game)

    def _turn(self, names: Sequence[str], limits: Limits) -> MoveRecord | Fault:
        game, state, played = self._game, self._game.initial(), []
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
