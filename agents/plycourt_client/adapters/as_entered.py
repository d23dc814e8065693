"""Running a user's code as it entered, whatever has happened to its files since.

A launched agent is given a private copy of them. Its code is read from the copy, but believes that
it lies in the user's own folder, so `__file__`, the working folder and tracebacks all point there,
and its data files work as they do under plain Python.
"""

import ast
import linecache
import os
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType

from plycourt_client.adapters.parameters import NO_SETTINGS, Settings, apply_settings
from plycourt_client.adapters.sources import read_source
from plycourt_protocol.wire.messages import COPY_VARIABLE, HOME_VARIABLE

_COPY, _HOME = os.environ.get(COPY_VARIABLE), os.environ.get(HOME_VARIABLE)


def own_place(path: Path) -> Path:
    """Return the user's own path for a file in the private copy, and any other path unchanged."""
    if _COPY and _HOME and path.is_relative_to(_COPY):
        return _HOME / path.relative_to(_COPY)
    return path


def compile_file(path: Path, settings: Settings = NO_SETTINGS) -> CodeType:
    """Compile a user's file with its parameters set, under the name of the user's own path."""
    source = read_source(path)
    name = str(own_place(path))
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    tree = apply_settings(ast.parse(source, name), settings, path.name) if settings else None
    return compile(tree or source, name, "exec", dont_inherit=True)


def with_copies(folders: Iterable[str]) -> list[str]:
    """Return a search path in which each of the user's folders comes after its private copy."""
    return [place for folder in folders for place in (_copy_of(folder), folder) if place]


def _copy_of(folder: str) -> str | None:
    path = Path(os.path.abspath(folder))  # noqa: PTH100 - this one folds `..` and follows no link
    for root in (_COPY, _HOME) if _COPY and _HOME else ():
        if path.is_relative_to(root):
            return str(Path(_COPY or "", path.relative_to(root)))
    return None


class _Finder:
    """Imports from the copy whatever was captured, however the bot has arranged `sys.path`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        folders = [folder for folder in path or sys.path if isinstance(folder, str)]
        if PathFinder.find_spec(name, list(filter(None, map(_copy_of, folders)))) is None:
            return None
        spec = PathFinder.find_spec(name, with_copies(folders))
        if spec is None or not spec.origin or not spec.origin.endswith(".py"):
            return spec
        if not (file := Path(spec.origin)).is_relative_to(_COPY or ""):
            return spec
        return spec_from_file_location(name, own_place(file), loader=_Loader(name, str(file)))


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return compile_file(Path(self.path))


if _COPY:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())
