"""From a function to its syntax tree, and from a tree back to code."""

import ast
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType


def definition_of(code: CodeType) -> ast.FunctionDef | None:
    """Return a function's syntax tree, or None if its source is gone or has changed.

    A lambda is returned as a `def`.
    """
    linecache.checkcache(code.co_filename)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("".join(linecache.getlines(code.co_filename)))
            if code not in codes_in(compile(tree, "", "exec", dont_inherit=True)):
                return None
    except SyntaxError:
        return None
    found = [node for node in ast.walk(tree) if _starts(node, code)]
    match found:
        case [ast.FunctionDef() as definition]:
            return definition
        case [ast.Lambda(parameters, value) as function]:
            definition = define("anonymous", "", [ast.copy_location(ast.Return(value), value)])
            definition.args = parameters
            return ast.copy_location(definition, function)
    return None


def define(name: str, parameters: str, body: list[ast.stmt]) -> ast.FunctionDef:
    """Make the syntax tree of a function with this name, parameter list and body."""
    (definition,) = ast.parse(f"def {name}({parameters}): pass").body
    assert isinstance(definition, ast.FunctionDef)
    definition.body = body
    return definition


def code_of(definition: ast.FunctionDef, file: str) -> CodeType:
    """Compile a function's syntax tree, as if it were in `file`."""
    module = ast.fix_missing_locations(ast.Module([definition], []))
    with warnings.catch_warnings(action="ignore"):
        codes = codes_in(compile(module, file, "exec", dont_inherit=True))
    return next(code for code in codes if code.co_name == definition.name)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object, and all those that are defined within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _starts(node: ast.AST, code: CodeType) -> bool:
    if isinstance(node, ast.Lambda):
        return (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno)
    if isinstance(node, ast.FunctionDef):
        first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
        return (code.co_name, code.co_firstlineno) == (node.name, first)
    return False
