"""`plycourt standalone`: an assignment as one file."""

import shlex
import sys
from pathlib import Path
from typing import Literal

from plycourt.commands.flags import GameFlag
from plycourt.files import write_new
from plycourt.terminal import say
from plycourt.workflows.standalone.formats import as_notebook, as_script
from plycourt.workflows.standalone.programs import play_program, study_program, usual_depth
from plycourt_protocol.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.limits import parse_limits

FORMATS = {".py": (as_script, "python"), ".ipynb": (as_notebook, "jupyter lab")}


def run(
    *,
    game: GameFlag = "connect4",
    out: Path | None = None,
    program: Literal["play", "study"] | None = None,
    depth: int | None = None,
) -> None:
    """Write an assignment as one file that needs only Python.

    Args:
        out: The .py or .ipynb file to create; unless given, one like isolation.py.
        program: The experiment (usual for connect4), or a game against the computer (for the rest).
        depth: Plies to search. Unless given, it is the whole game on a 3x3 board, or at most 4.
    """
    rules = parse_game(game)
    path = out or Path(f"{rules.name}.py")
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"--out: {path} must end in .py or .ipynb")
    if path.suffix.lower() == ".py" and path.stem in sys.stdlib_module_names:
        raise InputError(f"--out: {path} would hide Python's own {path.stem}; choose another name")
    studying = rules.name == "connect4" if program is None else program == "study"
    plies = parse_limits({"depth": depth}).depth or usual_depth(rules)
    render, runner = FORMATS[path.suffix.lower()]
    write_new(path, render((study_program if studying else play_program)(rules, plies)))
    say(f"Wrote {path}. To run it: {runner} {shlex.quote(str(path))}")
