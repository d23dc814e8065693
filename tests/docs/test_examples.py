"""Run the examples of each page, in order, in a folder of the page's own.

- A `console` block holds `$ ` commands, each followed by lines that its output must show, in
  order. `...` stands for anything, and runs of spaces are equal. A command must succeed, unless
  the first line shown is an error (`plycourt: `).
- A block whose first line is a comment holding only a file name is saved as that file, and another
  block must name it or its folder.
- A `pycon` block is a doctest, and any other `python` block is run.
- Any other block needs `<!-- Not run: why -->` on the line before it. A test file that the reason
  names must exist.

Commands that are not run, those within sentences too, must at least use real commands and flags.
"""

import doctest
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from support import ROOT

from plycourt import cli

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").rglob("*.md")),
    *sorted((ROOT / "examples").glob("*/README.md")),
]
# Any other page fails if it has blocks and runs none.
NOTHING_TO_RUN = {
    "docs/architecture.md": "its one block is a diagram",
    "docs/benchmarks.md": "its commands take minutes each, and time things",
    "docs/league.md": "its commands need a server; see tests/system/league/test_hosting.py",
    "docs/platforms.md": "its commands need Windows",
    "examples/javascript/README.md": "it installs a package",
}
BLOCK = re.compile(r"(?ms)^(?:<!-- Not run: ([^\n]+) -->\n)?```(\w*)\n(.*?)^```$")
FILE_NAME = re.compile(r"(?:#|//) ([\w./-]+\.\w+)\n")
FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")


class Block(NamedTuple):
    excuse: str
    language: str
    text: str

    @property
    def file(self):
        name = FILE_NAME.match(self.text)
        return Path(name[1]) if name and not self.excuse else None

    @property
    def runs(self):
        return not (self.excuse or self.file) and self.language in ("console", "pycon", "python")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=name_of)


def blocks(page):
    return [Block(*parts) for parts in BLOCK.findall(page.read_text(encoding="utf-8"))]


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def shell(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def run_console(block, folder):
    assert block.startswith("$ "), f"this begins with no command:\n{block}"
    for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *shown = entry.rstrip("\n").split("\n")
        done = shell(command, folder)
        fails = bool(shown) and shown[0].startswith("plycourt: ")
        assert (done.returncode != 0) == fails, f"{command}\n{done.stdout}"
        rest = " ".join(done.stdout.split())
        for piece in (piece for line in shown for piece in line.split("...") if piece.strip()):
            _, found, rest = rest.partition(" ".join(piece.split()))
            assert found, f"{command} did not show {piece!r}:\n{done.stdout}"


def runs_something(page):
    return any(block.runs for block in blocks(page))


@each(list(filter(runs_something, PAGES)))
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page):
        if block.file:
            block.file.parent.mkdir(parents=True, exist_ok=True)
            block.file.write_text(block.text, encoding="utf-8")
        elif not block.runs:
            continue
        elif block.language == "console":
            run_console(block.text, tmp_path)
        elif block.language == "pycon":
            test = doctest.DocTestParser().get_doctest(block.text, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            failed, attempted = runner.run(test, clear_globs=False)
            assert attempted
            assert not failed
            names = test.globs
        else:
            exec(block.text, names)


@each(PAGES)
def test_every_block_is_run_or_says_why_not(page):
    found = blocks(page)
    assert not re.search("```|~~~|Not run", prose(page)), "a fence or a reason is malformed"
    if name_of(page) in NOTHING_TO_RUN:
        assert not runs_something(page), "take this page out of NOTHING_TO_RUN"
    elif found:
        assert runs_something(page), "none of this page's examples is run"
    for block in found:
        if block.file:
            others = "".join(other.text for other in found if other != block and not other.excuse)
            stem = Path(block.file.parts[0]).stem
            assert re.search(rf"\b{stem}\b", others), f"nothing uses {block.file}"
        else:
            assert block.runs or block.excuse, f"this is not run, for no reason:\n{block.text}"
        for test in re.findall(r"tests/[\w/]+\.py", block.excuse):
            assert (ROOT / test).exists()


@cache
def flags_of(command):
    return {
        name
        for argument in cli.build_app()[command].assemble_argument_collection()
        for name in argument.names
    } | {"--help"}


@each(PAGES)
def test_commands_that_are_not_run_use_real_flags(page):
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
    unrun = "".join(block.text for block in blocks(page) if block.excuse).replace("\\\n", "")
    for line in spans + unrun.splitlines():
        if call := re.search(r"(?:^|-m |=\S+/)(?:plycourt|scripts/run) ([a-z]+)(.*)", line):
            assert call[1] in cli.COMMANDS, line
            flags = flags_of(call[1])
        elif line.partition(" ")[0] in cli.COMMANDS:
            flags = flags_of(line.partition(" ")[0])
        elif line.startswith("--"):
            flags = set().union(*map(flags_of, cli.COMMANDS))
        else:
            continue
        assert set(FLAG.findall(line)) <= flags, line


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    """The file and the anchor of each link and image within the project."""
    for link in re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each(PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchors(target).count(anchor) == 1, f"{target.name}#{anchor}"


def test_the_readme_leads_to_every_page_and_every_image_is_shown():
    listed = {target for target, _ in links(ROOT / "README.md")}
    assert {page.resolve() for page in (ROOT / "docs").glob("*.md")} <= listed
    shown = {target for page in PAGES for target, _ in links(page)}
    assert {image.resolve() for image in (ROOT / "docs" / "images").iterdir()} <= shown


def test_the_code_names_only_pages_that_exist():
    named = {
        (name_of(file), page)
        for folder in ("agents", "examples", "protocol", "scripts", "server", "tests")
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".js", ".ts", ".sql") and "node_modules" not in file.parts
        for page in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8", errors="replace"))
    }
    assert named
    assert {(file, page) for file, page in named if not (ROOT / page).exists()} == set()
