"""The statements that are accepted, and the translation of each. Any other is refused."""

import ast
import builtins
from collections.abc import Callable
from typing import Any

from plycourt_agents.native.translation import (
    calls,
    closures,
    containers,
    methods,
    operators,
    prelude,
)
from plycourt_agents.native.translation.expressions import condition, indices, slice_of
from plycourt_agents.native.translation.kinds import (
    NONE,
    SLICE,
    UNKNOWN,
    Array,
    InnerFunction,
    NotCompilable,
    Record,
    Stream,
    TupleOf,
    join,
    without_none,
)
from plycourt_agents.native.translation.numbers import OPERATORS
from plycourt_agents.native.translation.scope import Loop, Scope, Variables, merged
from plycourt_agents.native.translation.values import (
    Value,
    converted,
    known,
    literal,
    present,
    storable,
)

_REFUSED: dict[type, str] = {
    ast.Try: "compiled code cannot catch errors; test with `if` first",
    ast.Import: "compiled code cannot import; move this to the top of the file",
    ast.ImportFrom: "compiled code cannot import; move this to the top of the file",
    ast.ClassDef: "compiled code has no classes; use tuples and functions",
    ast.With: "compiled code has no `with`; do this at the top of the file",
    ast.Match: "compiled code has no `match`; use `if` and `elif`",
    ast.Nonlocal: "compiled code has no `nonlocal`; return the value instead",
}


def translate_body(scope: Scope) -> None:
    """Translate a function's statements, adding `return None` if its end can be reached."""
    _translate_block(scope, scope.frame.definition.body)
    if scope.variables is not None:
        with scope.translating(scope.frame.definition):
            _return_value(scope, Value("None", NONE))


def _translate_block(scope: Scope, statements: list[ast.stmt]) -> None:
    for node in statements:
        if scope.variables is None:
            return
        with scope.translating(node):
            if type(node) not in _RULES:
                raise NotCompilable(_REFUSED.get(type(node), "compiled code has no such statement"))
            _RULES[type(node)](scope, node)


# Assignments


def _assign(scope: Scope, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            scope.write(f"v_{name} = {storable(value)}")
            if name in scope.frame.may_be_unset:
                scope.write(f"is_set_{name} = True")
            scope.bind(name, value.kind)
        case ast.Tuple(targets) | ast.List(targets):
            parts = [Value("None", UNKNOWN)] * len(targets)
            with scope.translating(scope.node):
                parts = _unpacked(scope, value, len(targets))
            for inner, part in zip(targets, parts, strict=True):
                _assign(scope, inner, part)
        case ast.Subscript(container, index):
            value = scope.kept(known(value))
            owner = scope.value(container)
            scope.write(containers.set_item(scope, owner, indices(scope, index), value))
        case ast.Attribute(owner_node, name):
            _set_field(scope, scope.operand(owner_node), name, known(value))
        case _:
            raise NotCompilable("compiled code has no `*` in an assignment; take a slice")


def _unpacked(scope: Scope, value: Value, length: int) -> list[Value]:
    value = present(value)
    if isinstance(value.kind, TupleOf):
        if len(value.kind.items) != length:
            raise NotCompilable(f"it unpacks {value.kind.name} into {length} variables")
    else:
        if not (containers.sequence_class(value.kind) or isinstance(value.kind, Array)):
            value = known(scope.call(prelude.list_of, value))
        value = Value(f"of_length({value}, {length})", value.kind)
    whole = scope.kept(value)
    return [scope.kept(containers.get_item(scope, whole, [literal(n)])) for n in range(length)]


def _set_field(scope: Scope, owner: Value, name: str, value: Value) -> None:
    if not (isinstance(owner.kind, Record) and name in dict(owner.kind.fields)):
        raise NotCompilable(f"compiled code cannot set .{name} of {owner.kind.name}")
    field = dict(owner.kind.fields)[name]
    if join(field, value.kind) != field:
        raise NotCompilable(f"it puts {value.kind.name} in a field that holds {field.name}")
    scope.write(f"{owner}.{name} = {converted(value, field)}")


def _assignment(scope: Scope, node: ast.Assign) -> None:
    match node:
        case ast.Assign([ast.Name(name)], ast.Lambda() as function):
            scope.bind(name, InnerFunction(closures.as_definition(function)))
        case ast.Assign([target], value):
            _assign(scope, target, scope.value(value))
        case _:
            shared = scope.kept(scope.value(node.value))
            for target in node.targets:
                _assign(scope, target, shared)


def _annotated_assignment(scope: Scope, node: ast.AnnAssign) -> None:
    if node.value is not None:
        _assign(scope, node.target, scope.value(node.value))


def _augmented_assignment(scope: Scope, node: ast.AugAssign) -> None:
    operation = OPERATORS[type(node.op)]
    if isinstance(node.target, ast.Subscript):
        owner = scope.kept(scope.operand(node.target.value))
        place = [_kept_index(scope, index) for index in indices(scope, node.target.slice)]
        old = scope.kept(known(containers.get_item(scope, owner, place)))
        new = known(operators.in_place(scope, operation, old, scope.operand(node.value)))
        scope.write(containers.set_item(scope, owner, place, scope.kept(new)))
    elif isinstance(node.target, ast.Attribute):
        owner = scope.kept(scope.operand(node.target.value))
        new = operators.in_place(scope, operation, *map(scope.operand, (node.target, node.value)))
        _set_field(scope, owner, node.target.attr, new)
    else:
        old = scope.kept(scope.operand(node.target))
        new = operators.in_place(scope, operation, old, scope.operand(node.value))
        _assign(scope, node.target, new)


def _kept_index(scope: Scope, index: Value) -> Value:
    if index.kind == SLICE:
        return slice_of([part if part.kind == NONE else scope.kept(part) for part in index.parts])
    return scope.kept(index)


def _deletion(scope: Scope, node: ast.Delete) -> None:
    for target in node.targets:
        if not isinstance(target, ast.Subscript):
            raise NotCompilable("compiled code has `del` only for an item of a list or a dict")
        owner = present(scope.value(target.value))
        pop = methods.rule_for(scope, owner, "pop")
        scope.write(pop(scope, owner, scope.operand(target.slice)).code)


def _inner_function(scope: Scope, node: ast.FunctionDef) -> None:
    if node.decorator_list:
        raise NotCompilable("compiled code has no decorators")
    scope.bind(node.name, InnerFunction(node))


def _global(scope: Scope, node: ast.Global) -> None:
    if scope.local_names.intersection(node.names):
        raise NotCompilable("compiled code cannot set a global; return the value instead")


# Branches and loops


def _if(scope: Scope, node: ast.If) -> None:
    test = condition(scope, node.test)
    if test.literal is not None:  # so that `if DEBUG:` may hold anything
        _translate_block(scope, node.body if test.literal else node.orelse)
        return
    before = scope.variables
    with scope.block(f"if {test}:"):
        _translate_block(scope, node.body)
    after_body, scope.variables = scope.variables, before
    with scope.block("else:"):
        _translate_block(scope, node.orelse)
    scope.variables = merged(after_body, scope.variables)


def _enter_loop(scope: Scope, node: ast.For | ast.While) -> None:
    """Add what earlier passes found at the end of the loop's body to what holds before it."""
    scope.variables = merged(scope.frame.memory.get(node), scope.variables)
    scope.frame.memory[node] = scope.variables


def _finish_loop(scope: Scope, node: ast.For | ast.While, when_exhausted: Variables) -> None:
    loop = scope.loops.pop()
    at_head = merged(scope.frame.memory[node], merged(scope.variables, loop.at_continue))
    if at_head != scope.frame.memory[node]:
        scope.frame.memory[node] = at_head
        scope.program.progress.has_changed = True
    scope.variables = when_exhausted
    with scope.block("else:"):
        _translate_block(scope, node.orelse)
    scope.variables = merged(scope.variables, loop.at_break)


def _for(scope: Scope, node: ast.For) -> None:
    code, items = "None", Stream(UNKNOWN)
    with scope.translating(node):
        code, items = containers.stream(scope.value(node.iter))
    item = Value(scope.new_temporary(), items.item)
    _enter_loop(scope, node)
    when_exhausted = scope.variables
    scope.loops.append(Loop())
    with scope.block(f"for {item} in {code}:"), scope.looping_over(items.sources):
        with scope.translating(node):
            _assign(scope, node.target, item)
        _translate_block(scope, node.body)
    _finish_loop(scope, node, when_exhausted)


def _while(scope: Scope, node: ast.While) -> None:
    _enter_loop(scope, node)
    test = condition(scope, node.test)
    when_exhausted = None if test.literal else scope.variables
    scope.loops.append(Loop())
    with scope.block(f"while {test}:"):
        _translate_block(scope, node.body)
    _finish_loop(scope, node, when_exhausted)


def _break(scope: Scope, node: ast.Break) -> None:
    scope.loops[-1].at_break = merged(scope.loops[-1].at_break, scope.variables)
    _leave(scope, "break")


def _continue(scope: Scope, node: ast.Continue) -> None:
    scope.loops[-1].at_continue = merged(scope.loops[-1].at_continue, scope.variables)
    _leave(scope, "continue")


def _leave(scope: Scope, code: str) -> None:
    """Write a statement after which nothing in its block is reached."""
    scope.write(code)
    scope.variables = None


# Leaving the function


def _return(scope: Scope, node: ast.Return) -> None:
    caller = scope.frame.caller
    if node.value is None:
        _return_value(scope, Value("None", NONE))
    elif caller is not None and caller.is_entry:
        _return_value(scope, _final_result(scope, node.value))
    else:
        _return_value(scope, scope.value(node.value))


def _final_result(scope: Scope, node: ast.expr) -> Value:
    """What the outermost function returns. Its caller may loop over that, as over `move_gen`'s."""
    if generator := calls.generator_in(scope, node):
        return calls.consume(scope, generator, prelude.list_of)
    value = scope.value(node)
    if isinstance(value.kind, Stream) or containers.is_set(without_none(value.kind)):
        return scope.call(prelude.list_of, value)
    return value


def _return_value(scope: Scope, value: Value) -> None:
    result = join(scope.frame.result, storable(value).kind)
    if result != scope.frame.result:
        scope.frame.result = result
        scope.program.progress.has_changed = True
    _leave(scope, f"return {converted(value, result)}")


def _raise(scope: Scope, node: ast.Raise) -> None:
    """The error keeps its nearest built-in class, and loses its message."""
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    cls = raised and scope.global_value(raised)
    if not (isinstance(cls, type) and issubclass(cls, Exception)):
        raise NotCompilable("compiled code can raise only a class of error, such as ValueError")
    built_in = next(base for base in cls.__mro__ if getattr(builtins, base.__name__, None) is base)
    _leave(scope, f"raise {built_in.__name__}")


def _expression(scope: Scope, node: ast.Expr) -> None:
    if not isinstance(node.value, ast.Constant):  # such as a docstring
        scope.write(scope.value(node.value).code)


_RULES: dict[type, Callable[[Scope, Any], None]] = {
    ast.Assign: _assignment,
    ast.AnnAssign: _annotated_assignment,
    ast.AugAssign: _augmented_assignment,
    ast.Delete: _deletion,
    ast.FunctionDef: _inner_function,
    ast.Global: _global,
    ast.If: _if,
    ast.For: _for,
    ast.While: _while,
    ast.Break: _break,
    ast.Continue: _continue,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Assert: lambda scope, node: scope.write(f"assert {condition(scope, node.test)}"),
    ast.Expr: _expression,
    ast.Pass: lambda scope, node: None,
}
