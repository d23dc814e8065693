"""The kinds of built-in agent. Each module here declares some in a tuple called `KINDS`.

Every one is imported just to read a spec, so it leaves heavy imports to its `load`.
"""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from plycourt_agents.player import Player
from plycourt_protocol.games.interface import Game
from plycourt_protocol.options import Option, true_or_false

if TYPE_CHECKING:
    from plycourt_agents.specs import AgentSpec

COMPILED = Option("compiled", true_or_false, True, "false runs it in the interpreter")


class Kind(NamedTuple):
    name: str
    summary: str
    load: Callable[["AgentSpec", Game], Player]
    options: tuple[Option, ...] = ()
    """Its own options. Every agent also takes `name` and the limits."""
    default_evaluator: Callable[[Game], str] | None = None
    """None for a kind that takes no evaluator."""
    check: Callable[["AgentSpec", Game], None] | None = None
    """Raises `InputError` for a game or options that it cannot play with."""


@cache
def all_kinds() -> dict[str, Kind]:
    modules = (
        import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return {kind.name: kind for module in modules for kind in module.KINDS}
