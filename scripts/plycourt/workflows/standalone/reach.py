"""Finding all of Plycourt's code that some functions need in order to run, and nothing else."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from plycourt.workflows.standalone.sources import Import, Piece, Source, read_source


class Section(NamedTuple):
    """A numbered part of a program, which is usually what is needed of one module."""

    about: str
    code: str
    is_main: bool
    """Whether a reader should begin with this section, which is no mere support for the others."""


class NeededCode:
    """The definitions that some functions, the *roots*, use directly or through one another.

    A method counts as needed if its class is, and its name follows a dot anywhere in needed code.
    """

    def __init__(self, roots: Iterable[Callable[..., Any]], attributes: Iterable[str]) -> None:
        """Follow the `roots`. `attributes` are the names after a dot in the rest of the program."""
        self.imports: set[Import] = set()
        """What the needed code imports from the standard library."""
        self._roots = [(read_source(root.__module__), root.__name__) for root in roots]
        self._needed: dict[Piece, Source] = {}
        self._attributes = set(attributes)
        self._uses: dict[Source, set[Source]] = {}
        self._meanings: dict[str, Piece | Import] = {}
        for source, name in self._roots:
            self._need_name(source, name, source)
        while methods := list(self._methods_now_needed()):
            for method, source in methods:
                self._need(method, source)

    def sections(self) -> list[Section]:
        """Return a section for each module, in the roots' order, but each after those it uses."""
        ordered: list[Source] = []
        entered: set[Source] = set()

        def visit(source: Source) -> None:
            if source not in entered:
                entered.add(source)
                for used in sorted(self._uses.get(source, ()), key=_breadth):
                    visit(used)
                ordered.append(source)

        for source, _ in self._roots:
            visit(source)
        main = {source for source, _ in self._roots}
        return [Section(source.about, self._code(source), source in main) for source in ordered]

    def _need_name(self, source: Source, name: str, user: Source) -> None:
        if piece := source.pieces.get(name):
            self._claim(name, piece)
            self._uses.setdefault(user, set()).add(source)
            self._need(piece, source)
        elif imported := source.imports.get(name):
            if imported.module.partition(".")[0] in sys.stdlib_module_names:
                self._claim(name, imported)
                self.imports.add(imported)
            elif imported.module.startswith("plycourt") and imported.name == name:
                self._need_name(read_source(imported.module), name, user)
            else:
                raise ImportError(f"{source.name} needs {name}, which one file cannot hold")

    def _need(self, piece: Piece, source: Source) -> None:
        if piece not in self._needed:
            self._needed[piece] = source
            self._attributes |= piece.attributes
            for name in piece.names:
                self._need_name(source, name, source)

    def _claim(self, name: str, meaning: Piece | Import) -> None:
        """Record what a name means, and refuse a second meaning, as a file has one namespace."""
        if self._meanings.setdefault(name, meaning) != meaning:
            raise NameError(f"two modules each have a {name}, which one file cannot hold")

    def _methods_now_needed(self) -> Iterator[tuple[Piece, Source]]:
        fields = {name for piece in self._needed for name in piece.fields}
        for piece, source in self._needed.items():
            for method in piece.methods:
                # `state.ply` is no use of the method in `game.ply(state)`.
                ambiguous = method.name in fields and "@property" not in method.text
                used = (f"{method.name}()" if ambiguous else method.name) in self._attributes
                if (used or method.name.startswith("__")) and method not in self._needed:
                    yield method, source

    def _code(self, source: Source) -> str:
        code, after_block = "", False
        for piece in dict.fromkeys(source.pieces.values()):
            if piece in self._needed:
                if piece.is_block or after_block:
                    code += "\n\n\n"
                else:
                    code += "\n\n" if piece.spaced else "\n"
                methods = [method.text for method in piece.methods if method in self._needed]
                code += "\n\n".join([piece.text, *methods])
                after_block = piece.is_block
        return code.lstrip("\n")


def _breadth(source: Source) -> tuple[int, str]:
    """Return a key that sorts first the modules that import the fewest of Plycourt's others."""
    ours = {each.module for each in source.imports.values() if each.module.startswith("plycourt")}
    return len(ours), source.name
