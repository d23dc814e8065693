"""The expressions that are accepted, and the translation of each. Any other is refused."""

import ast
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from plycourt_agents.native.reach import is_library
from plycourt_agents.native.translation import (
    arrays,
    calls,
    closures,
    containers,
    games,
    numbers,
    operators,
    prelude,
)
from plycourt_agents.native.translation.kinds import (
    BOOL,
    INT,
    NONE,
    SLICE,
    UNKNOWN,
    Array,
    ConstantMap,
    ConstantTable,
    GameOf,
    InnerFunction,
    Maybe,
    NotCompilable,
    Number,
    Record,
    TupleOf,
    join,
    join_all,
)
from plycourt_agents.native.translation.numbers import OPERATORS
from plycourt_agents.native.translation.scope import NOT_GLOBAL, Scope
from plycourt_agents.native.translation.values import (
    Value,
    assigned,
    converted,
    known,
    literal,
    present,
    storable,
    tuple_of,
)

_REFUSED: dict[type, str] = {
    ast.GeneratorExp: (
        "compiled code has generators only directly within sum, any, all, min, max, sorted, list "
        "and set; use a list comprehension"
    ),
    ast.Yield: "compiled code has no generator functions; build a list, and return it",
    ast.YieldFrom: "compiled code has no generator functions; build a list, and return it",
    ast.JoinedStr: "compiled code cannot make text; use numbers",
}


def translate(scope: Scope, node: ast.expr) -> Value:
    """Translate an expression by the rule for its type of node, or refuse it if there is none."""
    if type(node) not in _RULES:
        raise NotCompilable(_REFUSED.get(type(node), "compiled code has no such expression"))
    return _RULES[type(node)](scope, node)


def condition(scope: Scope, node: ast.expr) -> Value:
    """The truth of an expression. The parts of `a and b` may then be of different kinds."""
    with scope.translating(node):
        if isinstance(node, ast.BoolOp):
            return _and_or(scope, node, condition)
        return containers.truth(scope, translate(scope, node))
    return Value("unknown", BOOL)


# Names and attributes


def _name(scope: Scope, node: ast.Name) -> Value:
    if (value := scope.global_value(node)) is not NOT_GLOBAL:
        return scope.program.constant(value)
    variable = scope.read(node.id)
    if isinstance(variable.kind, InnerFunction):
        return calls.closure_value(scope, variable.kind.definition)
    return variable


def _attribute(scope: Scope, node: ast.Attribute) -> Value:
    if (value := scope.global_value(node)) is not NOT_GLOBAL:
        if is_library(scope.global_value(node.value)) and not isinstance(value, int | float):
            raise NotCompilable(f"compiled code cannot use {ast.unparse(node)} as a value")
        return scope.program.constant(value)
    owner, name = present(scope.value(node.value)), node.attr
    match owner.kind:
        case GameOf():
            return games.attribute(owner, name)
        case Array():
            return arrays.attribute(owner, name)
        case TupleOf(items, cls) if name in getattr(cls, "_fields", ()):
            return Value(f"{owner}.{name}", items[cls._fields.index(name)])  # type: ignore[attr-defined]
        case Record(_, fields) if name in dict(fields):
            return Value(f"{owner}.{name}", dict(fields)[name])
    raise containers.no_such(f".{name}", owner.kind)


def _assignment(scope: Scope, node: ast.NamedExpr) -> Value:
    value, name = storable(scope.value(node.value)), node.target.id
    scope.bind(name, value.kind)
    code = assigned(f"v_{name}", value)
    if name in scope.frame.may_be_unset:
        code = f"when_set({assigned(f'is_set_{name}', True)}, {code})"
    return Value(code, value.kind)


# Operators


def _binary(scope: Scope, node: ast.BinOp) -> Value:
    if isinstance(node.op, ast.BitAnd) and (_is_shift(node.left) or _is_shift(node.right)):
        return _masked_shift(scope, node)
    a, b = scope.value(node.left), scope.value(node.right)
    return operators.binary(scope, OPERATORS[type(node.op)], a, b)


def _is_shift(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.LShift)


def _masked_shift(scope: Scope, node: Any) -> Value:
    """`mask & bits << places`, which may lose high bits without being an overflow."""
    both, shifted = OPERATORS[ast.BitAnd], OPERATORS[ast.LShift]
    if _is_shift(node.right):
        mask, bits, places = map(scope.operand, (node.left, node.right.left, node.right.right))
        code = f"masked_shift({mask}, {bits}, {places})"
        plain = operators.binary(scope, both, mask, operators.binary(scope, shifted, bits, places))
    else:
        bits, places, mask = map(scope.operand, (node.left.left, node.left.right, node.right))
        code = f"shift_masked({bits}, {places}, {mask})"
        plain = operators.binary(scope, both, operators.binary(scope, shifted, bits, places), mask)
    return Value(code, INT) if mask.kind == bits.kind == places.kind == INT else plain


def _unary(scope: Scope, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        truth = condition(scope, node.operand)
        if truth.literal is not None:
            return literal(not truth.literal)
        return Value(f"(not {truth})", BOOL)
    return operators.unary(OPERATORS[type(node.op)], scope.value(node.operand))


def _and_or(
    scope: Scope, node: ast.BoolOp, part: Callable[[Scope, ast.expr], Value] = Scope.value
) -> Value:
    values = [part(scope, node.values[0])]
    for later in node.values[1:]:
        with scope.sometimes():
            values.append(part(scope, later))
    match node.op, values:
        case ast.Or(), [Value(kind=Maybe()) as first, last] if last.literal is not None:
            return scope.call(prelude.first_true, first, last)
    kind = join_all([value.kind for value in values])
    if not (kind == UNKNOWN or isinstance(kind, Number)):
        raise NotCompilable(f"compiled code has `and` and `or` for {kind.name} only within a test")
    word = " and " if isinstance(node.op, ast.And) else " or "
    return Value(f"({word.join(converted(value, kind).code for value in values)})", kind)


def _comparison(scope: Scope, node: ast.Compare) -> Value:
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as operation], [ast.List([])]):
            items = scope.operand(left)  # `[]` has no kind of item to compare with its own
            if containers.sequence_class(items.kind) is list:
                return operators.compared(scope, operation, containers.length(items), literal(0))
    operands = [scope.value(node.left), _searched(scope, node.ops[0], node.comparators[0])]
    if len(node.ops) == 1:
        return operators.compared(scope, node.ops[0], *map(known, operands))
    for later in node.comparators[1:]:
        with scope.sometimes():
            operands.append(scope.value(later))
    if not all(type(each) in OPERATORS for each in node.ops):
        raise NotCompilable("compiled code cannot chain `in` or `is`; join the tests with `and`")
    operations = [OPERATORS[type(each)] for each in node.ops]
    return numbers.compared(operations, [present(operand) for operand in operands])


def _searched(scope: Scope, operation: ast.cmpop, node: ast.expr) -> Value:
    """The right side of a comparison. For `x in [a, b]` or `x in {a, b}`, a tuple does as well."""
    if isinstance(operation, ast.In | ast.NotIn) and isinstance(node, ast.List | ast.Set):
        items = _items(scope, node)
        if items and all(isinstance(item.kind, Number | TupleOf) for item in items):
            return tuple_of(items)
    return scope.value(node)


def _choice(scope: Scope, node: ast.IfExp) -> Value:
    test = condition(scope, node.test)
    if test.literal is not None:
        return scope.value(node.body if test.literal else node.orelse)
    with scope.sometimes():
        chosen = scope.value(node.body)
    with scope.sometimes():
        other = scope.value(node.orelse)
    kind = join(chosen.kind, other.kind)
    return Value(f"({converted(chosen, kind)} if {test} else {converted(other, kind)})", kind)


# Containers


def _items(scope: Scope, node: ast.Tuple | ast.List | ast.Set) -> list[Value]:
    return [storable(item) for each in node.elts for item in calls.expanded(scope, each)]


def _written_constant(scope: Scope, node: ast.expr) -> Value | None:
    """A dict of literals as a constant, which need not be built at each call."""
    try:
        return scope.program.constant(ast.literal_eval(node))
    except (ValueError, TypeError, NotCompilable):
        return None


def _dict(scope: Scope, node: ast.Dict) -> Value:
    table = None if node in scope.program.changed_dicts else _written_constant(scope, node)
    match table:
        case Value(kind=ConstantMap(value=ConstantTable() | ConstantMap())):
            pass  # its values might be changed
        case Value(code, ConstantMap() as kind):
            return Value(code, replace(kind, display=node))
    pairs = []
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            raise NotCompilable("compiled code has no ** in a dict; copy it with a loop")
        pairs.append((scope.operand(key), scope.operand(value)))
    return containers.new_dict(scope, pairs)


def indices(scope: Scope, node: ast.expr) -> list[Value]:
    """What stands between the brackets of a subscript."""
    parts = node.elts if isinstance(node, ast.Tuple) and len(node.elts) > 1 else [node]
    return [scope.operand(part) for part in parts]


def _slice(scope: Scope, node: ast.Slice) -> Value:
    limits = [
        numbers.as_index(scope.value(limit)) if limit else Value("", NONE)
        for limit in (node.lower, node.upper, node.step)
    ]
    return slice_of(limits)


def slice_of(limits: list[Value]) -> Value:
    """Make the value of a slice from its start, stop and step."""
    return Value(":".join(limit.code for limit in limits), SLICE, tuple(limits))


def _subscript(scope: Scope, node: ast.Subscript) -> Value:
    container = scope.value(node.value)
    return containers.get_item(scope, container, indices(scope, node.slice))


_RULES: dict[type, Callable[[Scope, Any], Value]] = {
    ast.Constant: lambda scope, node: scope.program.constant(node.value),
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.NamedExpr: _assignment,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _and_or,
    ast.Compare: _comparison,
    ast.IfExp: _choice,
    ast.Call: calls.call,
    ast.Lambda: lambda scope, node: calls.closure_value(scope, closures.as_definition(node)),
    ast.Tuple: lambda scope, node: tuple_of(_items(scope, node)),
    ast.List: lambda scope, node: containers.new_list(scope, _items(scope, node)),
    ast.Set: lambda scope, node: containers.new_set(scope, _items(scope, node)),
    ast.Dict: _dict,
    ast.ListComp: lambda scope, node: calls.consume(scope, node, prelude.list_of),
    ast.SetComp: lambda scope, node: calls.consume(scope, node, prelude.set_of),
    ast.DictComp: lambda scope, node: calls.consume(scope, node, prelude.dict_of),
    ast.Subscript: _subscript,
    ast.Slice: _slice,
}
