"""The referee: it admits clients, plays a fixture and returns the record. It touches no store."""

import gc
import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import trio
from msgspec import structs

from plycourt_protocol.messages.playing import End, Hello, Start
from plycourt_protocol.records import SIDES, Fault, GameRecord, MoveRecord, Side, other
from plycourt_server.model.entrant import Entrant, Fixture
from plycourt_server.model.events import Feed
from plycourt_server.network.link import Link, Peer, Refusal
from plycourt_server.network.listener import Address, Listener
from plycourt_server.processes.launcher import open_launcher
from plycourt_server.referee.account import Offence
from plycourt_server.referee.clock import FairClock
from plycourt_server.referee.game import GameInPlay
from plycourt_server.referee.runner import Adviser, Aids, GameRunner
from plycourt_server.referee.seat import Seat
from plycourt_server.referee.seating import START_SECONDS, Seating, take_output
from plycourt_server.referee.stable import Stable


class Referee:
    def __init__(self, url: str, stable: Stable, feed: Feed, start_seconds: float) -> None:
        self.url = url
        """On loopback; launched agents connect here."""
        self.feed = feed
        self.clock = FairClock()
        self.stable = stable
        self.seating = Seating(stable, feed, start_seconds)

    def invite(self, name: str) -> Seat:
        """Make the seat of a remote entrant. Whoever has its token may take it."""
        return self.seating.invite(name)

    def admit(self, link: Link, hello: Hello) -> Peer:
        seat = self.stable.seats.get(hello.token or "") or self.seating.invited_by(hello.token)
        if hello.role != "player" or seat is None:
            raise Refusal("no seat has this token")
        seat.join(link, hello)
        return seat

    async def play(self, fixture: Fixture, aids: Aids | None = None) -> GameRecord:
        """Play one game. Whatever the players do, it ends in bounded time with a record."""
        return await self._hold(GameInPlay(fixture), SIDES, aids, math.inf)

    async def ask(
        self, entrant: Entrant, game: str, moves: Sequence[str], seed: int = 0
    ) -> MoveRecord | Fault:
        """One turn outside any game, in an unfinished position, under the entrant's limits."""
        match = GameInPlay(
            Fixture(
                id=None, game=game, first=entrant, second=entrant, opening=(*moves,), run_seed=seed
            )
        )
        side = match.to_move
        record = await self._hold(match, [side], None, 1)
        if record.log:
            return record.log[0]
        resigned = Fault(side=side, reason="resignation", detail="it resigned")
        return record.result.faults[0] if record.result.faults else resigned

    def adviser(self, entrant: Entrant, game: str) -> Adviser:
        """Hints for a casual game: each is a question to `entrant`."""

        async def advise(moves: list[str]) -> MoveRecord | None:
            answer = await self.ask(entrant, game, moves)
            return answer if isinstance(answer, MoveRecord) else None

        return advise

    async def _hold(
        self, match: GameInPlay, sides: Sequence[Side], aids: Aids | None, plies: float
    ) -> GameRecord:
        entrants = {side: match.fixture.entrant(side) for side in sides}
        seats: dict[Side, Seat] = {}
        output: dict[Side, str] = {}
        async with self.seating.reserve(entrants.values()):
            try:
                await self._gather(match, entrants, aids, seats, output)
                if not match.is_over:
                    await GameRunner(match, seats, self.clock, self.feed, aids).play(plies)
                    await self._look_into_faults(match, seats, output)
                return self._conclude(match, seats, output)
            finally:
                for side, seat in seats.items():
                    self.seating.release(seat, entrants[side])

    async def _gather(
        self,
        match: GameInPlay,
        entrants: dict[Side, Entrant],
        aids: Aids | None,
        seats: dict[Side, Seat],
        output: dict[Side, str],
    ) -> None:
        """Fill `seats` with the players, both loading at once. One that cannot start forfeits."""
        failures: dict[Side, tuple[Offence, str]] = {}

        async def fetch(side: Side, entrant: Entrant) -> None:
            if verdict := self.seating.verdict_on(entrant):
                failures[side] = verdict
                return
            seats[side] = await self.seating.seat(entrant, _start(match, side, aids))
            if seats[side].offence is not None:
                failures[side] = await self.seating.rule_on_start(seats[side], entrant)

        async with trio.open_nursery() as nursery:
            for side, entrant in entrants.items():
                nursery.start_soon(fetch, side, entrant)
        for side in SIDES:
            if side in failures:
                offence, output[side] = failures[side]
                match.forfeit(side, offence)

    async def _look_into_faults(
        self, match: GameInPlay, seats: dict[Side, Seat], output: dict[Side, str]
    ) -> None:
        for place, fault in enumerate(match.faults):
            offence = Offence(fault.reason, fault.detail)
            offence, output[fault.side] = await self.seating.inquest(seats[fault.side], offence)
            match.faults[place] = structs.replace(
                fault, reason=offence.reason, detail=offence.detail
            )
            match.reason = offence.reason

    def _conclude(
        self, match: GameInPlay, seats: dict[Side, Seat], output: dict[Side, str]
    ) -> GameRecord:
        match.faults = [structs.replace(f, output=output[f.side] or None) for f in match.faults]
        match.reason = match.reason or "normal"  # a question outside a game ends with its answer
        result = match.result()
        end = End(
            game_id=match.fixture.id,
            winner=result.winner,
            reason=result.reason,
            verdict=result.verdict(),
            moves=result.moves,
        )
        for side, seat in seats.items():
            output.setdefault(side, take_output(seat))
            if match.fixture.id is not None:
                seat.send(end)
        return GameRecord(result, match.log, (output.get("X", ""), output.get("O", "")))


def _start(match: GameInPlay, side: Side, aids: Aids | None) -> Start:
    fixture = match.fixture
    return Start(
        game_id=fixture.id,
        game=fixture.game,
        cols=match.game.cols,
        rows=match.game.rows,
        side=side,
        opponent=None if fixture.id is None else fixture.entrant(other(side)).name,
        seed=fixture.seed(side),
        limits=fixture.entrant(side).limits,
        allows=aids.allows if aids else [],
    )


@asynccontextmanager
async def open_referee(
    feed: Feed | None = None, start_seconds: float = START_SECONDS
) -> AsyncIterator[Referee]:
    """A running referee. When the block ends, however it ends, no agent's process is left."""
    listener = Listener(Address())
    gc.freeze()  # a full collection of all that is loaded would stall the loop for 100 ms
    with open_launcher() as launcher:
        async with trio.open_nursery() as nursery:
            stable = Stable(nursery, launcher, listener.url)
            referee = Referee(listener.url, stable, feed or Feed(), start_seconds)
            nursery.start_soon(listener.serve, referee.admit)
            nursery.start_soon(referee.clock.beat)
            nursery.start_soon(stable.patrol)
            try:
                yield referee
            finally:
                referee.seating.say_goodbye()
                gc.unfreeze()
                nursery.cancel_scope.cancel()
