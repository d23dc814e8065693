import pytest

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.wire.limits import LIMIT_OPTIONS, Limits, parse_limits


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


AWKWARD = {
    "depth": "144",
    "nodes": "1234567890123",
    "move-time": "1.234567ms",
    "clock": "86399.123456789s+0.0015s",
    "cpu-time": "24h",
    "memory-limit": "1234.567kB",
    "grace": "0",
    "watchdog": "1000.5s",
    "cores": "3",
    "ponder": "false",
}


def test_every_limit_is_written_back_exactly():
    limits = parse_limits(AWKWARD)
    assert list(limits.as_options()) == [option.name for option in LIMIT_OPTIONS]
    assert parse_limits(limits.as_options()) == limits


@pytest.mark.parametrize(
    ("limits", "flags"),
    [
        (Limits(), ""),
        (Limits(clock=10, increment=0.1, cpu_time=60), "--clock 10s+100ms --cpu-time 60s"),
        (Limits(depth=4, memory=2**29, ponder=True), "--depth 4 --memory-limit 512MiB"),
    ],
)
def test_limits_as_flags(limits, flags):
    assert limits.as_flags() == flags.split()


def test_limits_in_words():
    assert str(Limits(grace=1, ponder=False)) == "no limits"
    limits = Limits(nodes=5000, clock=10, increment=0.1, memory=10**9, cores=2, ponder=True)
    assert str(limits) == (
        "5,000 nodes a move, clock 10s+100ms, 1GB of memory, 2 cores, may think off its turn"
    )
