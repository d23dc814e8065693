"""Playing a schedule through with invented results, and with no results file."""

import random

from made_up_runs import alternating

from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.records import GameResult, Usage
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant


def config(size, plan, openings=2, rounds=1):
    entrants = tuple(Entrant(name=f"{n:02}", limits=Limits()) for n in range(size))
    lines = tuple((str(n),) for n in range(openings))
    return RunConfig(game="connect4", entrants=entrants, plan=plan, openings=lines, rounds=rounds)


def result(first, second, winner, id=1, moves=(), opening=(), round=1):
    return GameResult(
        id=id,
        pair=(id + 1) // 2,
        game="connect4",
        first=first,
        second=second,
        round=round,
        opening=list(opening),
        sides=alternating(moves),
        moves=list(moves),
        winner=winner,
        reason="normal",
        faults=[],
        usage=(Usage(), Usage()),
        host="here",
    )


def lower_name_wins(fixture):
    first, second = fixture.first.name, fixture.second.name
    winner = "X" if first < second else "O"
    return result(
        first, second, winner, fixture.id, (*fixture.opening, first), fixture.opening, fixture.round
    )


def play(schedule, outcome=lower_name_wins):
    """Results are held back until the schedule waits for them, and then come shuffled."""
    played, held = [], []
    for fixture in schedule.fixtures():
        if fixture is None:
            schedule.note(held.pop(random.randrange(len(held))))
        else:
            played.append(fixture)
            held.append(outcome(fixture))
    return played


def names(fixture):
    return fixture.first.name, fixture.second.name
