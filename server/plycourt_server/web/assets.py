"""The page's own files, which ship in the package as they were written.

A browser loads no module from a file:// page, so `bundle` joins them into one script for a report.
It reads the only two forms that they use: `import { a, b } from "./name.js"`, and `export` before a
declaration.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable


@cache
def static_files() -> dict[str, str]:
    """The text of each of the page's files, by its path within `static/`, like `js/board.js`."""
    return dict(_read(files(__package__).joinpath("static"), ""))


def _read(folder: Traversable, prefix: str) -> Iterator[tuple[str, str]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _read(entry, f"{prefix}{entry.name}/")
        elif entry.name.endswith((".css", ".html", ".js", ".svg")):
            yield prefix + entry.name, entry.read_text(encoding="utf-8")


_IMPORT = re.compile(r'^import (\{[\w\s,]*\}) from "\./([\w-]+\.js)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)
_OTHER_FORM = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)


def bundle(entry: str, sources: Mapping[str, str]) -> str:
    """Join the module `entry` and all that it imports into one script.

    Each module gets a scope of its own, and comes after those that it imports.
    """
    done: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in done:
            for _, needed in _IMPORT.findall(sources[name]):
                add(needed)
            done[name] = _scoped(name, sources[name])

    add(entry)
    return '"use strict";\n{\nconst modules = {};\n' + "".join(done.values()) + "}\n"


def _scoped(name: str, source: str) -> str:
    exported = ", ".join(found for _, found in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
    if other := _OTHER_FORM.search(body):
        raise ValueError(f"{name}: cannot embed `{other[0]}`")
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exported} }};\n}})();\n'
