"""What a game file's code can reach: its own functions, and the names that those use.

The source is read, so a branch counts however rarely it is taken. What a name stands for is looked
up in the loaded file, so `from random import randint as roll` is understood.
"""

import ast
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from inspect import getattr_static
from itertools import islice
from types import FunctionType, MethodType
from typing import Any, NamedTuple

Function = ast.FunctionDef | ast.Lambda

CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
MAX_TABLE_ITEMS = 100  # that are looked at for functions, in a list or a dict
MAX_WRAPPING_DEPTH = 4

UNKNOWN = object()
"""The value of a name that is known only while its function runs."""


class NameUse(NamedTuple):
    """A name in the source, like `random.randint`, with what it stands for."""

    node: ast.Name | ast.Attribute
    value: Any
    call: ast.Call | None
    """The call, if the name is being called."""


class ReachableCode:
    """A game file's source, beside the `names` that running it has defined.

    An import within a function has not been run, so it is followed only to one of `libraries`.
    """

    def __init__(self, source: str, names: Mapping[str, Any], libraries: Iterable[str]) -> None:
        self._tree, self._names, self._libraries = ast.parse(source), names, set(libraries)
        nodes = list(ast.walk(self._tree))
        self._functions = [node for node in nodes if isinstance(node, Function)]
        self._methods = [
            (owner.name, node)
            for owner in nodes
            if isinstance(owner, ast.ClassDef)
            for node in owner.body
            if isinstance(node, ast.FunctionDef)
        ]
        self._calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
        self._attributes: dict[str, Any] = {}  # of the file's classes, and of its global objects
        for value in names.values():
            if self._is_the_files(value if isinstance(value, type) else type(value)):
                self._attributes.update(getattr(value, "__dict__", {}))

    def while_loading(self) -> list[NameUse]:
        """The names that may be used as the file loads."""
        return self._follow(list(self._uses(_run_on_loading(self._tree), {})), skipping=[])

    def from_function(self, name: str, skipping: str | None = None) -> list[NameUse]:
        """The names that a call of the file's function may use, other than through `skipping`."""
        skipped = self._functions_in(self._names.get(skipping)) if skipping else []
        starts = self._functions_in(self._names.get(name))
        return self._follow([use for start in starts for use in self._uses_in(start)], skipped)

    def from_special_methods(self) -> list[NameUse]:
        """The names that hashing, comparing or writing a state or a move may use."""
        starts = [
            method
            for _, method in self._methods
            if method.name.startswith("__") and method.name not in CONSTRUCTORS
        ]
        return self._follow([use for start in starts for use in self._uses_in(start)], skipping=[])

    def _follow(self, uses: list[NameUse], skipping: list[Function]) -> list[NameUse]:
        """These uses, and those of every function of the file's that they lead to."""
        visited = set(skipping)
        for use in uses:  # which grows meanwhile
            for function in self._functions_meant_by(use):
                if function not in visited:
                    visited.add(function)
                    uses.extend(self._uses_in(function))
        return uses

    def _functions_meant_by(self, use: NameUse) -> Iterator[Function]:
        yield from self._functions_in(use.value)
        is_constructed = use.call is not None and isinstance(use.value, type)
        classes = [base.__name__ for base in use.value.__mro__] if is_constructed else []
        for owner, method in self._methods:
            is_named = isinstance(use.node, ast.Attribute) and use.node.attr == method.name
            if is_named or (owner in classes and method.name in CONSTRUCTORS):
                yield method

    def _functions_in(self, value: Any) -> list[Function]:
        """The source of each of the file's functions that the value is, wraps or holds."""
        lines = {
            part.__code__.co_firstlineno
            for part in parts_of(value)
            if isinstance(part, FunctionType) and part.__globals__ is self._names
        }
        return [function for function in self._functions if _first_line(function) in lines]

    def _uses_in(self, function: Function) -> Iterator[NameUse]:
        nodes = list(ast.walk(function))
        return self._uses(nodes, self._local_names(nodes))

    def _uses(self, nodes: Iterable[ast.AST], local_names: Mapping[str, Any]) -> Iterator[NameUse]:
        """The uses of names among these nodes.

        `a.b.c` is one use as a whole. `a.b` and `a` are uses too only if what follows them is
        unknown.
        """
        passed_through: set[ast.AST] = set()
        for node in nodes:  # an attribute comes before its owner
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                value = self._value_of(node, local_names)
                if node not in passed_through:
                    yield NameUse(node, value, self._calls.get(node))
                if isinstance(node, ast.Attribute) and value is not UNKNOWN:
                    passed_through.add(node.value)

    def _value_of(self, node: ast.expr, local_names: Mapping[str, Any]) -> Any:
        if isinstance(node, ast.Name):
            return local_names.get(node.id, self._names.get(node.id, UNKNOWN))
        if not isinstance(node, ast.Attribute):
            return UNKNOWN
        owner = self._value_of(node.value, local_names)
        if owner is UNKNOWN:  # such as `self`, which may be one of the global objects
            return local_names.get("." + node.attr, self._attributes.get(node.attr, UNKNOWN))
        if self._is_the_files(type(owner)):  # a property of the file's must not be run
            with suppress(KeyError, AttributeError):
                return vars(owner)[node.attr] if hasattr(owner, "__dict__") else UNKNOWN
            return getattr_static(owner, node.attr, UNKNOWN)
        try:
            return getattr(owner, node.attr)
        except Exception:  # a library's attribute may fail in any way
            return UNKNOWN

    def _local_names(self, nodes: list[ast.AST]) -> dict[str, Any]:
        """What a function binds for itself. An attribute that it sets is listed as `.name`."""
        bound: dict[str, Any] = {}
        for node in nodes:
            if isinstance(node, ast.arg):
                bound[node.arg] = UNKNOWN
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                bound[node.id] = UNKNOWN
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                bound["." + node.attr] = UNKNOWN
            elif isinstance(node, ast.Import | ast.ImportFrom):
                bound.update(self._imported_by(node))
        declared = [name for node in nodes if isinstance(node, ast.Global) for name in node.names]
        return {name: value for name, value in bound.items() if name not in declared}

    def _imported_by(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Any]]:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                module = self._library(node.module or "")
                yield alias.asname or alias.name, getattr(module, alias.name, UNKNOWN)
            elif alias.asname:
                yield alias.asname, self._library(alias.name)
            else:
                package = alias.name.partition(".")[0]
                yield package, self._library(package)

    def _library(self, name: str) -> Any:
        if name.partition(".")[0] in self._libraries:
            with suppress(ImportError):
                return import_module(name)
        return UNKNOWN

    def _is_the_files(self, kind: type) -> bool:
        return bool(kind.__module__ == self._names["__name__"])


def parts_of(value: Any, depth: int = MAX_WRAPPING_DEPTH) -> Iterator[Any]:
    """The value, and whatever it may call or draw from: what it wraps, closes over or lists."""
    yield value
    parts: list[Any] = []
    if isinstance(value, partial):
        parts = [value.func, *value.args, *value.keywords.values()]
    elif isinstance(value, MethodType | staticmethod):
        parts = [value.__func__]
    elif isinstance(value, FunctionType):
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # it is still empty
                parts.append(cell.cell_contents)
    elif isinstance(value, dict):
        parts = [getattr(value, "default_factory", None), *islice(value.values(), MAX_TABLE_ITEMS)]
        parts = [part for part in parts if callable(part)]
    elif isinstance(value, list | tuple):
        parts = [part for part in value[:MAX_TABLE_ITEMS] if callable(part)]
    elif callable(value) and not isinstance(value, type):  # such as a function under `cache`
        parts = [getattr_static(value, "__wrapped__", None)]
    if depth > 0:
        for part in parts:
            yield from parts_of(part, depth - 1)


def _run_on_loading(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes outside every function, and outside `if __name__ == "__main__"`."""
    yield node
    children: list[ast.AST] = list(ast.iter_child_nodes(node))
    if isinstance(node, Function):
        children = [*node.args.defaults, *getattr(node, "decorator_list", ())]
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
        children = list(node.orelse)
    elif isinstance(node, ast.Assign) and _is_dotted_name(node.value):
        children = []  # a second name for a function does not run it
    elif isinstance(node, ast.Call):  # a lambda that is an argument, like a sort's key, is run too
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        children += [argument.body for argument in arguments if isinstance(argument, ast.Lambda)]
    for child in children:
        yield from _run_on_loading(child)


def _is_dotted_name(node: ast.expr) -> bool:
    if isinstance(node, ast.Attribute):
        return _is_dotted_name(node.value)
    return isinstance(node, ast.Name)


def _first_line(function: Function) -> int:
    """The line on which a function begins, counting its decorators as its code object does."""
    return min(node.lineno for node in [function, *getattr(function, "decorator_list", ())])
