"""Choosing the program that the user wants, and saving it as a script or a Jupyter notebook."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill, indent
from typing import Any, Literal

from plycourt.files import write_new
from plycourt.workflows.entrants import EntryOptions
from plycourt.workflows.games import open_game
from plycourt.workflows.standalone.programs import (
    RULE,
    WIDTH,
    OneFileProgram,
    default_program_depth,
    play_program,
    study_program,
)
from plycourt.workflows.standalone.reach import Section
from plycourt.workflows.study.team import default_reference, read_evaluators
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.wire.limits import parse_limits

LAST_HEADING = "Run it."


def write_program(
    evaluators: Sequence[str],
    *,
    game: str,
    out: Path | None,
    program: Literal["play", "study"] | None,
    depth: int | None,
    reference: str | None,
) -> tuple[Path, str]:
    """Write an assignment as one new file, and return its path and the command that runs it."""
    rules = open_game(game)
    if not rules.alternates:
        raise InputError(
            f"standalone cannot write {rules.name}: it takes the built-in games in which the "
            "players always alternate"
        )
    path = out or Path(f"{rules.name}.py")
    if path.suffix.lower() not in (".py", ".ipynb"):
        raise InputError(f"--out: {path} must end in .py or .ipynb")
    if path.suffix.lower() == ".py" and path.stem in sys.stdlib_module_names:
        raise InputError(f"--out: {path} would hide Python's own {path.stem}; choose another name")
    if program is None:
        program = "study" if rules.name == "connect4" or evaluators or reference else "play"
    plies = parse_limits({"depth": depth}).depth or default_program_depth(rules)
    entry = EntryOptions()
    team = read_evaluators(evaluators, rules, entry)
    if program == "study":
        written = study_program(rules, plies, team, reference or default_reference(rules), entry)
    elif reference or (evaluators and team[1:]):
        raise InputError("--program play takes at most one evaluator, and no --reference")
    else:
        written = play_program(rules, plies, team[0] if evaluators else None, entry)
    is_script = path.suffix.lower() == ".py"
    write_new(path, _as_script(written) if is_script else _as_notebook(written))
    return path, "python" if is_script else "jupyter lab"


def _as_script(program: OneFileProgram) -> str:
    main = f'if __name__ == "__main__":\n{indent(program.call, "    ")}'
    heading = f"{program.about}\n\n{_contents(program)}".replace("\\", "\\\\").replace('"', "'")
    parts = [f'"""{heading}\n"""\n\n{program.imports}']
    sections = [*program.sections, Section(LAST_HEADING, main, False)]
    for number, (about, code, _) in enumerate(sections, start=1):
        comment = "\n".join(f"# {line}".rstrip() for line in f"{number}. {about}".split("\n"))
        parts.append(f"{RULE}\n{comment}\n{RULE}\n\n{code}")
    return "\n\n\n".join(parts) + "\n"


def _as_notebook(program: OneFileProgram) -> str:
    cells = [_markdown("#", f"{program.about}\n\n{_contents(program)}"), _code(program.imports)]
    last = program.cells or [Section(LAST_HEADING, program.call, False)]
    for number, (about, code, _) in enumerate([*program.sections, *last], start=1):
        cells += [_markdown(f"## {number}.", about), _code(code)]
    notebook = {
        "cells": [cell | {"id": f"cell-{n}", "metadata": {}} for n, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _contents(program: OneFileProgram) -> str:
    lines = [
        f"- Section {number}: {section.about.splitlines()[0]}"
        for number, section in enumerate(program.sections, start=1)
        if section.is_main
    ]
    wrapped = (fill(line, WIDTH, subsequent_indent="  ") for line in lines)
    return "\n".join(["Read these first; the other sections support them.\n", *wrapped])


def _markdown(marker: str, about: str) -> dict[str, Any]:
    text = marker + " " + re.sub(r"\.$", "", about, count=1, flags=re.MULTILINE)
    return {"cell_type": "markdown", "source": text.splitlines(keepends=True)}


def _code(code: str) -> dict[str, Any]:
    source = code.splitlines(keepends=True)
    return {"cell_type": "code", "execution_count": None, "outputs": [], "source": source}
