"""The page's own files, which ship in the package as they were written."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable


@cache
def static_files() -> dict[str, str]:
    """The text of each, by its path within `static/`, like `js/board.js`."""
    return dict(_read(files(__package__).joinpath("static"), ""))


def _read(folder: Traversable, prefix: str) -> Iterator[tuple[str, str]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _read(entry, f"{prefix}{entry.name}/")
        elif entry.name.endswith((".css", ".html", ".js", ".svg")):
            yield prefix + entry.name, entry.read_text(encoding="utf-8")
