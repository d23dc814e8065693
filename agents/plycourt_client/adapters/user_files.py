"""Importing a user's Python file with the files beside it, and explaining its errors."""

import importlib
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from plycourt_client.adapters.advice import advice_on, advice_on_loading, watching_for_windows
from plycourt_client.adapters.as_entered import compile_file, own_place, with_copies
from plycourt_client.adapters.parameters import NO_SETTINGS, Settings
from plycourt_protocol.common.errors import InputError, PlycourtError

_CLIENT_FOLDER = Path(__file__).parent.parent
_OUR_PACKAGES = ("plycourt_agents", "plycourt_client", "plycourt_protocol")

MODULE_NAME = "plycourt_user_file_1"  # pickles that bots have saved hold this name
PACKAGE_NAME = "plycourt_user_package"
FILE_VARIABLE = "PLYCOURT_FILE"
START_SCRIPT = _CLIENT_FOLDER / "start.py"

# The last file's folders, and the modules that there were before it.
_earlier: list[tuple[list[Path], set[str]]] = []


class UserFile(NamedTuple):
    """A user's Python file, with the values to give its parameters when it is imported."""

    path: Path
    root: Path | None = None
    """The top folder of the project that the file is in, or None for the file's own folder."""
    settings: Settings = NO_SETTINGS


def import_file(file: UserFile, stand_ins: Mapping[str, ModuleType] | None = None) -> ModuleType:
    """Run the file afresh, however lately it or its neighbours were imported before.

    `stand_ins` are modules for it to import, by name, where the real ones cannot be found.
    """
    path, root, settings = file
    place = own_place(path)
    root = root or path.parent
    stand_ins = stand_ins or {}
    between = path.parent.relative_to(root).parts
    folders = list(place.parents)[: len(between) + 1]
    _forget_earlier_file()
    _earlier.append((folders, set(sys.modules)))
    # Last on the path, so that a neighbour called random.py does not replace the real one.
    sys.path += map(str, folders)
    # Cached bytecode is trusted by size and whole seconds, so it can hide a quick edit.
    sys.dont_write_bytecode = True
    for name, stand_in in stand_ins.items():
        if not _can_be_found(name.partition(".")[0]):
            sys.modules[name] = stand_in

    module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
    module.__file__ = str(place)
    module.__package__ = _make_packages(folders)
    _pass_for_main(module)
    names = {name: stand_in.__name__ for name, stand_in in stand_ins.items()}
    os.environ[FILE_VARIABLE] = json.dumps([str(path), str(root), settings, names])
    try:
        with watching_for_windows(place):
            exec(compile_file(path, settings), vars(module))
    except (Exception, SystemExit) as error:
        why = describe_failure(error, root) + advice_on_loading(error)
        raise InputError(f"cannot load {path.name}: {why}") from error
    return module


def _make_packages(folders: Sequence[Path]) -> str:
    """Make a package of each folder, for relative imports, and return the innermost's name.

    The names are our own, so that a folder called `code` does not replace Python's module.
    """
    name = ""
    for folder in reversed(folders):
        name = f"{name}.__inner__" if name else PACKAGE_NAME
        package = sys.modules[name] = ModuleType(name)
        package.__path__ = [str(folder)]
    return name


def import_parents_file() -> ModuleType:
    """In a process that multiprocessing has spawned, import the file that its parent did."""
    path, root, settings, names = json.loads(os.environ[FILE_VARIABLE])
    stand_ins = {key: importlib.import_module(name) for key, name in names.items()}
    return import_file(UserFile(Path(path), Path(root), settings), stand_ins)


def _pass_for_main(module: ModuleType) -> None:
    """Make the user's module answer for `__main__`.

    Its author ran the file as a script, so its pickles look for its classes there. Also, each
    process that multiprocessing spawns first runs `__main__.__file__`, which must be start.py.
    """
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__file__=str(START_SCRIPT), __getattr__=partial(getattr, module))


def required_function(
    module: ModuleType, name: str, parameters: Sequence[str]
) -> Callable[..., Any]:
    """Return the module's function `name`, or raise `InputError` unless it takes `parameters`."""
    file = Path(module.__file__ or "").name
    wanted = f"def {name}({', '.join(parameters)})"
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise InputError(f"{file} has no function {name}; it needs `{wanted}`")
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        raise InputError(f"{name} in {file} has the wrong parameters; write `{wanted}`") from None
    return function


def describe_failure(error: BaseException, path: Path) -> str:
    """Describe an error in a line: `ZeroDivisionError: division by zero (bot.py, line 3)`.

    `path` is the user's file or folder, and the line named is the last one there.
    """
    if isinstance(error, SyntaxError) and error.filename:
        place = f"({Path(error.filename).name}, line {error.lineno})"
        return f"SyntaxError: {error.msg} {place}{advice_on(error)}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _is_users(Path(frame.filename), path)]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}".removesuffix(": ") + place + advice_on(error)


def explain_failure(error: BaseException, path: Path) -> tuple[str, str]:
    """Return the traceback from where it enters the user's code, and the error in one line."""
    is_explained = isinstance(error, PlycourtError) and not _is_users_wrong_call(error, path)
    line = " ".join((str(error) if is_explained else describe_failure(error, path)).splitlines())
    cause = error.__cause__ if is_explained else error
    frames = cause.__traceback__ if cause else None
    while frames and not _is_users(Path(frames.tb_frame.f_code.co_filename), path):
        frames = frames.tb_next
    if frames or isinstance(cause, SyntaxError):
        *stack, last = traceback.format_exception(None, cause, frames)
        return "".join(stack) + ("" if last.strip() in line else last), line
    return "" if is_explained else "".join(traceback.format_exception(error)), line


def _is_users_wrong_call(error: BaseException, path: Path) -> bool:
    """Whether we refused an argument from the user's code, such as an illegal move.

    The message of such an error does not say which of the user's lines made the call.
    """
    files = (Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__))
    return isinstance(error, InputError) and any(_is_users(file, path) for file in files)


def _is_users(file: Path, path: Path) -> bool:
    """Whether `file` is part of the user's code, whose main file or folder is `path`.

    Python and its libraries, Plycourt among them, may be installed below the user's folder, and do
    not count.
    """
    ours = [Path(sys.modules[name].__path__[0]) for name in _OUR_PACKAGES if name in sys.modules]
    libraries = (Path(sys.prefix, "lib"), Path(sys.base_prefix, "lib"), *ours)
    folder = own_place(path if path.is_dir() else path.parent)
    below = file.is_relative_to(folder) and not any(map(file.is_relative_to, libraries))
    return below or file.parent == folder


def _can_be_found(name: str) -> bool:
    """Whether a real module has this name. A folder without an `__init__.py` does not count."""
    found = PathFinder.find_spec(name, with_copies(sys.path))
    return found is not None and found.origin is not None


def _came_with(folder: Path, module_name: str) -> bool:
    """Whether the module is one of the file's neighbours, or a stand-in."""
    place = folder / module_name.partition(".")[0]
    if place.name == PACKAGE_NAME:
        return True
    origin = getattr(sys.modules[module_name], "__dict__", {}).get("__file__")
    if not isinstance(origin, str):
        return place.is_dir()  # a package without an __init__.py
    is_stand_in = Path(origin).is_relative_to(_CLIENT_FOLDER) and place.name != _CLIENT_FOLDER.name
    return is_stand_in or origin == f"{place}.py" or Path(origin).is_relative_to(place)


def _forget_earlier_file() -> None:
    """Take the last file's folders off `sys.path`, and unload the modules that came with it."""
    while _earlier:
        folders, before = _earlier.pop()
        for folder in folders:
            for name in [name for name in set(sys.modules) - before if _came_with(folder, name)]:
                del sys.modules[name]
            with suppress(ValueError):
                sys.path.remove(str(folder))
    importlib.invalidate_caches()
