"""The flags that several commands share: the game, the sandbox and the limits."""

from dataclasses import asdict, dataclass, field, make_dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.units import parse_duration
from plycourt_protocol.games import GAMES
from plycourt_protocol.wire.limits import LIMITS, Limit, Limits, parse_limits

GameFlag = Annotated[
    str,
    Parameter(
        help=f"{', '.join(list(GAMES)[:-1])} or {list(GAMES)[-1]}, with any options "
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


def _flag_field(limit: Limit) -> tuple[str, Any, Any]:
    """The field of `LimitFlags` for one limit: its name, its type and help, and its default."""
    text = f"{limit.help[0].upper()}{limit.help[1:]}{limit.default_help}."
    hint = Annotated[str | None, Parameter(help=text)]
    return limit.option.replace("-", "_"), hint, field(default=None)


if TYPE_CHECKING:  # which cannot follow `make_dataclass`
    _LimitFields = object
else:
    _LimitFields = make_dataclass(
        "_LimitFields",
        [_flag_field(limit) for limit in LIMITS.values() if limit.is_flag],
        frozen=True,
        kw_only=True,
    )


@Parameter(name="*", group="Limits")
@dataclass(frozen=True, kw_only=True)
class LimitFlags(_LimitFields):
    """A flag for each limit, like `move_time` for `--move-time`, holding the text as typed."""

    def parse(self) -> Limits:
        """The limits that these flags give. Raises `InputError`, which names the flag at fault."""
        return parse_limits(asdict(self))


NO_LIMITS = LimitFlags()


def read_duration(flag: str, text: str) -> float:
    """The seconds that a flag gives. Raises `InputError`, which names the flag."""
    try:
        return parse_duration(text)
    except InputError as error:
        raise InputError(f"{flag}: {error}") from None
