"""One game as a pure state machine: replies and offences go in, a verdict comes out."""

import socket
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from msgspec import structs

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import printable, shorten
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.boards import read_board
from plycourt_protocol.games.external.hangs import watched
from plycourt_protocol.games.interface import NOBODY, Game, Square, State, X
from plycourt_protocol.games.notation import legal_move, named_moves
from plycourt_protocol.wire.codec import glimpse
from plycourt_protocol.wire.messages.playing import Board, Move, Turn
from plycourt_protocol.wire.positions import describe, frames, side_to_move, walk
from plycourt_protocol.wire.records import (
    SIDES,
    Fault,
    Frame,
    GameRecord,
    GameResult,
    MoveRecord,
    Reason,
    Side,
    Usage,
    moves_of,
    other,
)
from plycourt_protocol.wire.search_report import read_search
from plycourt_server.model.entrant import Entrant, Fixture
from plycourt_server.referee.account import Account, Offence, memory_offence

HOST = socket.gethostname()
IDLE_SHARE = 0.1  # of a turn, in CPU time


@lru_cache(maxsize=64)
def _move_names(game: Game) -> Callable[[int], str]:
    """A table is quicker, where names do not depend on the position."""
    if not game.traits.has_fixed_move_names:
        return game.move_name
    return {move: game.move_name(move) for move in game.all_moves}.__getitem__


class Cost(NamedTuple):
    """What a turn used. CPU and memory are None where they cannot be measured."""

    seconds: float
    cpu: float | None = None
    memory: int | None = None


class GameInPlay:
    """Owns the true position and both accounts. It does no I/O, so a verdict can be replayed."""

    def __init__(self, fixture: Fixture) -> None:
        self.fixture = fixture
        self.rules = parse_game(fixture.game, fixture.rules)
        self._name = _move_names(self.rules)
        self.moves = list(fixture.opening)
        self.log: list[MoveRecord] = []
        self.accounts = {side: Account(fixture.entrant(side).limits) for side in SIDES}
        self.faults: list[Fault] = []
        self._offered: dict[str, int] = {}  # the legal moves, if they were listed for a turn
        self.winner: Side | None = None
        self.reason: Reason | None = None
        """None while the game goes on."""
        self.state: State
        self.to_move: Side
        self.last: Square | None
        self._sides: str
        self._replay()
        self._see_if_finished()

    @property
    def is_over(self) -> bool:
        return self.reason is not None

    def turn(self, turn_id: int) -> Turn:
        rules, side = self.rules, self.to_move
        if rules.traits.has_fixed_move_names:
            self._offered = {self._name(move): move for move in rules.legal_moves(self.state)}
        else:
            self._offered = named_moves(rules, self.state)
        # Our own client follows the moves, and drawing a board is among the dearer parts of a turn.
        is_ours, state = self.fixture.entrant(side).is_ours, self.state
        return Turn(
            id=turn_id,
            side=side,
            moves=self.moves.copy(),
            board=[] if is_ours else rules.grid(state) or rules.text(state).split("\n"),
            legal_moves=list(self._offered),
            limits=self.accounts[side].turn_limits(),
            setup=self.fixture.setup,
            only=self.fixture.only,
        )

    def read_move(self, reply: Move) -> int:
        """The legal move in a reply. Raises `InputError`, with the reason, if it holds none."""
        if reply.move is None and isinstance(reply.problem, str):
            raise InputError(f"it gave no move: {reply.problem}")
        if not isinstance(reply.move, str):
            raise InputError(f"a move must be a string, not {glimpse(reply.move)}")
        if reply.move in self._offered:
            return self._offered[reply.move]
        return legal_move(self.rules, self.state, reply.move)

    def play(self, reply: Move, cost: Cost) -> None:
        """Judge the reply of the side to move."""
        side = self.to_move
        account = self.accounts[side]
        offence = account.overrun(cost.seconds, cost.cpu)
        if offence := offence or memory_offence(
            cost.memory, self.fixture.entrant(side).memory_limit
        ):
            return self.forfeit(side, offence, cost)
        try:
            move = self.read_move(reply)
        except InputError as error:
            return self.forfeit(
                side, Offence("illegal_move", str(error), glimpse(reply.move)), cost
            )
        account.charge_turn(*cost)
        name = self._name(move)
        cpu = None if cost.cpu is None else round(cost.cpu, 6)
        search = read_search(reply.search)
        self.log.append(MoveRecord(name, round(cost.seconds, 6), cpu, cost.memory, search))
        self.moves.append(name)
        self._sides += side
        self._offered = {}
        self.last = self.rules.unchecked_square(self.state, move)
        self.state = self.rules.unchecked_result(self.state, move)
        self.to_move = side_to_move(self.rules, self.state)
        return self._see_if_finished()

    def forfeit(self, side: Side, offence: Offence, cost: Cost | None = None) -> None:
        """`cost` is that of the turn which the offence cut short, if it was on turn."""
        if cost is not None:
            self.accounts[side].charge_turn(*cost)
            offence = _explain_silence(offence, cost, self.fixture.entrant(side))
        fault = Fault(
            side=side,
            reason=offence.reason,
            detail=shorten(printable(offence.detail), 500),
            seconds=None if cost is None else round(cost.seconds, 6),
            message=offence.message,
            output=offence.output or None,
            signal=offence.signal,
        )
        self.faults.append(fault)
        self.winner = other(side) if len(self.faults) == 1 else None
        self.reason = self.faults[0].reason

    def amend_faults(self, offences: dict[Side, Offence]) -> None:
        """Put in what the end of each offender's process has shown."""
        earlier, self.faults = self.faults, []
        for fault in earlier:
            self.forfeit(fault.side, offences[fault.side])
            self.faults[-1] = structs.replace(self.faults[-1], seconds=fault.seconds)

    def resign(self, side: Side) -> None:
        self.winner, self.reason = other(side), "resignation"

    def record_so_far(self) -> GameRecord:
        """For a server that is being stopped."""
        self.reason = self.reason or "unfinished"
        return GameRecord(self.result(), self.log, frames=self.frames())

    def take_back(self, side: Side | None) -> bool:
        """The last move of that side, or of either, and all since. Time once used stays used.

        False if that would reach into the opening.
        """
        kept = len(self._sides) - 1 if side is None else self._sides.rfind(side)
        if not 0 < (plies := len(self.moves) - kept) <= len(self.log):
            return False
        del self.log[-plies:], self.moves[-plies:]
        self._offered = {}
        self._replay()
        return True

    def board(self, thinking: float = 0.0) -> Board:
        return Board(
            game_id=self.fixture.id,
            game=self.fixture.game,
            first=self.fixture.first.name,
            second=self.fixture.second.name,
            position=describe(self.rules, self.state, self.moves, self.last),
            clocks=(self.accounts["X"].time_for_move(), self.accounts["O"].time_for_move()),
            thinking=thinking,
        )

    def result(self) -> GameResult:
        assert self.reason is not None
        fixture = self.fixture
        return GameResult(
            id=fixture.id or 0,
            pair=fixture.pair,
            round=fixture.round,
            game=fixture.game,
            first=fixture.first.name,
            second=fixture.second.name,
            opening=list(fixture.opening),
            moves=self.moves,
            sides=self._sides,
            winner=self.winner,
            reason=self.reason,
            faults=self.faults,
            usage=(self._usage("X"), self._usage("O")),
            host=HOST,
        )

    def frames(self) -> list[Frame] | None:
        """To be saved, for a game whose rules a reader must not need."""
        is_wanted = not self.rules.traits.is_built_in and self.fixture.id is not None
        return watched(frames, self.rules, self.moves) if is_wanted else None

    def _usage(self, side: Side) -> Usage:
        return self.accounts[side].usage(moves_of(side, self._sides, self.log))

    def _replay(self) -> None:
        setup = self.fixture.setup
        *earlier, (self.state, self.last) = walk(
            self.rules, self.moves, read_board(self.rules, setup) if setup else None
        )
        self.to_move = side_to_move(self.rules, self.state)
        self._sides = "".join(side_to_move(self.rules, state) for state, _ in earlier)

    def _see_if_finished(self) -> None:
        if self.rules.is_over(self.state):
            winner = self.rules.winner(self.state)
            self.winner = None if winner == NOBODY else "X" if winner == X else "O"
            self.reason = "normal"


def _explain_silence(offence: Offence, cost: Cost, entrant: Entrant) -> Offence:
    is_idle = cost.cpu is not None and cost.cpu < IDLE_SHARE * cost.seconds
    if not (entrant.is_bridged and offence.reason == "timeout" and is_idle):
        return offence
    why = (
        "it sat idle, so its move was probably never flushed: end the line, and then call "
        "fflush(stdout), std::flush or the like"
    )
    return offence._replace(detail=f"{offence.detail}; {why}")
