"""A program as a script, or as a Jupyter notebook."""

import json
import re
from textwrap import fill, indent
from typing import Any

from plycourt.workflows.standalone.programs import RULE, WIDTH, OneFileProgram
from plycourt.workflows.standalone.reach import Section

LAST_HEADING = "Run it."


def as_script(program: OneFileProgram) -> str:
    main = f'if __name__ == "__main__":\n{indent(program.call, "    ")}'
    heading = f"{program.about}\n\n{_contents(program)}".replace("\\", "\\\\").replace('"', "'")
    parts = [f'"""{heading}\n"""\n\n{program.imports}']
    sections = [*program.sections, Section(LAST_HEADING, main, False)]
    for number, (about, code, _) in enumerate(sections, start=1):
        comment = "\n".join(f"# {line}".rstrip() for line in f"{number}. {about}".split("\n"))
        parts.append(f"{RULE}\n{comment}\n{RULE}\n\n{code}")
    return "\n\n\n".join(parts) + "\n"


def as_notebook(program: OneFileProgram) -> str:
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
