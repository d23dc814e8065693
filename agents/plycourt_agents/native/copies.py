"""Compilable copies of Python functions. Each copy's globals hold the copies of what it calls."""

from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numpy as np
from numba import types
from numba.core.registry import CPUDispatcher

from plycourt_agents.native.reach import attributes_read, globals_read, is_library, plain_function
from plycourt_agents.native.stand_ins import STAND_INS

# Symbols are named after functions and a counter that starts afresh in each process. Without
# this, cached code from two processes could define one symbol in two ways.
_PROCESS = uuid4().hex[:12]

_copies: dict[Callable[..., Any], Any] = {}


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # A literal argument would get a specialisation of its own. That is slow to compile, and in
        # a recursive function it leaves a call that cached code cannot resolve.
        plain = {name: types.unliteral(kind) for name, kind in kws.items()}
        return super().get_call_template(tuple(map(types.unliteral, args)), plain)


def compilable(function: Any, callers: tuple[Any, ...] = (), **options: bool) -> Any:
    """The numba dispatcher for a private copy of `function`."""
    if function in _copies:
        if function in callers:
            _make_self_recursive(callers[callers.index(function) :])
        return _copies[function]
    namespace: dict[str, Any] = {"__name__": __name__}
    cells = tuple(CellType() for _ in function.__closure__ or ())
    copy = FunctionType(function.__code__, namespace, None, function.__defaults__, cells)
    copy.__qualname__ = f"{function.__name__}_{_PROCESS}"
    options = {
        "nopython": True,
        "forceinline": True,
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
        "boundscheck": not (function.__module__ or "").startswith("plycourt_agents."),
    } | options
    _copies[function] = _Dispatcher(copy, targetoptions=options)

    callers = (*callers, function)
    for name, value in globals_read(function).items():
        namespace[name] = _for_compiler(value, callers)
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        cell.cell_contents = _for_compiler(original.cell_contents, callers)
    return _copies[function]


def _make_self_recursive(cycle: tuple[Any, ...]) -> None:
    """Fold a cycle of calls into its first function: cached mutual recursion crashes numba."""
    _copies[cycle[0]].targetoptions["forceinline"] = False
    for function in cycle[1:]:
        _copies[function].targetoptions["inline"] = "always"


def _for_compiler(value: Any, callers: tuple[Any, ...]) -> Any:
    value = plain_function(value)
    value = next((body for original, body in STAND_INS.items() if original is value), value)
    if isinstance(value, list | tuple):
        return _constant_sequence(value)
    if is_library(value):
        return value
    if isinstance(value, FunctionType):
        return compilable(value, callers)
    if isinstance(value, ModuleType):
        module = ModuleType(f"{value.__name__}_{uuid4().hex}")
        for name, member in attributes_read(callers[-1], value).items():
            is_module = isinstance(member, ModuleType)
            setattr(module, name, member if is_module else _for_compiler(member, callers))
        return module
    return value


def _constant_sequence(items: Any) -> Any:
    """numba takes no global lists, so a table of numbers becomes an array, and the rest tuples."""
    if isinstance(items, list):
        try:
            table = np.array(items)
            if table.dtype.kind in "bif":
                return table
        except ValueError:
            pass  # its rows differ in length
    elif type(items) is not tuple:
        return items
    return tuple(_constant_sequence(i) if isinstance(i, list | tuple) else i for i in items)
