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
import inspect
from types import CodeType, FunctionType


def split_base_case(function: FunctionType) -> tuple[CodeType, CodeType] | None:
    """The code of both halves, or None if the function does not begin with a base case."""
    definition = _definition(function)
    if definition is None:
        return None
    length = _base_case_length(definition.body)
    if length is None:
        return None
    code = function.__code__
    parameters, name = ", ".join(code.co_varnames[: code.co_argcount]), f"{code.co_name}_rest"
    call = ast.parse(f"return {name}({parameters})").body
    first = _code(code, code.co_name, parameters, definition.body[:length] + call)
    return first, _code(code, name, parameters, definition.body[length:])


def _definition(function: FunctionType) -> ast.FunctionDef | None:
    """The function's syntax tree, if it is at the top of a file that has not changed since."""
    code = function.__code__
    try:
        lines, _ = inspect.findsource(code)
        tree = ast.parse("".join(lines))
    except (OSError, SyntaxError):
        return None
    if code.co_kwonlyargcount or code not in compile(tree, "", "exec").co_consts:
        return None
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    return next((node for node in functions if node.lineno == code.co_firstlineno), None)


def _base_case_length(body: list[ast.stmt]) -> int | None:
    """The statements up to the first `if ...: return`, if they set no variable for the rest."""
    for length, statement in enumerate(body[:-1], start=1):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        if any(isinstance(name.ctx, ast.Store) for name in names):
            return None
        if isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return):
            return None if statement.orelse else length
    return None


def _code(original: CodeType, name: str, parameters: str, body: list[ast.stmt]) -> CodeType:
    module = ast.parse(f"def {name}({parameters}): pass")
    assert isinstance(module.body[0], ast.FunctionDef)
    module.body[0].body = body
    constants = compile(module, original.co_filename, "exec").co_consts
    return next(constant for constant in constants if isinstance(constant, CodeType))
