"""Clocks, rejoining and a casual game's hints and undoing, on a virtual clock."""

import math
from unittest.mock import Mock

import pytest
import trio
import trio.testing
from refereeing import fixture, rogue

from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.messages.playing import Hello, Hint, Move, Ready, Resign, Start, Undo
from plycourt_protocol.wire.records import MoveRecord
from plycourt_server import system
from plycourt_server.model.entrant import Entrant
from plycourt_server.model.events import Feed
from plycourt_server.referee.clock import FairClock
from plycourt_server.referee.game import GameInPlay
from plycourt_server.referee.runner import HELD_UP, REJOIN_SECONDS, CasualRules, GameRunner
from plycourt_server.referee.seat import Seat


class Player:
    """Stands where a link would, and keeps what the referee says."""

    said_goodbye = False

    def __init__(self, seat, person=False):
        self.seat, self.heard = seat, []
        seat.join(self, Hello(person=person))

    def send(self, message):
        self.heard.append(message)

    ask = send
    unread = math.inf

    def unread_seconds(self):
        return self.unread

    def close(self, why):
        self.heard.append(why)

    def last(self, kind):
        return [message for message in self.heard if message.type == kind][-1]

    async def says(self, message):
        self.seat.receive(message)
        await trio.testing.wait_all_tasks_blocked()

    async def moves(self, move, after=0.0):
        await trio.sleep(after)
        await self.says(Move(turn=self.last("turn").id, move=move))


@pytest.fixture
def sit_down(nursery):
    async def sit(casual=None, person=False, clock=None, **limits):
        x = Entrant(name="x", limits=Limits(**limits, clock=clock))
        match = GameInPlay(fixture(x, Entrant(name="o", limits=Limits(watchdog=10**6))))
        players = [Player(Seat(name, remote=True), person and name == "x") for name in "xo"]
        for player in players:
            player.seat.start(Start(**dict.fromkeys(Start.__struct_fields__)))
            player.seat.receive(Ready())
        seats = {"X": players[0].seat, "O": players[1].seat}
        nursery.start_soon(GameRunner(match, seats, sit.clock, sit.feed, casual).play)
        await trio.testing.wait_all_tasks_blocked()
        return match, *players

    sit.clock, sit.feed, sit.notices = FairClock(), Feed(), []
    sit.feed.on_notice(sit.notices.append)
    return sit


@pytest.mark.parametrize(
    ("limits", "allowed"),
    [
        ({"move_time": 1}, 1.05),
        ({"move_time": 1, "grace": 0}, 1),
        ({"move_time": 1, "grace": 0.5}, 1.5),
        ({"clock": 2, "increment": 5}, 2.05),
        ({"clock": 2, "move_time": 1}, 1.05),
        ({"cpu_time": 3}, 3.05),  # a remote player's CPU time is taken to be its wall time
        ({"depth": 3}, 60),
        ({"nodes": 3, "watchdog": 5}, 5),
    ],
)
@pytest.mark.parametrize("late", [False, True])
async def test_the_deadline_is_where_it_is_said_to_be(
    sit_down, autojump_clock, limits, allowed, late
):
    match, x, _ = await sit_down(**limits)
    await x.moves("4", after=allowed + (0.001 if late else -0.001))
    assert (match.reason, match.moves) == (("timeout", []) if late else (None, ["4"]))


async def test_a_person_with_no_time_limit_gets_half_an_hour(sit_down, autojump_clock):
    match, x, o = await sit_down(person=True, depth=7)
    await x.moves("4", after=1799)
    await o.moves("4")
    await x.moves("4", after=1801)
    assert (match.moves, match.reason) == (["4", "4"], "timeout")


async def test_a_clock_gains_its_increment_and_ignores_the_opponents_time(sit_down, autojump_clock):
    _, x, o = await sit_down(clock=10, increment=1)
    await x.moves("4", after=3)
    await o.moves("4", after=100)
    assert x.last("turn").limits.clock == pytest.approx(8)


async def test_the_grace_is_lent_once_on_a_clock(sit_down, autojump_clock):
    match, x, o = await sit_down(clock=1)
    await x.moves("4", after=1.03)
    await o.moves("4")
    assert (match.reason, x.last("turn").limits.clock) == (None, 0)
    await x.moves("4", after=0.03)
    assert match.reason == "timeout"


def start_beating(clock, nursery):
    clock.hold("an agent")
    nursery.start_soon(clock.beat, Feed())


async def test_a_clock_at_rest_does_not_take_that_for_a_suspend(nursery, autojump_clock):
    start_beating(clock := FairClock(), nursery)
    clock.let_go("an agent")
    await trio.sleep(2)
    assert trio.lowlevel.current_statistics().seconds_to_next_deadline == math.inf
    autojump_clock.jump(3600)
    clock.hold("an agent")
    await trio.sleep(1)
    assert clock.suspended() == 0
    autojump_clock.jump(60)
    assert clock.suspended() == pytest.approx(60, abs=0.02)


@pytest.mark.parametrize(
    ("gap", "later", "unread", "charged"),
    [
        (5, 0.001, math.inf, 0.09),  # a suspend, whenever the reply comes
        (5, 0.3, 0, 0.39),
        (0.6, 0.001, math.inf, 0.09),  # a stall, where the system cannot tell when the reply came
        (0.6, 0.001, 0.4, 0.28),  # and where it can
        (0.1, 0.001, 0, 0.18),
        (0.2, 0.1, math.inf, 0.38),  # a stall that was over before the reply came
    ],
)
async def test_the_referees_own_delay_is_not_charged(
    sit_down, nursery, autojump_clock, gap, later, unread, charged
):
    start_beating(sit_down.clock, nursery)
    match, x, _ = await sit_down(move_time=0.4)
    x.unread = unread
    await trio.sleep(0.08)
    autojump_clock.jump(gap)
    await x.moves("4", after=later)
    assert match.reason is None
    assert match.log[0].seconds == pytest.approx(charged, abs=0.01)
    assert sit_down.notices == [HELD_UP] * (gap > 0.5)


async def test_windows_coarse_timer_is_no_stall(sit_down, nursery, autojump_clock, monkeypatch):
    tick, sleep_until = 1 / 64, trio.sleep_until
    monkeypatch.setattr(system, "TIMER_TICK", tick)
    monkeypatch.setattr(trio, "sleep_until", lambda due: sleep_until(math.ceil(due / tick) * tick))
    sit_down.clock = FairClock()
    start_beating(sit_down.clock, nursery)
    match, x, _ = await sit_down(move_time=0.4)
    await x.moves("4", after=0.09)
    assert match.log[0].seconds == pytest.approx(0.09)


async def test_stalls_do_not_add_up_to_pass_a_late_move(sit_down, nursery, autojump_clock):
    start_beating(sit_down.clock, nursery)
    match, _, _ = await sit_down(move_time=0.5)
    for _ in range(14):
        autojump_clock.jump(0.04)
        await trio.sleep(0.01)
    assert match.reason == "timeout"


async def test_a_dropped_player_may_rejoin_while_its_clock_runs(sit_down, autojump_clock):
    match, x, _ = await sit_down(clock=1000)
    x.seat.lost(x, None)
    await trio.sleep(REJOIN_SECONDS * 2)
    back = Player(x.seat)
    await back.moves("3")
    assert match.moves == ["3"]
    assert match.log[0].seconds == pytest.approx(REJOIN_SECONDS * 2)


@pytest.mark.parametrize(
    ("limits", "wait"), [({"move_time": 5}, 5.05), ({"watchdog": 9999}, REJOIN_SECONDS)]
)
async def test_one_that_stays_away_loses_by_disconnect(sit_down, autojump_clock, limits, wait):
    match, x, _ = await sit_down(**limits)
    x.seat.lost(x, None)
    await trio.sleep(wait - 0.01)
    assert not match.is_over
    await trio.sleep(0.02)
    assert (match.winner, match.reason) == ("O", "disconnect")


async def test_a_player_may_resign_off_turn(sit_down, autojump_clock):
    match, _, o = await sit_down()
    await o.says(Resign())
    assert (match.winner, match.reason, match.faults) == ("X", "resignation", [])


async def test_a_casual_game_forgives_hints_and_undoes(sit_down, autojump_clock):
    async def adviser(moves):
        return MoveRecord(str(len(moves) + 1), 0)

    match, x, o = await sit_down(CasualRules(undo="own", adviser=adviser), person=True)
    await x.says(Undo(turn=1))
    assert "no move of yours" in x.last("error").message
    await x.moves("9")
    assert not match.is_over
    await x.moves("4")
    await x.moves("4")
    assert x.last("error").message == "it is not your turn"
    await o.moves("5")
    await x.says(Hint(turn=x.last("turn").id))
    assert x.last("advice").move == "3"
    await x.says(Undo(turn=x.last("turn").id))
    assert match.moves == x.last("turn").moves == x.last("board").position.moves == []


async def test_a_rated_game_allows_no_hint_or_undo_even_to_a_person(sit_down, autojump_clock):
    match, x, _ = await sit_down(person=True)
    await x.says(Hint(turn=1))
    assert x.last("error").message == "this game allows no hint"
    await x.moves("9")
    assert match.reason == "illegal_move"


async def test_a_move_is_spared_what_its_opponent_was_found_using(autojump_clock):
    """A hog has kept the referee from looking, and the reply is late when it is read."""
    timed = rogue(move_time=1)
    game = GameInPlay(fixture(timed, rogue(name="hog")))
    seats = {side: Seat(side, remote=False) for side in "XO"}
    meter = Mock(cpu=0.0, baseline=None, **{"take_peak.return_value": None})
    seats["O"].process = Mock(sandbox=None, meter=meter)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(GameRunner(game, seats, FairClock(), Feed(), None).play, 1)
        await trio.testing.wait_all_tasks_blocked()
        meter.cpu = 0.9
        autojump_clock.jump(1.5)
        seats["X"].receive(Move(turn=1, move="4"))
    assert (game.faults, game.log[0].seconds) == ([], pytest.approx(0.6))
