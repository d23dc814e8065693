"""A file's parameters: the numbers, strings and booleans that it assigns at its top level.

A setting is put into the syntax tree before the file runs, so whatever is worked out from it
follows. Finding them runs nothing, since the file may belong in a sandbox.
"""

import ast
import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from plycourt_protocol.common.errors import InputError, unknown
from plycourt_protocol.common.options import true_or_false

Settings = Mapping[str, str]
"""New values for parameters, by name, each as the user wrote it."""

NO_SETTINGS: Settings = {}
MAX_WHOLE_NUMBER = 2**63

_KINDS = {kind.__name__: kind for kind in (int, float, bool, str)}


class Parameter(NamedTuple):
    """A number, string or boolean that a file assigns at its top level, and a user may set."""

    name: str
    kind: type
    value: Any
    """Its value in the file, or None if that is an expression and not a literal."""
    places: list[ast.expr]
    """The expressions that are assigned to it, all of which a setting replaces."""

    def read(self, text: str) -> Any:
        """Convert the text of a setting to this parameter's type, or raise `InputError`."""
        if self.kind is bool:
            return true_or_false(text)
        if self.kind is str:
            is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
            return text[1:-1] if is_quoted else text
        with suppress(ValueError):
            if self.kind is int and abs(int(text)) < MAX_WHOLE_NUMBER:
                return int(text)
        number = math.nan
        with suppress(ValueError):
            number = float(text)
        if math.isnan(number) or (self.kind is int and abs(number) >= MAX_WHOLE_NUMBER):
            raise InputError(f'"{text}" is not a number that {self.name} can hold')
        if self.kind is int and not number.is_integer():
            raise InputError(
                f"{self.name} is a whole number, and the nearest to {text} is {round(number)}. For "
                f"fractions, give it a decimal point in the file: {self.name} = {self.value or 1}.0"
            )
        return self.kind(number)


def parameters_of(tree: ast.Module) -> dict[str, Parameter]:
    """Find a file's parameters, by name."""
    found: dict[str, Parameter] = {}
    for name, value in _assignments(tree):
        if name.startswith("__") or name in mentions(value):  # as in WEIGHT = 2 * WEIGHT
            continue
        if name in found:
            found[name].places.append(value)
        elif kind := _kind_of(value, found):
            found[name] = Parameter(name, kind, _literal(value), [value])
    return found


def parameter_named(name: str, tree: ast.Module, owner: str) -> Parameter:
    """Find a parameter of the file called `owner`, or raise `InputError` to say why not."""
    found = parameters_of(tree)
    if name in found:
        return found[name]
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    if any(name == (alias.asname or alias.name) for node in imports for alias in node.names):
        raise InputError(f"{name} is imported into {owner}; to set it, assign it there instead")
    if name in dict(_assignments(tree)):
        raise InputError(
            f"{name} in {owner} is not a plain number, string or boolean. Give the part that "
            f"should vary a name of its own, as in CENTRE = 3, and make {name} from that"
        )
    raise unknown(f"parameter of {owner},", name, found)


def apply_settings(tree: ast.Module, settings: Settings, owner: str) -> ast.Module:
    """Put the settings' values into the tree, which is changed in place and returned.

    Raises `InputError` for a name that is no parameter, or a value that does not suit it.
    """
    values: dict[ast.expr, Any] = {}
    for name, text in settings.items():
        parameter = parameter_named(name, tree, owner)
        try:
            values |= dict.fromkeys(parameter.places, parameter.read(text))
        except InputError as error:
            raise InputError(f"set.{name}: {error}") from None

    class Setter(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            if node in values:
                return ast.copy_location(ast.Constant(values[node]), node)
            return self.generic_visit(node)

    return Setter().visit(tree) if values else tree


def affected_by(tree: ast.Module, names: Collection[str]) -> set[str]:
    """Return these names, and every name whose value may depend on them.

    In doubt, a name is included.
    """
    statements = [(mentions(statement), set(_changed_by(statement))) for statement in tree.body]
    affected = set(names)
    before = 0
    while len(affected) > before:
        before = len(affected)
        affected.update(*(changed for read, changed in statements if read & affected))
    return affected


def mentions(node: ast.AST) -> set[str]:
    """Return the name of every variable that appears within a node."""
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _assignments(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                yield from _pairs(target, value)
            case ast.If(ast.Compare(ast.Name("__name__"))):
                continue
            case ast.If() | ast.Try() | ast.With() | ast.ExceptHandler():
                yield from _assignments(child)


def _pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    match target, value:
        case ast.Name(name), _:
            yield name, value
        case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
            for pair in zip(targets, values, strict=True):
                yield from _pairs(*pair)


def _kind_of(node: ast.expr, known: Mapping[str, Parameter]) -> type | None:
    match node:
        case ast.Constant(value) if type(value) in _KINDS.values():
            return type(value)
        case ast.Name(name) if name in known:
            return known[name].kind
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            return _kind_of(operand, known)
        case ast.Call(ast.Name(name)):
            return _KINDS.get(name)
        case ast.Attribute(ast.Name("math")) | ast.Call(ast.Attribute(ast.Name("math"), "sqrt")):
            return float
        case ast.BinOp(left, operator, right):
            kinds = {_kind_of(left, known), _kind_of(right, known)}
            if kinds <= {int, float}:
                return float if float in kinds or isinstance(operator, ast.Div) else int
    return None


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None


def _changed_by(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                yield name
            case ast.Subscript(whole, _, ast.Store()) | ast.Expr(ast.Call() as whole):
                yield from mentions(whole)
