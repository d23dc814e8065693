"""Turning a Jupyter notebook into the Python files that running it would give."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import msgspec

from plycourt.workflows.entrants.submissions.archives import SizeAllowance
from plycourt_client.adapters.sources import parse_text
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import decode_text

_WRITES = re.compile(r"""\s*%%(?:writefile|file) +(-a +)?["']?(.+?)["']? *\n""")
_DEFINITION = re.compile(r"(?m)^(def|class) ")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture)")
# A line that goes on from the one before may start with an operator, but then a space follows.
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%%?[a-z]|![\w./ ]|pip3? install ).*")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_notebook(path: Path, allowance: SizeAllowance) -> tuple[dict[str, str], str]:
    """Return the files that a notebook's `%%writefile` cells make, by name, and its other code."""
    try:
        notebook = msgspec.json.decode(decode_text(path.read_bytes()), type=_Notebook)
    except (msgspec.MsgspecError, RecursionError):
        raise InputError(f"{path.name} is damaged, or no notebook") from None
    files: dict[str, str] = {}
    code = []
    texts = ["".join(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    allowance.spend(f"{path.name}.py", sum(map(len, texts)))
    for text in texts:
        if writes := _WRITES.match(text):
            name = PureWindowsPath(writes[2]).name
            files[name] = (files.get(name, "") if writes[1] else "") + text[writes.end() :] + "\n"
        elif not _OTHER_LANGUAGE.match(text):
            code.append(_MAGIC.sub(r"\1pass", text))
    return files, "\n\n".join(_without_trials(code)) + "\n"


def _without_trials(cells: Sequence[str]) -> list[str]:
    """Drop the cells after the last definition, which are mostly trial games and plots.

    Such a cell is kept if it sets a name that the earlier ones need, like a constant or a table.
    """
    defining = [place for place, cell in enumerate(cells) if _DEFINITION.search(cell)]
    kept = list(cells[: max(defining, default=len(cells)) + 1])
    needed = {name for cell in kept for name in _names(cell, ast.Load)}
    needed -= {name for cell in kept for name in _names(cell, ast.Store)}
    return kept + [cell for cell in cells[len(kept) :] if needed & _names(cell, ast.Store)]


def _names(cell: str, use: type[ast.expr_context]) -> set[str]:
    """Return the names that a cell reads, or those that it sets, as `use` says."""
    names = set()
    for node in ast.walk(parse_text(cell) or ast.Pass()):
        if isinstance(node, ast.Name) and isinstance(node.ctx, use):
            names.add(node.id)
        elif use is ast.Store and isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif use is ast.Store and isinstance(node, ast.arg):
            names.add(node.arg)
    return names
