"""`plycourt standalone`: an assignment as one file."""

import sys
from pathlib import Path
from typing import Literal

from plycourt.commands.flags import GameFlag
from plycourt.files import write_new
from plycourt.terminal import say
from plycourt.workflows.games import open_game
from plycourt.workflows.standalone.formats import as_notebook, as_script
from plycourt.workflows.standalone.programs import play_program, study_program, usual_depth
from plycourt.workflows.study.team import default_reference, read_evaluators
from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.wire.limits import parse_limits

FORMATS = {".py": (as_script, "python"), ".ipynb": (as_notebook, "jupyter lab")}


def run(
    *evaluators: str,
    game: GameFlag = "connect4",
    out: Path | None = None,
    program: Literal["play", "study"] | None = None,
    depth: int | None = None,
    reference: str | None = None,
) -> None:
    """Write an assignment as one file that needs only Python.

    Args:
        evaluators: Such as cells or my_eval.py,order=left, as for study. A team's files go into
            the program.
        out: The .py or .ipynb file to create; unless given, one like isolation.py.
        program: The experiment (usual for connect4, or with evaluators), or a game against the
            computer.
        depth: Plies to search. Unless given, it is the whole game on a 3x3 board, or at most 4.
        reference: The opponent in every run; alpha-beta at depth 4 unless given, as for study.
    """
    rules = open_game(game)
    if not rules.alternates:
        raise InputError(
            f"standalone cannot write {rules.name}: it takes the built-in games in which the "
            "players always alternate"
        )
    path = out or Path(f"{rules.name}.py")
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"--out: {path} must end in .py or .ipynb")
    if path.suffix.lower() == ".py" and path.stem in sys.stdlib_module_names:
        raise InputError(f"--out: {path} would hide Python's own {path.stem}; choose another name")
    is_usual = rules.name == "connect4" or bool(evaluators or reference)
    plies = parse_limits({"depth": depth}).depth or usual_depth(rules)
    render, runner = FORMATS[path.suffix.lower()]
    team = read_evaluators(evaluators, rules)
    if is_usual if program is None else program == "study":
        written = study_program(rules, plies, team, reference or default_reference(rules))
    elif reference or (evaluators and team[1:]):
        raise InputError("--program play takes at most one evaluator, and no --reference")
    else:
        written = play_program(rules, plies, team[0] if evaluators else None)
    write_new(path, render(written))
    say(f"Wrote {path}. To run it: {runner} {shell.quote(path)}")
