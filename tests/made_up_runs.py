"""Results files filled with invented games, for testing reports without playing any."""

from itertools import islice

from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.records import Fault, GameRecord, GameResult, MoveRecord, Usage, other
from plycourt_protocol.wire.search_report import SearchReport
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant
from plycourt_server.reports.as_terminal import plain_text
from plycourt_server.reports.run_report import run_overview
from plycourt_server.reports.summary import summarise
from plycourt_server.runs.round_robin import RoundRobin
from plycourt_server.runs.sweep import Sweep, SweepEntry
from plycourt_server.store.files import create_results, read_results, write_results
from plycourt_server.tournament.schedule import schedule_for

AWKWARD = ["[red]x", "<b>", "=1+1", "a_b%", "a|b", "\x1b[31m\x9bZoë 中 $x^$ \\"]
MOVES = {"X": ["a1", "a2", "b1", "b2", "c1"], "O": ["a1", "a2", "b1", "b2", "c3", "c2"]}


def make_run(path, names, plan=RoundRobin(), most=None, limits=None, rounds=1, crasher=None):  # noqa: B008
    """Tic-Tac-Toe, in which whoever comes earlier in `names` always wins."""
    limits = limits or [Limits(depth=3)] * len(names)
    entrants = [Entrant(name=n, spec=n, limits=own) for n, own in zip(names, limits, strict=True)]
    config = RunConfig(
        game="tictactoe", entrants=(*entrants,), plan=plan, openings=(("a1",),), rounds=rounds
    )
    create_results(path, config)
    schedule = schedule_for(config)
    with write_results(path) as results:
        for fixture in islice(schedule.fixtures(), most):
            first_wins = names.index(fixture.first.name) < names.index(fixture.second.name)
            crashing = {fixture.first.name: "X", fixture.second.name: "O"}.get(crasher)
            record = made_up_record(fixture, "X" if first_wins else "O", crashing)
            schedule.note(record.result)
            results.add(record)
    return path


def make_sweep(path, agents=("new", "old")):
    entries = [SweepEntry(f"{a}@{t}ms", a, f"{t}ms", t / 1000) for t in (20, 5) for a in agents]
    limits = [Limits(move_time=entry.amount) for entry in entries]
    plan = Sweep("move-time", tuple(entries))
    return make_run(path, [entry.entrant for entry in entries], plan, limits=limits)


def alternating(moves):
    return ("XO" * len(moves))[: len(moves)]


def summary_of(path):
    with read_results(path) as results:
        return summarise(results)


def overview(path):
    """What the terminal shows of a run, with single spaces between its words."""
    return " ".join(plain_text(run_overview(summary_of(path))).split())


def made_up_record(fixture, winner, crasher=None):
    faults = (
        [Fault(side=crasher, reason="crash", detail="it exited with status 1")] if crasher else []
    )
    winner, opening = other(crasher) if crasher else winner, list(fixture.opening)
    moves = opening + MOVES[winner][1:]
    usage = Usage(moves=2, think_seconds=0.5, cpu_seconds=0.25, peak_memory_bytes=30_000_000)
    result = GameResult(
        id=fixture.id,
        pair=fixture.pair,
        round=fixture.round,
        game=fixture.game,
        first=fixture.first.name,
        second=fixture.second.name,
        opening=opening,
        moves=moves,
        sides=alternating(moves),
        winner=winner,
        reason="crash" if crasher else "normal",
        faults=faults,
        usage=(usage, usage),
        host="here",
    )
    search = SearchReport(value=-3, depth=3, nodes_generated=1234, path=["=a1", "b2"])
    return GameRecord(result, [MoveRecord(m, 0.25, search=search) for m in MOVES[winner][1:]])
