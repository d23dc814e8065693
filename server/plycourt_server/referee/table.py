"""The trio shell of one game: it asks the seats, waits and measures; `Match` judges."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import trio

from plycourt_protocol.errors import InputError
from plycourt_protocol.messages.playing import Advice, Error, Hint, Move, Resign, Turn, Undo
from plycourt_protocol.records import MoveRecord, Side
from plycourt_server.events import Feed, PositionChanged
from plycourt_server.referee.account import Offence
from plycourt_server.referee.clock import FairClock
from plycourt_server.referee.match import Cost, Match
from plycourt_server.referee.seat import News, Seat

REJOIN_SECONDS = 120.0  # how long a dropped player is waited for when it has no time limit
CPU_POLL_SECONDS = 0.02
SHORTEST_WAIT = 0.001

Adviser = Callable[[list[str]], Awaitable[MoveRecord | None]]
"""Given the moves so far, the move to suggest."""


@dataclass(frozen=True)
class Aids:
    """What a casual game allows. In one, a person's illegal move is refused, and loses nothing."""

    undo_plies: int = 0
    adviser: Adviser | None = None

    @property
    def allows(self) -> list[Literal["hint", "undo"]]:
        offered: dict[Literal["hint", "undo"], object] = {
            "hint": self.adviser,
            "undo": self.undo_plies,
        }
        return [aid for aid, given in offered.items() if given]


class Table:
    def __init__(
        self, match: Match, seats: dict[Side, Seat], clock: FairClock, feed: Feed, aids: Aids | None
    ) -> None:
        self._match, self._seats, self._clock = match, seats, clock
        self._feed, self._aids = feed, aids
        self._meters = {side: seat.process.meter for side, seat in seats.items() if seat.process}
        self._cpu_seen: dict[Side, float] = {}
        self._began = clock.now()
        self._away_since = math.inf
        self._news, self._inbox = trio.open_memory_channel[tuple[Side, News, float]](math.inf)
        self._advising = False
        self._turn_tasks: trio.Nursery | None = None

    async def play(self, plies: float = math.inf) -> None:
        """Play until the game is over, or `plies` more moves are made."""
        match = self._match
        for side, seat in self._seats.items():
            seat.on_news = partial(self._hear, side)
            match.accounts[side].is_person = seat.person
        for side, meter in self._meters.items():
            meter.glance()
            match.accounts[side].baseline = meter.baseline
            self._cpu_seen[side] = meter.cpu
        self._rule_on_offences()
        self._show()
        take_turn = self._take_turn if self._aids is None else self._take_aided_turn
        while not match.is_over and len(match.log) < plies:
            await take_turn()
            self._show()
        for side, meter in self._meters.items():
            meter.read()
            match.accounts[side].charge_off_turn(self._take_cpu(side))
            match.accounts[side].saw_memory(meter.take_peak())

    def _hear(self, side: Side, news: News) -> None:
        self._news.send_nowait((side, news, self._clock.now()))
        if news is None and self._seats[side].person:
            self._seats[side].send(self._match.board(self._clock.now() - self._began))

    def _show(self) -> None:
        self._began = self._clock.now()
        if self._match.fixture.id is not None:
            self._feed.publish(PositionChanged(self._match))
        for seat in self._seats.values():
            if seat.person:
                seat.send(self._match.board())

    async def _take_aided_turn(self) -> None:
        """A turn during which a hint may be worked out. The hint ends with the turn."""
        self._advising = False
        async with trio.open_nursery() as self._turn_tasks:
            await self._take_turn()
            self._turn_tasks.cancel_scope.cancel()

    async def _take_turn(self) -> None:
        match, side = self._match, self._match.to_move
        seat = self._seats[side]
        turn = match.turn(seat.next_turn_id())
        if side in self._meters:
            self._meters[side].glance()
            match.accounts[side].charge_off_turn(self._take_cpu(side))
        self._began, self._away_since = self._clock.now(), math.inf
        seat.ask(turn)
        ply = len(match.moves)
        while not match.is_over and len(match.moves) == ply:
            with trio.move_on_after(self._time_to_wait(side)):
                self._judge(turn, *await self._inbox.receive())
                continue
            if not self._inbox.statistics().current_buffer_used:
                self._rule_on_silence(side)

    def _time_to_wait(self, side: Side) -> float:
        account, now = self._match.accounts[side], self._clock.now()
        deadline = self._began + account.patience()
        if self._seats[side].link is not None or account.limits.timed:
            self._away_since = math.inf
        else:
            self._away_since = min(self._away_since, now)
        wait = min(deadline, self._away_since + REJOIN_SECONDS) - now
        if account.limits.cpu_time is not None:
            wait = min(wait, CPU_POLL_SECONDS)
        return max(wait, SHORTEST_WAIT)

    def _judge(self, turn: Turn, side: Side, news: News, heard_at: float) -> None:
        if isinstance(news, Move):
            if not self._forgive(turn, news):
                self._match.play(news, self._cost(side, heard_at))
        elif isinstance(news, Resign):
            self._match.resign(side)
        elif isinstance(news, Undo | Hint):
            if side == turn.side and news.turn == turn.id:
                self._aid(turn, news)
        else:
            self._rule_on_offences()

    def _rule_on_offences(self) -> None:
        for side, seat in self._seats.items():
            if seat.offence is not None and not self._match.is_over:
                cost = self._cost(side, self._clock.now()) if side == self._match.to_move else None
                self._match.forfeit(side, seat.offence, cost)

    def _rule_on_silence(self, side: Side) -> None:
        now = self._clock.now()
        cpu = None
        if meter := self._meters.get(side):
            meter.read()
            cpu = meter.cpu - self._cpu_seen[side]
        offence = self._match.accounts[side].overrun(now - self._began, cpu)
        if self._seats[side].link is None and (offence or now - self._away_since >= REJOIN_SECONDS):
            offence = Offence("disconnect", "it lost its connection and did not return in time")
        if offence is not None:
            self._match.forfeit(side, offence, self._cost(side, now))

    def _cost(self, side: Side, until: float) -> Cost:
        seconds = max(0.0, until - self._began)
        if side not in self._meters:
            return Cost(seconds)
        self._meters[side].read()
        return Cost(seconds, self._take_cpu(side), self._meters[side].take_peak())

    def _take_cpu(self, side: Side) -> float:
        before, self._cpu_seen[side] = self._cpu_seen[side], self._meters[side].cpu
        return self._cpu_seen[side] - before

    def _forgive(self, turn: Turn, reply: Move) -> bool:
        """Refuse a person's illegal move in a casual game, and ask again on the same clock."""
        seat = self._seats[turn.side]
        if self._aids is None or not seat.person:
            return False
        try:
            self._match.read_move(reply)
        except InputError as error:
            seat.send(Error(message=str(error)))
            seat.ask(turn)
            return True
        return False

    def _aid(self, turn: Turn, request: Undo | Hint) -> None:
        seat, aids = self._seats[turn.side], self._aids or Aids()
        if request.type not in aids.allows:
            seat.send(Error(message=f"this game allows no {request.type}"))
        elif isinstance(request, Hint):
            if self._turn_tasks is not None and not self._advising:
                self._advising = True
                self._turn_tasks.start_soon(self._advise, seat, turn)
        elif seat.is_thinking and self._match.take_back(aids.undo_plies):
            seat.withdraw_turn()
        else:
            seat.send(Error(message="there is no move of yours to take back"))

    async def _advise(self, seat: Seat, turn: Turn) -> None:
        assert self._aids is not None
        assert self._aids.adviser is not None
        advice = await self._aids.adviser(turn.moves)
        self._advising = False
        if advice is None:
            seat.send(Error(message="the adviser found no hint"))
        else:
            seat.send(Advice(turn=turn.id, move=advice.move, search=advice.search))
