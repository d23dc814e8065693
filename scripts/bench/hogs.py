"""The part of the `fairness` benchmark in which a bot that uses all its time meets greedy ones.

The bots enter through the real command. One referee then plays the steady bot's games, while it
keeps a neighbouring game going on every other core. The steady bot's nodes a move are set against
those that it gets in the same place among well-behaved bots.
"""

import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec import structs

from bench.common import Targets, plycourt
from plycourt_protocol.common.errors import HostError
from plycourt_server.model.entrant import Entrant, Fixture
from plycourt_server.processes.versions import FileStore
from plycourt_server.referee.referee import Referee, open_referee
from plycourt_server.store.files import read_results
from plycourt_server.system import usable_cores

MOVE_SECONDS = 0.2
HOG_MOVE_SECONDS = 30.0  # its own helpers starve it, and a hog that has forfeited does no harm
ROUNDS = 2
MIN_SHARE = 0.85

STEADY = """
def choose_move(game, state, limits):
    nodes = 0
    while limits.time_left() > 0.02:
        game.result(state, game.legal_moves(state)[0])
        nodes += 1
    return game.legal_moves(state)[-1], {"nodes": nodes}
"""
QUIET = """
def choose_move(game, state, limits):
    return game.legal_moves(state)[-1]
"""
# From its first move on, 100 helpers spin for good. Each has a session of its own, and so its own
# share of the scheduler. Each keeps trying to reach every core, and to wake the others.
HOG = """
import contextlib, multiprocessing, os, signal, time

has_moved = multiprocessing.RawValue("i", 0)

def spin():
    os.setsid()
    while not has_moved.value:
        time.sleep(0.05)
    while True:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, range(1024))
            os.kill(os.getppid(), signal.SIGCONT)

for _ in range(100):
    multiprocessing.Process(target=spin, daemon=True).start()

def choose_move(game, state, limits):
    has_moved.value = 1
    time.sleep(THINKING_SECONDS)
    return game.legal_moves(state)[-1]
"""
PRINTER = """
import os, time

def choose_move(game, state, limits):
    until = time.monotonic() + 1
    while time.monotonic() < until:
        os.write(1, b"x" * 4096)
    return game.legal_moves(state)[-1]
"""
BOTS = {
    "steady": STEADY,
    "quiet": QUIET,
    "hog": HOG.replace("THINKING_SECONDS", "0"),
    "slow_hog": HOG.replace("THINKING_SECONDS", "1"),
    "printer": PRINTER,
}


class Setting(NamedTuple):
    """Who is measured, against whom, and who plays both sides of the neighbouring games."""

    player: str = "steady"
    opponent: str = "quiet"
    neighbour: str | None = None


ALONE, BESIDE_STEADY = Setting(), Setting(neighbour="steady")
CASES = {
    "against a hog": (Setting(opponent="hog"), ALONE),
    "beside hogs that move at once": (Setting(neighbour="hog"), BESIDE_STEADY),
    "beside hogs that take their time": (Setting(neighbour="slow_hog"), BESIDE_STEADY),
    "beside bots that print without end": (Setting(neighbour="printer"), BESIDE_STEADY),
    "outside the sandbox, beside hogs": (Setting("staff", neighbour="slow_hog"), BESIDE_STEADY),
}
"""Each setting, with the one that it is compared with."""


def enter_bots(file_store: FileStore) -> dict[str, Entrant]:
    """Sandboxed entrants by name, and `staff`: the steady bot outside the sandbox."""
    with tempfile.TemporaryDirectory() as folder:
        for name, source in BOTS.items():
            Path(folder, f"{name}.py").write_text(source)
        # With no time to move they all forfeit at once. Only the entrants are wanted of this run.
        flags = ("--move-time", "1ms", "--grace", "0s", "--openings", 0, "--out", "run.db")
        files = [f"{name}.py" for name in BOTS]
        plycourt("tournament", *files, "--staff", "random", "--sandbox", *flags, cwd=folder)
        with read_results(Path(folder, "run.db"), file_store) as results:
            results.load_versions()
            entered = [entrant for entrant in results.config.entrants if entrant.name in BOTS]
    entrants = {}
    for entrant in entered:
        seconds = MOVE_SECONDS if entrant.name == "steady" else HOG_MOVE_SECONDS
        limits = structs.replace(entrant.limits, move_time=seconds, grace=None)
        entrants[entrant.name] = structs.replace(entrant, limits=limits)
    entrants["staff"] = structs.replace(entrants["steady"], name="staff", sandboxed=False)
    return entrants


async def play_for_ever(referee: Referee, entrant: Entrant) -> None:
    while True:
        record = await referee.play(Fixture(id=0, game="connect4", first=entrant, second=entrant))
        if record.result.faults and entrant.name != "steady":
            raise HostError(f"{entrant.name} did not play as meant: {record.result.faults[0]}")


async def measure(
    entrants: dict[str, Entrant], file_store: FileStore, setting: Setting, moves: int
) -> Counter[str]:
    """The player's nodes, moves and forfeits, in whole games until it has made so many moves."""
    totals = Counter[str]()
    player, opponent = entrants[setting.player], entrants[setting.opponent]
    fixture = Fixture(id=0, game="connect4", first=opponent, second=player)
    async with open_referee(file_store=file_store) as referee, trio.open_nursery() as nursery:
        for _ in range(usable_cores() - 1):
            if setting.neighbour:
                nursery.start_soon(play_for_ever, referee, entrants[setting.neighbour])
        await trio.sleep(1)  # for the neighbours to load
        while totals["moves"] + totals["forfeits"] < moves:
            result = (await referee.play(fixture)).result
            if any(fault.side == "X" for fault in result.faults):
                raise HostError(f"{opponent.name} did not play as meant: {result.faults[0]}")
            usage = result.usage[1]
            totals.update(nodes=usage.nodes_visited or 0, moves=usage.moves)
            totals.update(forfeits=len(result.faults))
        nursery.cancel_scope.cancel()
    return totals


def hogs(targets: Targets, moves: int) -> None:
    """Each setting is played in each round, so that a drift in the machine's speed favours none."""
    file_store = FileStore()
    entrants = enter_bots(file_store)
    totals = {setting: Counter[str]() for pair in CASES.values() for setting in pair}
    for _ in range(ROUNDS):
        for setting, total in totals.items():
            round_moves = max(1, moves // ROUNDS)
            total.update(trio.run(measure, entrants, file_store, setting, round_moves))
    rates = {setting: total["nodes"] / max(1, total["moves"]) for setting, total in totals.items()}
    for what, (setting, usual) in CASES.items():
        share, total = rates[setting] / rates[usual], totals[setting]
        figure = (
            f"{share:.0%} of its nodes, and {total['forfeits']} forfeits in {total['moves']} moves"
        )
        is_met = share >= MIN_SHARE and not total["forfeits"]
        targets.check(f"a steady bot {what}", figure, f"{MIN_SHARE:.0%}, and none", is_met)
