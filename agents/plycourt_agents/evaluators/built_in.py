"""Changing the weights of a built-in evaluator, which are parameters like a user's file's."""

import ast
import inspect
from typing import Any

from plycourt_agents.evaluators import external
from plycourt_agents.search.strategy import Evaluate
from plycourt_client.adapters.parameters import Settings, apply_settings, mentions
from plycourt_protocol.common.errors import InputError

MAX_WEIGHT = 10**6  # so that no sum of them overflows, or passes for a win


def source_of(evaluate: Evaluate) -> ast.Module:
    """Parse an evaluator's module, leaving out what only its other evaluators use.

    A game file's evaluator has no weights to set, so its tree is empty.
    """
    if evaluate.__module__ == external.__name__:
        return ast.Module([], [])
    body = ast.parse(inspect.getsource(inspect.getmodule(evaluate))).body  # type: ignore[arg-type]
    parts = {_name_of(statement): statement for statement in body}
    needed = [evaluate.__name__]
    for name in needed:
        needed += [n for n in mentions(parts[name]) if n in parts and n not in needed]
    return ast.Module([each for each in body if _name_of(each) in (None, *needed)], [])


def check_weight(name: str, value: float) -> None:
    """Raise `InputError` if a weight is too large."""
    if abs(value) > MAX_WEIGHT:
        raise InputError(f"set.{name}: a built-in evaluator's weights go up to {MAX_WEIGHT:,}")


def names_with(evaluate: Evaluate, settings: Settings) -> dict[str, Any]:
    """Run a new copy of an evaluator's module with these weights, and return its globals."""
    tree = apply_settings(source_of(evaluate), settings, evaluate.__name__)
    names: dict[str, Any] = {"__name__": evaluate.__module__}
    exec(compile(tree, evaluate.__code__.co_filename, "exec"), names)
    return names


def _name_of(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
            return name
    return None
