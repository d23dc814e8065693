"""Importing a user's Python file, with the files beside it."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

from plycourt_protocol.errors import InputError

_serial = count(1)
_folders: list[str] = []
_neighbours: set[str] = set()


def import_file(path: Path) -> ModuleType:
    """Run the file as it is now, however lately it or its neighbours were imported before."""
    _forget_earlier_files()
    # Last on the path, so that a neighbour called random.py does not replace the real one.
    _folders.append(str(path.parent))
    sys.path.append(str(path.parent))
    # Cached bytecode is trusted by size and whole seconds, so it can hide a quick edit.
    sys.dont_write_bytecode = True

    module = ModuleType(f"plycourt_user_file_{next(_serial)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    before = set(sys.modules)
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {path.name}: {describe_failure(error, path)}") from error
    finally:
        _neighbours.update(name for name in set(sys.modules) - before if _is_beside(name, path))
    return module


def required_function(
    module: ModuleType, name: str, parameters: Sequence[str]
) -> Callable[..., Any]:
    """The module's function `name`, which must take these parameters."""
    file, wanted = Path(module.__file__ or "").name, f"def {name}({', '.join(parameters)})"
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise InputError(f"{file} has no function {name}; it needs `{wanted}`")
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        raise InputError(f"{name} in {file} has the wrong parameters; write `{wanted}`") from None
    return function


def describe_failure(error: BaseException, path: Path) -> str:
    """`ZeroDivisionError: division by zero (bot.py, line 3)`, for an error in a user's code."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"SyntaxError: {error.msg} ({Path(error.filename).name}, line {error.lineno})"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent == path.parent]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}".removesuffix(": ") + place


def _is_beside(module_name: str, path: Path) -> bool:
    top = module_name.partition(".")[0]
    origin = getattr(sys.modules[module_name], "__file__", None)
    place = path.parent / top
    return origin is not None and (origin == f"{place}.py" or place in Path(origin).parents)


def _forget_earlier_files() -> None:
    while _neighbours:
        sys.modules.pop(_neighbours.pop(), None)
    while _folders:
        folder = _folders.pop()
        if folder in sys.path:
            sys.path.remove(folder)
    importlib.invalidate_caches()
