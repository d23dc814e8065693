"""Writing a run's report: which format the flags mean, and to which files."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from plycourt.files import PRIVATE_FOLDER, write_new
from plycourt_protocol.common.errors import InputError, unknown
from plycourt_server.model.entrant import Student
from plycourt_server.reports.as_csv import (
    Rows,
    agent_rows,
    csv_text,
    game_rows,
    move_rows,
    position_rows,
)
from plycourt_server.reports.as_html import html
from plycourt_server.reports.as_json import agent_json, json_report
from plycourt_server.reports.as_latex import latex
from plycourt_server.reports.as_markdown import markdown
from plycourt_server.reports.as_terminal import text_document
from plycourt_server.reports.feedback import feedback_page
from plycourt_server.reports.marks import Mark, gradebook, gradescope_results, marks
from plycourt_server.reports.run_report import run_document
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.viewer import embedded_viewer
from plycourt_server.reports.weaknesses import agent_document
from plycourt_server.store.results import Results

SUFFIXES = {"html": "html", "md": "md", "csv": "csv", "latex": "tex", "json": "json", "text": "txt"}
MARKS = {"gradebook": "gradebook.csv", "gradescope": "results.json"}
ROWS = ("agents", "games", "moves")
POSITIONS = "positions"  # so large that a folder gets it only when asked

_FORMATS = {suffix: name for name, suffix in SUFFIXES.items()} | {name: name for name in SUFFIXES}
_FORMATS |= {"markdown": "md", "htm": "html"} | {name: name for name in MARKS}


class Output(NamedTuple):
    format: str
    rows: str
    """What a row of CSV stands for."""
    path: Path | None
    """None for standard output."""
    student: str | None = None
    agent: str | None = None
    """The one that it is about, if it is not about the whole run."""


def plan_outputs(format: str | None, rows: str | None, out: str | None) -> list[Output]:
    """What the flags ask for; nothing, if they ask for the terminal's view. Raises `InputError`."""
    if rows is not None and (rows := rows.lower()) not in (*ROWS, POSITIONS):
        raise unknown("--rows", rows, (*ROWS, POSITIONS))
    if out is None or out == "-":
        name = _format(format or ("csv" if rows else "text"), rows)
        return [] if name == "text" else [Output(name, rows or ROWS[0], None)]
    path = Path(out).expanduser()
    is_folder = out.endswith(("/", os.sep)) or path.is_dir()
    name = _format(format or _implied_format(path, is_folder or bool(rows)), rows)
    if not (is_folder or (name == "csv" and not path.suffix and not rows)):
        outputs = [Output(name, rows or ROWS[0], path)]
    elif name == "csv":
        outputs = [Output(name, kind, path / f"{kind}.csv") for kind in ([rows] if rows else ROWS)]
    else:
        outputs = [Output(name, ROWS[0], path / (MARKS.get(name) or f"report.{SUFFIXES[name]}"))]
    _refuse_existing(output.path for output in outputs)
    return outputs


def export(results: Results, summary: Summary, output: Output) -> list[Path]:
    """Write one output, and return the files that it took."""
    images = _images_beside(summary, output) if output.agent is None else {}
    _refuse_existing(images)
    pieces = _pieces(results, summary, output, {name: p.name for p, (name, _) in images.items()})
    if output.path is None:
        sys.stdout.buffer.writelines(map(str.encode, pieces))
        return []
    make_folder(output.path.parent)
    _write_pieces(output.path, pieces)
    for path, (_, image) in images.items():
        write_new(path, image)
    return [output.path, *images]


def write_feedback(results: Results, summary: Summary, folder: Path, only: str | None) -> int:
    """A page for each student, the same for all of a team. Returns how many."""
    pages: dict[Path, Mark] = {}
    taken = set()
    for mark in marks(summary, only):
        for student in mark.students:
            stem = _file_stem(student)
            stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
            stem = next(stem for stem in stems if stem.casefold() not in taken)
            taken.add(stem.casefold())
            pages[folder / f"{stem}.html"] = mark
    _refuse_existing(pages, "--feedback")
    make_folder(folder)
    for path, mark in pages.items():
        write_new(path, feedback_page(results, summary, mark))
    return len(pages)


def _file_stem(student: Student) -> str:
    """Safe on every system, and in a shell."""
    words = [student.name, "" if (student.id or "") in student.name else student.id or ""]
    return (
        "_".join(filter(None, (re.sub(r"\W+", "-", w).strip("-")[:40] for w in words))) or "student"
    )


def make_folder(path: Path) -> None:
    """Create a private folder, and any that are missing above it. One that exists is left as is."""
    try:
        for folder in (*reversed(path.parents), path):
            if not folder.is_dir():
                folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from None


def _format(given: str, rows: str | None) -> str:
    if (name := _FORMATS.get(given.lower())) is None:
        raise unknown("format", given, [*SUFFIXES, *MARKS])
    if rows and name != "csv":
        raise InputError(f"--rows is for CSV, not {name}; drop it, or use --format csv")
    return name


def _implied_format(path: Path, is_csv: bool) -> str:
    if (suffix := path.suffix[1:].lower()) in _FORMATS and not path.is_dir():
        return suffix
    if is_csv:
        return "csv"
    suffixes = ", ".join(f".{suffix}" for suffix in SUFFIXES.values())
    raise InputError(
        f'--out "{path}" tells no format; add --format, or end it in one of {suffixes}'
    )


def _refuse_existing(paths: Iterable[Path | None], flag: str = "--out") -> None:
    for path in paths:
        if path is not None and os.path.lexists(path):
            raise InputError(f"{path} already exists; remove it or choose another {flag}")


def _images_beside(summary: Summary, output: Output) -> dict[Path, tuple[str, bytes]]:
    """Markdown and LaTeX link to their charts, by names that neither needs to escape."""
    if output.path is None or output.format not in ("md", "latex"):
        return {}
    stem = re.sub(r"[^A-Za-z0-9]+", "-", output.path.name)
    return {
        output.path.with_name(f"{stem}-{chart.name}.png"): (chart.name, chart.image())
        for chart in run_document(summary).charts
    }


def _pieces(
    results: Results, summary: Summary, output: Output, images: Mapping[str, str]
) -> Iterable[str]:
    name = output.agent
    match output.format:
        case "json" if name is None:
            return json_report(summary, results.games())
        case "json":
            return [agent_json(results, summary, name or "")]
        case "csv":
            return csv_text(_rows(results, summary, output.rows))
        case "gradebook":
            return gradebook(summary, output.student)
        case "gradescope":
            return [gradescope_results(summary, output.student)]
    document = run_document(summary) if name is None else agent_document(results, summary, name)
    if output.format == "html":
        return [html(document, embedded_viewer(results, name))]
    writer = {"md": markdown, "latex": latex}.get(output.format)
    return [writer(document, images) if writer else text_document(document)]


def _rows(results: Results, summary: Summary, kind: str) -> Rows:
    if kind == "agents":
        return agent_rows(summary)
    if kind == "games":
        return game_rows(results.games(), summary.grades)
    return (move_rows if kind == "moves" else position_rows)(results.records(), summary.grades)


def _write_pieces(path: Path, pieces: Iterable[str]) -> None:
    """Half a file would pass for a whole one, so a failure leaves none."""
    write_new(path, b"")
    try:
        with path.open("ab") as file:
            file.writelines(map(str.encode, pieces))
    except BaseException:
        path.unlink(missing_ok=True)
        raise
