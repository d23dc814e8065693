"""Which variables a function has and captures, and the functions that comprehensions become.

Nothing is nested in translated code. An inner function, a lambda or a comprehension becomes a
function of its own, which is passed the variables that it reads from the function round it.
"""

import ast
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from types import FunctionType
from typing import Any

from plycourt_agents.native.syntax import define, definition_of
from plycourt_agents.native.translation.kinds import NotCompilable

PRELUDE_MARK = "_plycourt_"
"""Begins each name in a function of the prelude, so that none can clash with a user's."""

Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp

_INNER_SCOPES = (ast.FunctionDef, ast.Lambda, Comprehension)


def parameters_of(arguments: ast.arguments) -> list[str]:
    """List a function's named parameters, in order."""
    return [each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]


@cache
def local_names(scope: ast.AST) -> frozenset[str]:
    """The variables of a function, a lambda or a comprehension."""
    names = set()
    for node in _own_nodes(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
                names.add(name)
    return frozenset(names)


@cache
def free_names(scope: ast.AST) -> frozenset[str]:
    """The names that it reads, and does not define."""
    names: set[str] = set()
    for node in _own_nodes(scope):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, _INNER_SCOPES):
            names |= free_names(node)
    return frozenset(names - local_names(scope))


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes within `scope`, but not within the scopes inside it."""
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Comprehension):
            pending.append(node.generators[0].iter)  # it is evaluated outside the comprehension
        elif not isinstance(node, _INNER_SCOPES):
            pending += ast.iter_child_nodes(node)


@cache
def as_definition(function: ast.Lambda) -> ast.FunctionDef:
    """Turn a lambda into a `def`."""
    body = ast.copy_location(ast.Return(function.body), function)
    definition = ast.copy_location(define("anonymous", "", [body]), function)
    definition.args = function.args
    return definition


@cache
def as_lambda(function: ast.expr) -> ast.Lambda:
    """A lambda of one argument that calls `function`, which may be a built-in one or a method."""
    (statement,) = ast.parse(f"lambda {PRELUDE_MARK}item: f({PRELUDE_MARK}item)").body
    wrapper: Any = statement.value  # type: ignore[attr-defined]
    for node in ast.walk(wrapper):
        ast.copy_location(node, function)
    wrapper.body.func = function
    return wrapper  # type: ignore[no-any-return]


@cache
def as_generator(function: ast.expr, items: ast.expr, is_filter: bool) -> ast.GeneratorExp:
    """The generator expression that does what `map(function, items)` does, or `filter`."""
    target = ast.copy_location(ast.Name(f"{PRELUDE_MARK}item", ast.Store()), items)
    call = as_lambda(function).body
    if is_filter:
        item = ast.copy_location(ast.Name(target.id, ast.Load()), items)
        generator = ast.GeneratorExp(item, [ast.comprehension(target, items, [call], 0)])
    else:
        generator = ast.GeneratorExp(call, [ast.comprehension(target, items, [], 0)])
    return ast.copy_location(generator, items)


@cache
def prelude_definition(function: FunctionType) -> ast.FunctionDef:
    """A function of the prelude, with its names marked, and with 0 for every line number."""
    definition: Any = deepcopy(definition_of(function.__code__))
    node: Any
    for node in ast.walk(definition):
        node.lineno = 0
        if isinstance(node, ast.Name):
            node.id = PRELUDE_MARK + node.id
        elif isinstance(node, ast.arg):
            node.arg = PRELUDE_MARK + node.arg
    return definition  # type: ignore[no-any-return]


@cache
def fused(consumer: FunctionType, comprehension: Comprehension) -> ast.FunctionDef:
    """A function of the prelude, with the comprehension's loops in place of its loop over `items`.

    So `any(x > 0 for x in row)` builds no list, and stops where Python stops. `items` then stands
    for `row`.
    """
    definition = deepcopy(prelude_definition(consumer))
    place, loop = next(
        (place, node) for place, node in enumerate(definition.body) if isinstance(node, ast.For)
    )

    def located(node: Any) -> Any:
        return ast.copy_location(node, comprehension)

    if isinstance(comprehension, ast.DictComp):
        item = located(ast.Tuple([comprehension.key, comprehension.value], ast.Load()))
    else:
        item = comprehension.elt
    body = [located(ast.Assign([loop.target], item)), *loop.body]
    for clause in reversed(comprehension.generators):
        for condition in reversed(clause.ifs):
            body = [located(ast.If(condition, body, []))]
        items = loop.iter if clause is comprehension.generators[0] else clause.iter
        body = [located(ast.For(clause.target, items, body, []))]
    definition.body[place : place + 1] = body
    definition.lineno = comprehension.lineno
    return definition


def check_assignments_within(comprehension: Comprehension, function: ast.FunctionDef) -> None:
    """In Python, `:=` in a comprehension sets a variable of the function round it."""
    for node in ast.walk(comprehension):
        if isinstance(node, ast.NamedExpr):
            name = node.target.id
            if _mentions(name, function) > _mentions(name, comprehension):
                raise NotCompilable(f"{name} is also used outside the comprehension; write a loop")


def _mentions(name: str, tree: ast.AST) -> int:
    return sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree))
