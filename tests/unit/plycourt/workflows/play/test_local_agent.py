import pytest

from plycourt.workflows.play.local_agent import turn_limits
from plycourt_protocol.wire.limits import Limits, TurnLimits


@pytest.mark.parametrize(
    ("asked", "own", "given"),
    [
        (TurnLimits(depth=7, clock=9), Limits(), TurnLimits(depth=7, clock=9)),
        (TurnLimits(depth=7), Limits(depth=9, nodes=5), TurnLimits(depth=9, nodes=5)),
        (TurnLimits(move_time=1), Limits(move_time=2), TurnLimits(move_time=0.75)),
        (TurnLimits(move_time=1), Limits(move_time=0.1), TurnLimits(move_time=0.1)),
        (TurnLimits(move_time=0.2), Limits(), TurnLimits(move_time=0.1)),
    ],
)
def test_an_agent_gets_its_own_limits_and_time_for_the_network(asked, own, given):
    assert turn_limits(asked, own, round_trip=0.25) == given
