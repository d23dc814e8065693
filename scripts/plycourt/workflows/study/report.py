"""A study's report and transcript, as documents."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import structs

from plycourt.workflows.study import charts, descriptions, tables
from plycourt.workflows.study.charts import worth_drawing
from plycourt.workflows.study.conclusions import TO_EXTEND, conclusions
from plycourt.workflows.study.findings import findings
from plycourt.workflows.study.measurements import Study
from plycourt.workflows.study.questions import MAX_NODES, MAX_SECONDS
from plycourt.workflows.study.tables import study_tables, timing
from plycourt.workflows.study.team import PRUNING, RICH_KNIGHT, RUSSELL_NORVIG
from plycourt.workflows.study.transcript import LEGEND, diagrams, ending, run_transcript
from plycourt_protocol.common.text import counted, listed
from plycourt_server.reports.document import (
    Block,
    Boards,
    Document,
    Heading,
    Paragraph,
    Point,
    Points,
    Verbatim,
)
from plycourt_server.store.results import About

COUNTERS = [
    Point("Path length:", "the plies of the game; a ply is one player's move."),
    Point("Nodes visited:", "the positions that a search entered, the root included."),
    Point(
        "Nodes expanded:",
        "the positions whose moves were listed. A finished game is visited but never expanded.",
    ),
    Point(
        "Nodes generated:",
        "the total length of those lists. A move that is cut off is generated but never visited.",
    ),
]


def study_document(study: Study, about: About) -> Document:
    """Build the report, with a section for each part of the study that was measured."""
    sections: list[tuple[Callable[[Study], Sequence[Block]], object]] = [
        (_problem, True),
        (partial(_method, about=about), True),
        (_runs, study.runs),
        (_findings, study.runs),
        (_memory, study.runs),
        (_fixed_positions, study.fixed),
        (_depth, study.sweep),
        (_order, study.orders),
        (_deep_enough, study.heuristics),
        (_evaluators, study.contests or study.accuracies),
        (_conclusions, True),
        (_games, study.runs),
        (_source_code, True),
        (_reproduction, True),
    ]
    blocks = [block for write, measured in sections if measured for block in _section(write, study)]
    return Document(*_titles(study, about), blocks)


def _section(write: Callable[[Study], Sequence[Block]], study: Study) -> Sequence[Block]:
    try:
        return write(study)
    except Exception as error:  # minutes of measuring must not be lost to one odd figure
        return [Paragraph(f"[A section could not be written here, because of {error!r}.]")]


def transcript_document(study: Study, about: About) -> Document:
    """Build the transcript: each run move by move, and then the tables and findings."""
    blocks: list[Block] = [Paragraph(opposition(study)), Paragraph(LEGEND)]
    for run in study.runs:
        blocks += run_transcript(study.design.game, run)
    blocks += [Heading("Results"), *(t for t in study_tables(study).values() if t.rows)]
    blocks += [Points(COUNTERS), Paragraph(f"Machine: {about.machines[0]}.")]
    blocks += [*map(Paragraph, study.notes), *_findings(study), *_reproduction(study)]
    return Document(*_titles(study, about), blocks)


def overview(study: Study) -> list[Block]:
    """Build the findings and the table of runs, with which the terminal's output ends."""
    return [*_findings(study), tables.runs_table(study)] if study.runs else []


def opposition(study: Study) -> str:
    """Say in one sentence whom the pairings play against."""
    reference = study.design.reference
    has_own_limits = reference.limits != study.design.limits or "depth=" in reference.spec
    limits = "" if has_own_limits else f" ({reference.limits})"
    return (
        "Each pairing of an algorithm and an evaluator plays X, moving first from the empty "
        f"board, against the same reference opponent: {reference.spec}{limits}."
    )


def _titles(study: Study, about: About) -> tuple[str, str]:
    design = study.design
    scope = f"{listed(PRUNING)} with {listed(evaluator.name for evaluator in design.evaluators)}"
    authors = f"By {listed(design.settings.author)}. " if design.settings.author else ""
    return (
        f"Alpha-beta search in {descriptions.game_title(design.game)}",
        f"{authors}A study of {scope}, at depth {listed(design.depths)}. {about.created[:10]}.",
    )


def _problem(study: Study) -> list[Block]:
    design = study.design
    return [
        Heading("The problem"),
        Paragraph(descriptions.describe_game(design.game)),
        Paragraph(
            "A program chooses its move by searching the game tree to a limited depth, and "
            "estimating the unfinished positions there with a static evaluation function. This "
            "study asks how the search algorithm and that evaluator affect the work done, the time "
            "and memory used, and the result."
        ),
        Heading("The algorithms", minor=True),
        Points(descriptions.describe_algorithms()),
        Paragraph(
            "Both use the same three procedures, unless an evaluator below brings its own. "
            + " ".join(descriptions.describe_procedures())
        ),
        Heading("The evaluators", minor=True),
        Points(descriptions.describe_evaluators(study)),
    ]


def _method(study: Study, about: About) -> list[Block]:
    design = study.design
    depths = f"The pairings search to depth {listed(design.depths)}"
    depths += f"; fixed positions, to depth {design.depth}." if design.depths[1:] else "."
    measures = [
        Point(
            "Time:",
            f"the searches alone, without loading, compiling or messages; {timing(study)}.",
        ),
        Point("Peak memory:", "the most resident memory of the player's process during its game."),
        Point("Search memory:", "the most that the search itself had allocated at one time."),
    ]
    return [
        Heading("Method"),
        Paragraph(f"{opposition(study)} {depths}"),
        Paragraph(
            "Every player is a process of its own, and a referee holds the board and checks each "
            "move. Only one player thinks at a time. The searches count their own nodes and time; "
            "the referee measures each process's memory from outside. Searches run compiled to "
            "machine code, except where marked as interpreted."
        ),
        Points(COUNTERS + measures),
        Paragraph(f"Machine: {about.machines[0]}; Plycourt {about.version}."),
        *map(Paragraph, study.notes),
    ]


def _runs(study: Study) -> list[Block]:
    return [Heading("The runs"), tables.runs_table(study), *worth_drawing(charts.runs_chart(study))]


def _findings(study: Study) -> list[Block]:
    return [Heading("Findings"), Points(findings(study))]


def _conclusions(study: Study) -> list[Block]:
    return [Heading("Conclusions"), Points(conclusions(study)), Paragraph(TO_EXTEND)]


def _source_code(study: Study) -> list[Block]:
    blocks: list[Block] = [Heading("The evaluators' source")]
    for title, source in descriptions.source_code(study).items():
        blocks += [Heading(title, minor=True), Verbatim(source)]
    return blocks


def _memory(study: Study) -> list[Block]:
    compiler = " and the compiler" if any(run.sample.compiled for run in study.runs) else ""
    text = (
        f"A process holds Python{compiler} before it searches anything, so its peak says "
        "little about the search. Growth is that peak less what it held once loaded. Search memory "
        "comes from tracemalloc: after all the timing, each run's largest search was repeated in "
        f"the interpreter, for up to {MAX_NODES:,} nodes or {MAX_SECONDS} seconds. It counts the "
        "objects that the search creates, such as positions and paths, and not the call stack."
    )
    chart = worth_drawing(charts.memory_chart(study))
    return [Heading("Memory"), Paragraph(text), tables.memory_table(study), *chart]


def _fixed_positions(study: Study) -> list[Block]:
    text = (
        "A game's totals depend on its length and on where it leads. So every pairing also "
        "searched the same positions, where the work can be compared directly."
    )
    return [
        *(Heading("Fixed positions"), Paragraph(text), tables.fixed_table(study)),
        *worth_drawing(charts.fixed_chart(study)),
        tables.positions_table(study),
    ]


def _depth(study: Study) -> list[Block]:
    text = (
        "Plain minimax cuts nothing off, and so shows the size of the whole tree. The effective "
        "branching factor is the b for which a uniform tree of depth d, with 1 + b + ... + b^d "
        "nodes, is as large as the mean search."
    )
    chart = worth_drawing(charts.sweep_chart(study))
    return [Heading("Depth and pruning"), Paragraph(text), tables.sweep_table(study), *chart]


def _order(study: Study) -> list[Block]:
    text = (
        "Pruning depends on the order in which MOVE-GEN lists the moves, so the fixed positions "
        "were searched in two orders."
    )
    if any(variant.label == "reversed" for variant in study.orders):
        text += " The order was reversed by turning the board half round."
    chart = worth_drawing(charts.order_chart(study))
    return [Heading("Move order"), Paragraph(text), tables.order_table(study), *chart]


def _deep_enough(study: Study) -> list[Block]:
    margin, extend = (variant.label for variant in study.heuristics[1:3])
    text = (
        f"Two of DEEP-ENOUGH's factors are heuristics. Promise ({margin}) gives up a line once "
        f"its static value is that much worse than the root's. Stability ({extend}) searches up to "
        "that many plies past the limit while a player threatens to win. With each setting, "
        f"{RICH_KNIGHT}+{study.subject} searched the fixed positions, and played "
        f"{_openings(study)} against the search with neither."
    )
    if study.design.settings.margin is None:
        text += " The margin is about as much as one reply changes a fixed position's value."
    return [
        Heading("DEEP-ENOUGH"),
        Paragraph(text),
        tables.stops_table(study),
        tables.heuristics_table(study),
    ]


def _evaluators(study: Study) -> list[Block]:
    blocks: list[Block] = []
    if study.contests:
        names = dict.fromkeys(name for c in study.contests for name in (c.name, c.opponent))
        text = (
            f"In a match, two of {listed(names)} played {_openings(study)}, using "
            f"{RUSSELL_NORVIG} at depth {study.match_depth}."
        )
        blocks += [Paragraph(text), tables.evaluators_table(study), tables.contests_table(study)]
    if study.accuracies:
        games = "these games" if study.contests else "the runs"
        text = (
            f"A solver then worked out the true value (win, draw or loss) of positions in {games}, "
            "so that each move could be held against perfect play."
        )
        blocks += [Paragraph(text), tables.grades_table(study)]
    if study.contests:
        blocks += worth_drawing(charts.evaluators_chart(study))
    return [Heading("Evaluators compared"), *blocks]


def _games(study: Study) -> list[Block]:
    """Show the runs' games. Runs that played the very same game share one set of boards."""
    alike: dict[tuple[object, ...], list[str]] = {}
    shown = []
    for result in (run.record.result for run in study.runs):
        names = alike.setdefault((*result.moves, result.winner, result.reason), [])
        if not names:
            shown.append((names, result))
        names.append(result.first)
    blocks: list[Block] = [Heading("The games")]
    for names, result in shown:
        blocks += [Heading(listed(names), minor=True), Boards(diagrams(study.design.game, result))]
        blocks.append(ending(structs.replace(result, first="The pairing", second="The reference")))
    return blocks


def _reproduction(study: Study) -> list[Block]:
    text = (
        "Unless an agent is limited by time or has randomness of its own, this command gives the "
        "same games and node counts again. Times, memory and the number of moves graded will vary, "
        "and so may the depth that plain minimax reaches with a slow evaluator."
    )
    return [Heading("To reproduce it"), Paragraph(text), Verbatim(study.design.command())]


def _openings(study: Study) -> str:
    return f"{counted(len(study.design.openings), 'opening')} in both colours"
