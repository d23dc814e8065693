"""Why a user's code cannot be compiled: the line, the cause in their terms, and a rewrite."""

import linecache
import re
from pathlib import Path

from plycourt_agents.native.interface import CannotCompile
from plycourt_protocol.text import shorten

_TERMINAL_STYLE = re.compile(r"\x1b\[[\d;]*m")
_PLACE = re.compile(r'File "([^"<]+)", line ([1-9]\d*)|at (\S.*?\.py) \(([1-9]\d*)\)')
_LIBRARIES = {"numba", "plycourt_agents", "plycourt_protocol"}

_SUBSET = "write it with loops over numbers, tuples, lists or numpy arrays"

# What numba says, and what that means. The first that matches is given.
_CAUSES = {
    r"game\.grid\(\) works only": "game.grid() makes text; read game.cell(state, col, row)",
    r"(game\.\w+\(\)) works only": r"\1 is for the interpreter; work with the moves' numbers",
    r"Untyped global name '(\w+)'": (
        r"compiled code cannot use \1; keep to your own functions, without classes or decorators, "
        "and to tables that are filled as the file loads"
    ),
    r"Function\(<class 'tuple'>": "a tuple's length must be plain to see; write its items out",
    r"a float is stored among ints": "it puts a float among ints; start them as floats, like 0.0",
    r"(?s)setitem.*(readonly|constant dict|UniTuple)|Cannot modify readonly": (
        "it changes a module-level table; make the table inside the function"
    ),
    r"Can(not|'t) unify": (
        "one variable or function has two kinds of value; keep to one, such as 0 in place of None"
    ),
    r"Cannot infer the type of variable|imprecise type": (
        "the kind of a list's items is unknown; build it with a comprehension"
    ),
    r"Unknown attribute '(\w+)'": rf"compiled code has no .\1 here; {_SUBSET}",
    r"NameError: name '(\w+)'": r"\1 is not defined",
    r"(?:Function\(<|Use of unsupported NumPy function ')(?:built-in function |function |class '|numpy\.)(?!_|typed)(\w+)": (  # noqa: E501
        rf"compiled code has no \1 for these values; {_SUBSET}"
    ),
}


def refusal(file: str, line: int, cause: str) -> CannotCompile:
    source = shorten(linecache.getline(file, line).strip(), 60)
    return CannotCompile(f"of {Path(file).name}, line {line} (`{source}`): {cause}")


def explain(error: Exception) -> CannotCompile:
    """For numba's long report, which speaks of its own workings."""
    report = _TERMINAL_STYLE.sub("", str(error))
    matches = ((re.search(pattern, report), cause) for pattern, cause in _CAUSES.items())
    causes = (found.expand(cause) for found, cause in matches if found)
    cause = next(causes, f"it uses a part of Python that compiled code lacks; {_SUBSET}")
    for found in _PLACE.finditer(report):
        file, line = filter(None, found.groups())
        if not _LIBRARIES & set(Path(file).parts):
            return refusal(file, int(line), cause)
    return CannotCompile(cause)
