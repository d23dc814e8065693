"""Splitting a module's source into definitions, each with its text and the names that it uses."""

import ast
import re
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from symtable import SymbolTable, symtable
from typing import NamedTuple

# What is said to linters, or of the compiler, means nothing in a one-file program.
_FOR_TOOLS = re.compile(r"  # (noqa|type: ignore).*|\s+Compiled code [^.\"]*\.")
_ONE_LINE_DOCSTRING = re.compile(r'("""[^\n"]+)\n\s*"""')


class Import(NamedTuple):
    """One imported name: `import module` or `from module import name`, perhaps with `as alias`."""

    module: str
    name: str | None
    """None for `import module`."""
    alias: str | None = None


@dataclass(eq=False)
class Piece:
    """One definition. A class's piece is its head and fields, and each method is a piece apart."""

    name: str
    text: str
    names: set[str]
    """The globals that it uses."""
    attributes: set[str]
    """Each name that follows a dot in it. One that is called is also there with `()` added."""
    fields: set[str]
    """The names of a class's fields."""
    is_block: bool
    """Whether it is a class or a function."""
    spaced: bool
    """Whether a blank line comes before it."""
    methods: list["Piece"] = field(default_factory=list)


@dataclass(eq=False)
class Source:
    """A module: its docstring, and its definitions and imports by the names that they bind."""

    name: str
    about: str
    pieces: dict[str, Piece]
    imports: dict[str, Import]


@cache
def read_source(module: str) -> Source:
    """Read and split the source of the module with this dotted name."""
    spec = find_spec(module)
    assert spec is not None
    assert spec.origin is not None
    text = Path(spec.origin).read_text(encoding="utf-8")
    tree, lines = ast.parse(text), text.split("\n")
    source = Source(module, _FOR_TOOLS.sub("", ast.get_docstring(tree) or ""), {}, {})
    for place, node in enumerate(tree.body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            source.imports |= _imports(node)
        elif names := _defined_names(node):
            piece = _piece(names[0], node, _last_line(tree.body, place), lines)
            source.pieces |= dict.fromkeys(names, piece)
    return source


def _imports(node: ast.Import | ast.ImportFrom) -> dict[str, Import]:
    if isinstance(node, ast.Import):
        return {
            each.asname or each.name.partition(".")[0]: Import(each.name, None, each.asname)
            for each in node.names
        }
    return {
        each.asname or each.name: Import(node.module or "", each.name, each.asname)
        for each in node.names
    }


def _defined_names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return [part.id for each in targets for part in ast.walk(each) if isinstance(part, ast.Name)]


def _last_line(body: list[ast.stmt], place: int) -> int:
    """Return the line on which a statement ends, counting the docstring that may follow it."""
    node, *following = body[place : place + 2]
    if following and isinstance(after := following[0], ast.Expr):
        node = after if isinstance(after.value, ast.Constant) else node
    return node.end_lineno or node.lineno


def _piece(name: str, node: ast.stmt, last: int, lines: list[str]) -> Piece:
    first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", []))]) - 1
    while lines[first - 1].lstrip().startswith("#"):
        first -= 1
    methods, members = [], node.body if isinstance(node, ast.ClassDef) else []
    functions = [each for each in members if isinstance(each, ast.FunctionDef)]
    if isinstance(node, ast.ClassDef):
        methods = [_piece(each.name, each, each.end_lineno or 0, lines) for each in functions]
        node.body = [each for each in node.body if each not in functions] or [ast.Pass()]
        last = getattr(node.body[-1], "end_lineno", None) or node.lineno
    text = _ONE_LINE_DOCSTRING.sub(r'\1"""', _FOR_TOOLS.sub("", "\n".join(lines[first:last])))
    return Piece(
        name,
        text,
        _globals(symtable(ast.unparse(node), name, "exec")),
        attributes_in(node),
        fields={name for each in members if each not in functions for name in _defined_names(each)},
        is_block=isinstance(node, ast.FunctionDef | ast.ClassDef),
        spaced=not lines[first - 1].strip(),
        methods=methods,
    )


def attributes_in(node: ast.AST) -> set[str]:
    """Return each name that follows a dot in `node`. One that is called is there with `()` too."""
    parts = list(ast.walk(node))
    called = [part.func for part in parts if isinstance(part, ast.Call)]
    attributes = {part.attr for part in parts if isinstance(part, ast.Attribute)}
    return attributes | {f"{part.attr}()" for part in called if isinstance(part, ast.Attribute)}


def _globals(table: SymbolTable) -> set[str]:
    own = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return own.union(*map(_globals, table.get_children()))
