"""The rules for single numbers: Python's bools, ints and floats, and numpy's.

The class of a result is found by asking the interpreter, with 1 of each class for the operands.
The operation is then done in 64 bits, with a guard wherever that could give another value.
"""

import ast
import operator
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from plycourt_agents.native.translation.kinds import (
    BOOL,
    FLOAT,
    FLOATS,
    INT,
    NUMBERS,
    SMALL_INTS,
    NotCompilable,
    Number,
    number,
)
from plycourt_agents.native.translation.values import Value, converted, literal, present


class Operator(NamedTuple):
    """One of Python's operators, with the functions that do its work for each kind of operand."""

    symbol: str
    function: Callable[..., Any]
    ufunc: str
    """The numpy function that does it for arrays."""
    for_ints: str = ""
    """The function in `runtime` that does it for ints, where the machine's own may be wrong."""


OPERATORS: dict[type, Operator] = {
    ast.Add: Operator("+", operator.add, "add", "add"),
    ast.Sub: Operator("-", operator.sub, "subtract", "subtract"),
    ast.Mult: Operator("*", operator.mul, "multiply", "multiply"),
    ast.Div: Operator("/", operator.truediv, "true_divide"),
    ast.FloorDiv: Operator("//", operator.floordiv, "floor_divide", "floor_divide"),
    ast.Mod: Operator("%", operator.mod, "remainder"),
    ast.Pow: Operator("**", operator.pow, "power", "power"),
    ast.LShift: Operator("<<", operator.lshift, "", "shift_left"),
    ast.RShift: Operator(">>", operator.rshift, "", "shift_right"),
    ast.BitAnd: Operator("&", operator.and_, "bitwise_and"),
    ast.BitOr: Operator("|", operator.or_, "bitwise_or"),
    ast.BitXor: Operator("^", operator.xor, "bitwise_xor"),
    ast.MatMult: Operator("@", operator.matmul, ""),
    ast.USub: Operator("-", operator.neg, "negative"),
    ast.UAdd: Operator("+", operator.pos, "positive"),
    ast.Invert: Operator("~", operator.invert, "invert"),
    ast.Eq: Operator("==", operator.eq, "equal"),
    ast.NotEq: Operator("!=", operator.ne, "not_equal"),
    ast.Lt: Operator("<", operator.lt, "less"),
    ast.LtE: Operator("<=", operator.le, "less_equal"),
    ast.Gt: Operator(">", operator.gt, "greater"),
    ast.GtE: Operator(">=", operator.ge, "greater_equal"),
}


def classes_of(value: Value) -> Number:
    """The kind of a value that must be a number."""
    if not isinstance(value.kind, Number):
        raise NotCompilable(f"it needs a number, and has {value.kind.name}")
    return value.kind


def result_kind(name: str, function: Callable[..., Any], *operands: Value) -> Number:
    """The classes that `function` returns for operands of these kinds."""
    classes = set()
    for given in product(*(classes_of(operand).classes for operand in operands)):
        try:
            classes.add(type(function(*(cls(1) for cls in given))))
        except (TypeError, AttributeError):
            kinds = " and ".join(operand.kind.name for operand in operands)
            raise NotCompilable(f"{name} does not work for {kinds}; convert with int()") from None
    for cls in classes - NUMBERS:
        raise NotCompilable(
            f"{name} gives a {cls.__name__} here; convert with int() or float() first"
        )
    return Number(frozenset(classes))


def as_int(value: Value) -> Value:
    """A number whose storage is not float, as 64 bits."""
    return converted(value, INT)


def as_float(value: Value) -> Value:
    """Convert a number to a float, and refuse any other value."""
    value = present(value)
    classes_of(value)  # refuses what is no number
    return converted(value, FLOAT)


def as_index(value: Value) -> Value:
    """A value that must be an int, as a list's index or a range's end must."""
    value = present(value)
    kind = value.kind
    if not isinstance(kind, Number) or kind.classes & {np.bool_, *FLOATS}:
        raise NotCompilable(f"it needs an int, and has {kind.name}; use int(), or // to divide")
    return as_int(value)


def truncated(value: Value) -> Value:
    """`int(value)`."""
    if classes_of(value).storage is float:
        return Value(f"truncated({exactly(value)})", INT)
    return as_int(value)


def exactly(value: Value) -> Value:
    """The value, guarded if it may be an int that has lost digits by being held as a float."""
    kind = classes_of(value)
    if kind.storage is float and kind.may_be_whole:
        return Value(f"exact({as_float(value)})", kind)
    return value


def within_range(value: Value, result: Number) -> Value:
    """The value, guarded against leaving the range of any small int that the result may be."""
    limits: list[Any] = [np.iinfo(cls) for cls in result.classes & SMALL_INTS]
    if not limits:
        return value
    lowest, highest = max(each.min for each in limits), min(each.max for each in limits)
    return Value(f"within({value}, {lowest}, {highest})", value.kind)


def binary(operation: Operator, a: Value, b: Value) -> Value:
    """Translate an operator between two numbers."""
    result = result_kind(f"`{operation.symbol}`", operation.function, a, b)
    if operation.symbol == "+" and np.bool_ in result.classes:
        raise NotCompilable(
            "numpy adds two of its bools as `or`, so True + True is not 2; use int()"
        )
    if operation.symbol == "**" and (b.literal or 0) < 0 and result == INT:
        result = FLOAT
    if result.storage is float:
        return _for_floats(operation, a, b, result)
    left, right = (within_range(as_int(each), result) for each in (a, b))
    if operation.for_ints:
        code = f"{operation.for_ints}({left}, {right})"
    else:
        code = f"({left} {operation.symbol} {right})"
    return converted(within_range(Value(code, INT), result), result)


def _for_floats(operation: Operator, a: Value, b: Value, result: Number) -> Value:
    """The result is held as a float, but in the interpreter it may sometimes be an int."""
    left, right = as_float(a), as_float(b)
    if result.may_be_whole:
        left, right = (
            within_range(Value(f"exact({each})", FLOAT), result) for each in (left, right)
        )
    if operation.symbol != "**":
        code = f"({left} {operation.symbol} {right})"
    elif result.may_be_whole and result.may_be_numpy:  # numpy's ints have no negative powers
        code = f"finite({left} ** within({right}, 0, math.inf))"
    else:
        code = f"finite({left} ** {right})"
    return within_range(exactly(Value(code, result)), result)


def unary(operation: Operator, value: Value) -> Value:
    """Translate `-`, `+` or `~` before a number."""
    result = result_kind(f"`{operation.symbol}`", operation.function, value)
    if value.literal is not None and operation.symbol == "-":
        return literal(-value.literal)
    if np.bool_ in result.classes:
        if len(result.classes) > 1:
            raise NotCompilable(
                "`~` means `not` for numpy's bools alone; write `not`, or use int()"
            )
        return Value(f"(not {value})", result)
    if result.storage is float:
        code = f"({operation.symbol}{as_float(value)})"
    elif operation.symbol == "-":
        code = f"subtract(0, {as_int(value)})"
    else:
        code = f"({operation.symbol}{as_int(value)})"
    return within_range(Value(code, result), result)


def absolute(value: Value) -> Value:
    """Translate `abs()` of a number."""
    result = result_kind("abs", abs, value)
    if result.storage is float:
        return within_range(Value(f"abs({as_float(value)})", result), result)
    return converted(within_range(Value(f"absolute({as_int(value)})", INT), result), result)


def rounded(value: Value, digits: Value | None = None) -> Value:
    """`round(value, digits)`."""
    kind = classes_of(value)
    if digits is None:
        result_kind("round", round, value)
        if kind.storage is float:
            return truncated(Value(f"np.rint({as_float(value)})", kind))
        return as_int(value)
    result = result_kind("round", lambda each: round(each, 1), value)
    by_python, by_numpy = kind.classes != {np.float64}, np.float64 in kind.classes
    code = f"rounded({as_float(value)}, {as_index(digits)}, {by_python}, {by_numpy})"
    return converted(Value(code, FLOAT), result)


def compared(operations: list[Operator], operands: list[Value]) -> Value:
    """A comparison of numbers, or a chain of them."""
    kinds = [classes_of(operand) for operand in operands]
    result = BOOL
    if any(kind.may_be_numpy for kind in kinds):
        is_numpy = len(kinds) == 2 and any(not kind.classes & {bool, int, float} for kind in kinds)
        result = number(np.bool_) if is_numpy else number(bool, np.bool_)
    if all(kind.storage is not float for kind in kinds):
        operands = [as_int(operand) for operand in operands]
    elif len(kinds) > 2:
        operands = [as_float(exactly(operand)) for operand in operands]
    elif all(kind.may_be_whole for kind in kinds):
        a, b = map(as_float, operands)
        return Value(f"operator.{operations[0].function.__name__}(*told_apart({a}, {b}))", result)
    else:
        operands = [as_float(operand) for operand in operands]
    code = operands[0].code
    for operation, operand in zip(operations, operands[1:], strict=True):
        code += f" {operation.symbol} {operand}"
    return Value(f"({code})", result)
