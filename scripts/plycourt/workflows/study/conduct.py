"""A study from start to finish, and the folder that it leaves."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from plycourt.files import write_new
from plycourt.workflows.export import make_folder
from plycourt.workflows.study import experiments
from plycourt.workflows.study.design import PRUNING, Design, at_depth
from plycourt.workflows.study.lab import Lab, ask
from plycourt.workflows.study.measurements import Study
from plycourt.workflows.study.report import opposition, study_document, transcript_document
from plycourt.workflows.study.tables import study_tables
from plycourt_agents.solver.support import can_solve
from plycourt_protocol.errors import InputError
from plycourt_server.loop import run_loop
from plycourt_server.model.config import Casual, RunConfig
from plycourt_server.model.entrant import Entrant
from plycourt_server.model.events import Event, Feed, Notice
from plycourt_server.referee.referee import open_referee
from plycourt_server.reports.as_csv import csv_text, table_rows
from plycourt_server.reports.as_html import html
from plycourt_server.reports.as_latex import latex
from plycourt_server.reports.as_markdown import markdown
from plycourt_server.reports.as_terminal import text_document
from plycourt_server.reports.grades import Grades
from plycourt_server.store.files import create_results, read_results, write_results
from plycourt_server.store.results import Results

GAMES_FILE, REPORT_FILE = "games.db", "report.html"

# Those that use the pairings' processes come first, while the processes are warm.
_LATER_STAGES = {
    "Timing the fixed positions": experiments.search_fixed_positions,
    "Sweeping the depths": experiments.sweep_depths,
    "Comparing the evaluators": experiments.match_evaluators,
    "Changing the move order": experiments.reorder_moves,
    "Trying DEEP-ENOUGH's heuristics": experiments.try_heuristics,
    "Tracing each search's memory": experiments.trace_allocations,
}


class Stage(NamedTuple):
    doing: str


class RunsBegin(NamedTuple):
    opposition: str


Progress = Stage | RunsBegin | Event


def measure_study(design: Design, folder: Path, show: Callable[[Progress], None]) -> Study:
    """Play and time everything, saving the games in `folder`, which must be new or empty."""
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} already exists; give --out a new or empty folder")
    study = Study(design)
    if design.grade_seconds and not can_solve(design.game):
        study.notes.append(f"No move was graded, since {design.game.spec} is beyond the solver.")
    run_loop(lambda: _measure(study, folder / GAMES_FILE, show))
    return study


def write_study(study: Study, folder: Path) -> None:
    """With whatever grades the games have been given meanwhile."""
    with read_results(folder / GAMES_FILE) as results:
        _rank_by_grades(study, Grades.load(results))
        _write_folder(study, results, folder)


async def _measure(study: Study, path: Path, show: Callable[[Progress], None]) -> None:
    def hear(event: Event) -> None:
        if isinstance(event, Notice):
            if event.kind == "failed_to_start":  # that ends the study, with an error of its own
                return
            study.notes.append(str(event))
        show(event)

    async def start(entrant: Entrant) -> None:
        await ask(referee, design, at_depth(entrant, 1), ())

    design = study.design
    pairings = [design.agent(algorithm, e) for e in design.evaluators for algorithm in PRUNING]
    entrants = (*pairings, design.reference)
    show(Stage("Starting the agents (the first time, they compile)"))
    async with open_referee(Feed(hear)) as referee:
        await experiments.on_every_core(start, entrants)  # a broken one is found before any writing
        make_folder(path.parent)
        seed = design.settings.seed
        create_results(
            path, RunConfig(game=design.game.spec, entrants=entrants, plan=Casual(), seed=seed)
        )
        with write_results(path) as results:
            lab = Lab(design, referee, results)
            show(RunsBegin(opposition(study)))
            await experiments.play_runs(lab, study)
            for doing, experiment in _LATER_STAGES.items():
                show(Stage(doing))
                await experiment(lab, study)


def _rank_by_grades(study: Study, grades: Grades) -> None:
    """By the games in which all meet the same opposition; a lone evaluator, by its runs."""
    games = study.contest_games or [
        structs.replace(run.record.result, first=run.evaluator) for run in study.deepest_runs
    ]
    rows = grades.accuracies(games) if grades else []
    study.accuracies = [row for row in rows if row.name in study.fixed]


def _write_folder(study: Study, results: Results, folder: Path) -> None:
    write_new(folder / "transcript.txt", text_document(transcript_document(study, results.about)))
    make_folder(folder / "tables")
    for name, table in study_tables(study).items():
        if table.rows:
            write_new(folder / "tables" / f"{name}.csv", "".join(csv_text(table_rows(table))))
    document = study_document(study, results.about)
    images = {chart.name: f"charts/{chart.name}.png" for chart in document.charts}
    make_folder(folder / "charts")
    for chart in document.charts:
        write_new(folder / images[chart.name], chart.image())
    write_new(folder / "report.md", markdown(document, images))
    write_new(folder / "report.tex", latex(document, images))
    write_new(folder / REPORT_FILE, html(document, results))
