"""Compilable copies of Python functions. Each copy's globals hold the copies of what it calls."""

from collections.abc import Callable
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

from plycourt_agents.native.base_case import split_base_case
from plycourt_agents.native.constants import as_constant
from plycourt_agents.native.interface import STAND_INS, VARIABLES
from plycourt_agents.native.numba_internals import Callee
from plycourt_agents.native.reach import attributes_read, globals_read, is_library, plain_function
from plycourt_agents.native.rewriting import rewritten

# Symbols are named after functions and a counter that starts afresh in each process. Without
# this, cached code from two processes could define one symbol in two ways.
_PROCESS = uuid4().hex[:12]

_OURS = ("plycourt_agents", "plycourt_protocol")

_copies: dict[Callable[..., Any], Callee] = {}


def compilable(function: Any, callers: tuple[Any, ...] = ()) -> Callee:
    """The numba dispatcher for a private copy of `function`."""
    if function in _copies:
        if function in callers:
            _make_self_recursive(callers[callers.index(function) :])
        return _copies[function]
    is_ready = _package(function) in _OURS and VARIABLES not in function.__globals__
    source = function if is_ready else rewritten(function)
    cells = tuple(CellType() for _ in source.__closure__ or ())
    namespace: dict[str, Any] = {}
    copy = private_function(source.__code__, namespace, source.__defaults__, cells)
    _copies[function] = Callee(copy, forceinline=True, boundscheck=_package(function) != _OURS[0])

    callers = (*callers, function)
    for name, value in globals_read(source).items():
        namespace[name] = _for_compiler(value, source, callers)
    for cell, original in zip(cells, source.__closure__ or (), strict=True):
        cell.cell_contents = _for_compiler(original.cell_contents, source, callers)
    return _copies[function]


def private_function(code: CodeType, namespace: dict[str, Any], *rest: Any) -> FunctionType:
    """A function of this module by name, since loading cached code imports its module."""
    namespace["__name__"] = __name__
    function = FunctionType(code, namespace, None, *rest)
    function.__qualname__ = f"{code.co_name}_{_PROCESS}"
    return function


def _make_self_recursive(cycle: tuple[Any, ...]) -> None:
    """Fold a cycle of calls into one function: cached mutual recursion crashes numba."""
    for function in cycle[1:]:
        _copies[function].targetoptions["inline"] = "always"
    first = _copies[cycle[0]]
    if not first.targetoptions["forceinline"]:
        return  # this cycle has been met before
    first.targetoptions["forceinline"] = False
    if _package(cycle[0]) in _OURS and (halves := split_base_case(cycle[0])):
        base_case, rest = halves
        namespace = first.py_func.__globals__
        namespace[rest.co_name] = Callee(private_function(rest, namespace), **first.targetoptions)
        first.py_func.__code__ = base_case
        first.targetoptions["inline"] = "always"


def _for_compiler(
    value: Any, reader: FunctionType, callers: tuple[Any, ...], within: tuple[ModuleType, ...] = ()
) -> Any:
    value = plain_function(value)
    value = next((body for original, body in STAND_INS.items() if original is value), value)
    if isinstance(value, list | tuple | dict | set | frozenset):
        return as_constant(value)
    if is_library(value) or (isinstance(value, ModuleType) and value in within):
        return value
    if isinstance(value, FunctionType):
        return compilable(value, callers)
    if isinstance(value, ModuleType):
        module = ModuleType(f"{value.__name__}_{uuid4().hex}")
        for name, member in attributes_read(reader, value).items():
            setattr(module, name, _for_compiler(member, reader, callers, (*within, value)))
        return module
    return value


def _package(function: FunctionType) -> str:
    return (function.__module__ or "").partition(".")[0]
