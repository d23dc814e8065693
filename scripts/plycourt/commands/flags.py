"""The flags that several commands share."""

from dataclasses import asdict, dataclass
from typing import Annotated

from cyclopts import Parameter

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.units import parse_duration
from plycourt_protocol.wire.limits import Limits, parse_limits

GameFlag = Annotated[
    str,
    Parameter(
        help="connect4, isolation, tictactoe, othello or kalah, with any options "
        "(isolation,size=7); your own FILE.py; or openspiel:NAME."
    ),
]
SandboxFlag = Annotated[
    bool | None,
    Parameter(
        negative="--no-sandbox",
        help="Keep users' code from your files, the network and one another. On for a zip file.",
    ),
]


@Parameter(name="*", group="Limits")
@dataclass(frozen=True, kw_only=True)
class LimitFlags:
    depth: str | None = None
    """Plies to search. With no limit given it is 7, or less where that would be slow."""
    nodes: str | None = None
    """Positions to visit a move."""
    move_time: str | None = None
    """Time a move, like 100ms."""
    clock: str | None = None
    """Time a game, and an increment a move, like 10s+0.1s."""
    cpu_time: str | None = None
    """CPU time a game, like 60s."""
    memory_limit: str | None = None
    """Memory of an agent and its children, like 500MB."""
    grace: str | None = None
    """How late a move may be; 50ms unless given."""
    watchdog: str | None = None
    """The longest wait for a move with no time limit; 60s unless given."""
    cores: str | None = None
    """The cores of a sandboxed agent; 1 unless given."""

    def parse(self) -> Limits:
        return parse_limits(asdict(self))


NO_LIMITS = LimitFlags()


def read_duration(flag: str, text: str) -> float:
    try:
        return parse_duration(text)
    except InputError as error:
        raise InputError(f"{flag}: {error}") from None
