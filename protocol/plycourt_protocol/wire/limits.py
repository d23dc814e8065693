"""What an agent may use: for a whole game (`Limits`), and on one turn (`TurnLimits`)."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, structs

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.options import Option, true_or_false, whole_number
from plycourt_protocol.common.text import counted
from plycourt_protocol.common.units import format_duration, format_size, parse_duration, parse_size

MAX_DEPTH = 144  # the plies of the longest game, on a 12x12 board
MAX_NODES = 10**15
MAX_CORES = 1024
DEFAULT_CORES = 1
DEFAULT_GRACE = 0.05
DEFAULT_WATCHDOG = 60.0
PERSON_WATCHDOG = 1800.0


class Limits(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One agent's limits, in seconds and bytes. None is no limit."""

    depth: int | None = None
    nodes: int | None = None
    move_time: float | None = None
    clock: float | None = None
    increment: float = 0.0
    cpu_time: float | None = None
    memory: int | None = None
    grace: float | None = None
    watchdog: float | None = None
    cores: int | None = None
    """How many cores are set aside for it, and a sandboxed agent is held to. None is 1."""
    ponder: bool | None = None
    """Whether it may think off its turn."""

    @property
    def timed(self) -> bool:
        """Whether wall time is limited, so that a loaded machine can change results."""
        return self.move_time is not None or self.clock is not None

    @property
    def bounds_search(self) -> bool:
        """Whether anything tells a search when to stop."""
        return self.timed or (self.depth, self.nodes, self.cpu_time) != (None, None, None)

    def over(self, base: "Limits") -> "Limits":
        """These limits, with `base`'s wherever these have none."""
        own = {key: value for key, value in structs.asdict(self).items() if value is not None}
        if self.clock is None:
            del own["increment"]
        return structs.replace(base, **own)

    def or_depth(self, depth: int) -> "Limits":
        """These limits, with `depth` added if nothing else would stop a search."""
        return self if self.bounds_search else structs.replace(self, depth=depth)

    def __str__(self) -> str:
        increment = f"+{format_duration(self.increment)}" if self.increment else ""
        parts = [
            self.depth and f"depth {self.depth}",
            self.nodes and f"{self.nodes:,} nodes a move",
            self.move_time and f"{format_duration(self.move_time)} a move",
            self.clock and f"clock {format_duration(self.clock)}{increment}",
            self.cpu_time and f"{format_duration(self.cpu_time)} of CPU a game",
            self.memory and f"{format_size(self.memory)} of memory",
            self.cores and counted(self.cores, "core"),
            "may think off its turn" if self.ponder else None,
        ]
        return ", ".join(part for part in parts if part) or "no limits"


class TurnLimits(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The limits on one turn. `clock` and `cpu_time` are what is left for the rest of the game."""

    depth: int | None = None
    nodes: int | None = None
    move_time: float | None = None
    clock: float | None = None
    increment: float = 0.0
    cpu_time: float | None = None
    memory: int | None = None
    watchdog: float | None = None
    """With neither a move time nor a clock, the most seconds that this move may take."""


def parse_clock(text: str) -> tuple[float, float]:
    """`10s+0.1s` as (10.0, 0.1)."""
    base, plus, increment = text.partition("+")
    try:
        return parse_duration(base), parse_duration(increment, allow_zero=True) if plus else 0.0
    except InputError as error:
        raise InputError(f"{error}. A clock is written like 10s+0.1s") from None


def _parse_grace(text: str) -> float:
    return parse_duration(text, allow_zero=True)


LIMIT_OPTIONS = (
    Option("depth", whole_number(1, MAX_DEPTH), None, "plies to search"),
    Option("nodes", whole_number(1, MAX_NODES), None, "positions to visit a move"),
    Option("move-time", parse_duration, None, "time a move, like 100ms"),
    Option("clock", parse_clock, None, "time a game, and an increment a move, like 10s+0.1s"),
    Option("cpu-time", parse_duration, None, "CPU time a game, like 60s"),
    Option("memory-limit", parse_size, None, "memory of the agent and its children, like 500MB"),
    Option("grace", _parse_grace, None, "how late a move may be"),
    Option("watchdog", parse_duration, None, "the longest wait for a move with no time limit"),
    Option("cores", whole_number(1, MAX_CORES), None, "the cores of a sandboxed agent"),
    Option("ponder", true_or_false, None, "whether it may think off its turn"),
)


def limits_from(values: Mapping[str, Any]) -> Limits:
    """Limits from parsed `LIMIT_OPTIONS`, as `read_options` returns them."""
    clock, increment = values.get("clock") or (None, 0.0)
    return Limits(
        depth=values.get("depth"),
        nodes=values.get("nodes"),
        move_time=values.get("move-time"),
        clock=clock,
        increment=increment,
        cpu_time=values.get("cpu-time"),
        memory=values.get("memory-limit"),
        grace=values.get("grace"),
        watchdog=values.get("watchdog"),
        cores=values.get("cores"),
        ponder=values.get("ponder"),
    )


def parse_limits(given: Mapping[str, object], *, as_flags: bool = True) -> Limits:
    """Limits from flags by name, like `{"move_time": "100ms"}`. None means not given."""
    options = {option.name: option for option in LIMIT_OPTIONS}
    values = {}
    for key, value in given.items():
        name = key.replace("_", "-")
        if value is not None:
            try:
                values[name] = options[name].parse(str(value))
            except InputError as error:
                label = f"--{name}" if as_flags else name.replace("-", " ")
                raise InputError(f"{label}: {error}") from None
    return limits_from(values)
