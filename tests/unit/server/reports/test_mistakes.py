"""The `analyze` command that is suggested for a mistake."""

import pytest

from plycourt_protocol.common import shell
from plycourt_protocol.wire.limits import Limits, parse_limits
from plycourt_protocol.wire.records import GameResult, Usage
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import BuiltIn, Entrant, RemoteSeat
from plycourt_server.reports.grades import MoveGrade
from plycourt_server.reports.mistakes import GradedMistake
from plycourt_server.runs.casual import Casual

RESULT = GameResult(
    id=1,
    pair=1,
    game="connect4",
    first="a",
    second="b",
    opening=[],
    moves=["4", "4", "1"],
    sides="XOX",
    winner="O",
    reason="normal",
    faults=[],
    usage=(Usage(), Usage()),
    host="",
)
GRADE = MoveGrade(ply=3, side="X", move="1", kept=False, before="win", after="loss", better="4")


def suggested_flags(agent, limits):
    entrant = Entrant(name="a", agent=agent, limits=limits)
    config = RunConfig(game="connect4", entrants=(entrant,), plan=Casual())
    words = shell.split(GradedMistake(RESULT, GRADE).command(config))[2:]
    return {
        flag.removeprefix("--"): value for flag, value in zip(words[::2], words[1::2], strict=True)
    }


@pytest.mark.parametrize(
    "given",
    [
        {"depth": "4", "nodes": "12345"},
        {"move-time": "1234ms"},
        {"clock": "10s+100ms"},
        {"cpu-time": "250ms", "watchdog": "5s"},
    ],
)
def test_the_command_gives_exactly_the_limits_that_the_agent_played_with(given):
    flags = suggested_flags(BuiltIn("alpha-beta"), parse_limits(given))
    assert (flags.pop("agent"), flags.pop("moves")) == ("alpha-beta", "44")
    assert parse_limits(flags) == parse_limits(given)


def test_a_limit_that_has_no_flag_goes_in_the_spec():
    flags = suggested_flags(BuiltIn("alpha-beta"), Limits(depth=2, ponder=True))
    assert flags["agent"] == "alpha-beta,ponder=true"


def test_the_solver_is_asked_in_place_of_a_remote_player():
    assert suggested_flags(RemoteSeat(), Limits(depth=2)) == {"moves": "44", "agent": "solver"}
