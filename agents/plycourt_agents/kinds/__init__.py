"""The kinds of built-in agent.

A kind's module is imported only when that kind is asked for, because a strategy file's sandbox
holds no search but its own. Each leaves heavy imports to its `load`, so that specs read quickly.
"""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from plycourt_agents.kinds.kind import AgentKind, AgentSpec
from plycourt_protocol.common.errors import unknown
from plycourt_protocol.common.options import read_options

MODULES = {
    "engine": "engine",
    "mcts": "mcts",
    "random": "random_mover",
    "solver": "solver",
    "minimax-ab": "textbook",
    "alpha-beta": "textbook",
    "minimax": "textbook",
}
"""The name of each kind, with the module of this package whose `KINDS` has it."""


def find_kind(name: str) -> AgentKind:
    """Return the kind with this name, importing its module, or raise `InputError`."""
    if name not in MODULES:
        raise unknown("agent", name, MODULES)
    kinds: tuple[AgentKind, ...] = import_module(f"{__name__}.{MODULES[name]}").KINDS
    return next(kind for kind in kinds if kind.name == name)


def launched_spec(description: Mapping[str, Any], folder: Path) -> AgentSpec:
    """Make the spec of the built-in agent that a referee has launched in `folder`.

    `plycourt_agents.__main__` documents the fields of the description.
    """
    kind = find_kind(description["kind"])
    options = description["options"]
    strategy_file = folder / description["file"] if description["file"] else None
    evaluator = description["file"] or description["evaluator"]
    return AgentSpec(
        name=f"{kind.name}+{evaluator}" if evaluator else kind.name,
        kind=kind.name,
        options=read_options(kind.name, options, kind.options),
        given=options,
        evaluator=strategy_file or description["evaluator"],
        folder=folder if strategy_file else None,
        files=(strategy_file,) if strategy_file else (),
        settings=description["parameters"],
    )
