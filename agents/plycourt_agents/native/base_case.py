"""Splitting a recursive function's base case from the rest, so that callers can inline it.

Most of a search's positions are leaves, for which a call costs as much as the work. So

    def f(a, b):                     def f(a, b):
        count(a)                         count(a)
        if stop(a):       becomes        if stop(a):
            return b                         return b
        ...                              return f_rest(a, b)

where `f_rest` holds the `...`, and is the only function left that calls itself.
"""

import ast
from types import CodeType, FunctionType

from plycourt_agents.native.syntax import code_of, define, definition_of


def split_base_case(function: FunctionType) -> tuple[CodeType, CodeType] | None:
    """Return the code of both halves, or None if the function does not begin with a base case."""
    code = function.__code__
    definition = definition_of(code)
    if definition is None or code.co_kwonlyargcount or code.co_freevars:
        return None
    length = _base_case_length(definition.body)
    if length is None:
        return None
    parameters = ", ".join(code.co_varnames[: code.co_argcount])
    name = f"{code.co_name}_rest"
    call = ast.parse(f"return {name}({parameters})").body
    first = define(code.co_name, parameters, definition.body[:length] + call)
    rest = define(name, parameters, definition.body[length:])
    return code_of(first, code.co_filename), code_of(rest, code.co_filename)


def _base_case_length(body: list[ast.stmt]) -> int | None:
    """Count the statements up to the first `if ...: return`, unless one sets a variable."""
    for length, statement in enumerate(body[:-1], start=1):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        if any(isinstance(name.ctx, ast.Store) for name in names):
            return None
        if isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return):
            return None if statement.orelse else length
    return None
