"""Run the examples of each page, in order, in a folder of the page's own.

- A `console` block holds `$ ` commands, each followed by lines that its output must show, in
  order. `...` stands for anything, and runs of spaces are equal. A command must succeed, unless
  the first line shown is an error (`plycourt: `).
- A block whose first line is a comment holding only a file name is saved as that file.
- A `pycon` block is a doctest, and any other `python` block is run.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) ([\w./-]+\.\w+)\n")


def shell(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command.replace("scripts/run ", "plycourt "),
        shell=True,
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def run_console(block, folder):
    for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *shown = entry.rstrip("\n").split("\n")
        done = shell(command, folder)
        fails = bool(shown) and shown[0].startswith("plycourt: ")
        assert (done.returncode != 0) == fails, f"{command}\n{done.stdout}"
        rest = " ".join(done.stdout.split())
        for piece in (piece for line in shown for piece in line.split("...")):
            _, found, rest = f" {rest}".partition(" ".join(piece.split()) or " ")
            assert found, f"{command} did not show {piece!r}:\n{done.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if name := FILE_NAME.match(block):
            Path(name[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(name[1]).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block, tmp_path)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert runner.run(test, clear_globs=False).failed == 0
            names = test.globs
        elif language == "python":
            exec(block, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
