"""Two ways to put questions to an agent: through the real referee, or in this process."""

from collections.abc import Callable, Sequence
from random import Random
from time import perf_counter
from typing import NamedTuple, Protocol

import trio
from msgspec import structs

from plycourt.workflows.entrants import enter
from plycourt_agents.player import Budget, NotAMove, Player
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.games.notation import play_moves
from plycourt_protocol.limits import Limits
from plycourt_protocol.positions import side_to_move
from plycourt_protocol.records import SIDES, Fault, MoveRecord, Side
from plycourt_server.loop import run_loop
from plycourt_server.model.entrant import Entrant, Fixture
from plycourt_server.model.events import Event, Feed, Notice
from plycourt_server.referee.referee import Referee, open_referee


class Outing(NamedTuple):
    """A game against random moves."""

    moves: list[str]
    own: list[MoveRecord]
    fault: Fault | None


class Examiner(Protocol):
    @property
    def notes(self) -> Sequence[str]:
        """What the agent has said on loading."""

    def ask(self, moves: Sequence[str], limits: Limits) -> MoveRecord | Fault: ...

    def play(self, side: Side, limits: Limits) -> Outing: ...


class ThroughReferee:
    """For use in a thread beside the referee's loop, as `with_referee` arranges."""

    def __init__(self, referee: Referee, entrant: Entrant, game: Game) -> None:
        self._referee, self._entrant, self._game = referee, entrant, game
        self.notes: list[str] = []
        referee.feed.subscribe(self._keep_note)

    def ask(self, moves: Sequence[str], limits: Limits) -> MoveRecord | Fault:
        entrant = structs.replace(self._entrant, limits=limits)
        return trio.from_thread.run(self._referee.ask, entrant, self._game.spec, list(moves))

    def play(self, side: Side, limits: Limits) -> Outing:
        entrant = structs.replace(self._entrant, limits=limits)
        rival = structs.replace(enter("random", self._game, Limits()), name=f"not {entrant.name}")
        first, second = (entrant, rival) if side == "X" else (rival, entrant)
        place = SIDES.index(side)
        fixture = Fixture(id=1 + place, game=self._game.spec, first=first, second=second)
        record = trio.from_thread.run(self._referee.play, fixture)
        fault = next((fault for fault in record.result.faults if fault.side == side), None)
        return Outing(record.result.moves, record.log[place::2], fault)

    def _keep_note(self, event: Event) -> None:
        if isinstance(event, Notice):
            self.notes.append(event.text.removeprefix(f"{self._entrant.name}: "))


def with_referee(
    entrant: Entrant, game: Game, start_seconds: float, exam: Callable[[Examiner], None]
) -> None:
    async def main() -> SystemExit | None:
        async with open_referee(Feed(), start_seconds) as referee:
            try:
                await trio.to_thread.run_sync(exam, ThroughReferee(referee, entrant, game))
            except SystemExit as leaving:  # rich's answer to a closed pipe; trio would wrap it
                return leaving
        return None

    if leaving := run_loop(main):
        raise leaving


class InProcess:
    """No limit is enforced and no error is caught, so that a debugger can have its way."""

    def __init__(self, player: Player, game: Game) -> None:
        self._player, self._game = player, game
        self.notes = player.notes

    def ask(self, moves: Sequence[str], limits: Limits) -> MoveRecord | Fault:
        self._player.new_game(0)
        return self._turn(play_moves(self._game, map(self._game.parse_move, moves)), limits)

    def play(self, side: Side, limits: Limits) -> Outing:
        game, state, chance = self._game, self._game.initial(), Random(0)
        outing = Outing([], [], None)
        self._player.new_game(0)
        while not game.is_over(state):
            if side_to_move(game, state) != side:
                move = chance.choice(game.legal_moves(state))
            elif isinstance(answer := self._turn(state, limits), Fault):
                return outing._replace(fault=answer)
            else:
                outing.own.append(answer)
                move = game.parse_move(answer.move)
            outing.moves.append(game.move_name(move))
            state = game.result(state, move)
        return outing

    def _turn(self, state: State, limits: Limits) -> MoveRecord | Fault:
        game, started = self._game, perf_counter()
        try:
            move, search = self._player.choose(state, Budget.for_turn(limits))
        except NotAMove as error:
            detail = str(error)
        else:
            if move in game.legal_moves(state):
                return MoveRecord(game.move_name(move), perf_counter() - started, search=search)
            detail = game.why_illegal(state, move)
        return Fault(side=side_to_move(game, state), reason="illegal_move", detail=detail)
