import pytest

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.units import format_duration, format_size
from plycourt_protocol.wire.limits import Limits, parse_limits


@pytest.mark.parametrize(
    ("flags", "limits"),
    [
        ({"move_time": "100ms"}, Limits(move_time=0.1)),
        ({"move_time": " 1.5 S"}, Limits(move_time=1.5)),
        ({"clock": "10s+0.1s"}, Limits(clock=10, increment=0.1)),
        ({"clock": "1m+0"}, Limits(clock=60)),
        ({"memory_limit": "500MB", "depth": 3}, Limits(memory=500_000_000, depth=3)),
        ({"grace": "0", "nodes": None}, Limits(grace=0)),
    ],
)
def test_limits_are_read(flags, limits):
    assert parse_limits(flags) == limits


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"move_time": "100"}, '--move-time: "100" needs a unit: 100ms or 100s'),
        ({"move_time": "-1s"}, "is not a duration"),
        ({"move_time": "0s"}, "between 1ms and 24h"),
        ({"move_time": "nan"}, "is not a duration"),
        ({"clock": "10s+"}, "A clock is written like"),
        ({"depth": 0}, "from 1 to 144"),
        ({"memory_limit": "5 parsecs"}, "is not a size"),
    ],
)
def test_malformed_limits_name_the_cause(flags, message):
    with pytest.raises(InputError, match=message):
        parse_limits(flags)


def test_an_agents_own_limit_beats_the_runs():
    run = Limits(depth=5, clock=10, increment=1)
    assert Limits(depth=2).over(run) == Limits(depth=2, clock=10, increment=1)
    assert Limits(clock=3).over(run) == Limits(depth=5, clock=3)


def test_a_time_or_node_limit_leaves_depth_free():
    assert Limits(memory=10**9).or_depth(7).depth == 7
    assert Limits(move_time=1).or_depth(7).depth is None
    assert Limits(nodes=9).or_depth(7).depth is None


def test_figures_round_into_the_next_unit():
    assert [format_duration(s) for s in (0.00005, 0.9999, 90, 600)] == [
        "0.05ms",
        "1s",
        "90s",
        "10min",
    ]
    assert [format_size(n) for n in (12, 999_900, 153_400_000)] == ["12B", "1MB", "153MB"]
