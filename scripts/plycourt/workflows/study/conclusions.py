"""What follows from a study's findings, as a start for its authors' own conclusions."""

from plycourt.workflows.study.findings import change_in_words, share_in_words, unequal_work
from plycourt.workflows.study.measurements import Contest, Study, standings_of
from plycourt.workflows.study.team import BASELINE, RUSSELL_NORVIG
from plycourt_protocol.common.text import counted, listed
from plycourt_protocol.common.units import format_duration
from plycourt_server.reports.document import Point

TO_EXTEND = (
    "[To be extended by the authors. The points above were written by the program, from this "
    "study's figures. Add why you think the evaluators played as they did, what surprised you, "
    "and what you would try next; then delete this paragraph. report.md and report.tex can be "
    "edited.]"
)


def conclusions(study: Study) -> list[Point]:
    """Draw each conclusion that the study has the measurements for."""
    points = (make(study) for make in (_algorithms, _work, _evaluators, _cost, _limits))
    return [point for point in points if point]


def _algorithms(study: Study) -> Point | None:
    if not study.fixed:
        return None
    if unequal := unequal_work(study):
        text = f"With {listed(unequal)} their searches differed, so those runs do not compare them."
    else:
        text = (
            "On every fixed position they visited the same nodes and chose the same move, so the "
            "choice between them is one of notation."
        )
    return Point("The algorithms.", text)


def _work(study: Study) -> Point | None:
    parts = []
    if study.sweep:
        depth = len(study.sweep[BASELINE])
        plain, pruned = study.sweep[BASELINE][-1], study.sweep[RUSSELL_NORVIG][depth - 1]
        needed = share_in_words(pruned.visited / plain.visited)
        parts.append(f"at depth {depth} a pruned search needed {needed} of plain minimax's nodes")
    if study.orders:
        usual, other = study.orders
        change = change_in_words(other.sample.visited, usual.sample.visited)
        parts.append(
            f"changing the order from “{usual.label}” to “{other.label}” took {change} nodes"
        )
    return Point("The work.", f"With {study.subject}, {', and '.join(parts)}.") if parts else None


def _evaluators(study: Study) -> Point | None:
    rows = sorted(standings_of(study.contest_games), key=lambda row: -row.points)
    if not rows:
        return None
    best, depth = rows[0], study.match_depth
    if best.points == rows[1].points:
        return Point("The evaluators.", f"At depth {depth}, none scored more than all the others.")
    beaten = []
    for contest in study.contests:
        other = contest.opponent if contest.name == best.name else contest.name
        if best.name in (contest.name, contest.opponent):
            standing = Contest(best.name, other, contest.games).standing
            if (standing.elo_low or 0) > 0:
                beaten.append(other)
    text = f"At depth {depth}, {best.name} scored best, with {best.points / best.games:.1%}."
    if beaten:
        text += f" The games show, with 95% confidence, that it is stronger than {listed(beaten)}."
    if unproven := [row.name for row in rows[1:] if row.name not in beaten]:
        text += f" The games do not show that it is stronger than {' or '.join(unproven)}."
    return Point("The evaluators.", text)


def _cost(study: Study) -> Point | None:
    samples = sorted(
        ((own[RUSSELL_NORVIG], name) for name, own in study.fixed.items()),
        key=lambda pair: pair[0].seconds,
    )
    if len(samples) < 2:
        return None
    (fast, fastest), (slow, slowest) = samples[0], samples[-1]
    text = (
        f"On the fixed positions the searches took from {format_duration(fast.seconds)} with "
        f"{fastest} to {format_duration(slow.seconds)} with {slowest}."
    )
    if fast.compiled and not slow.compiled:
        text += (
            " The first ran compiled and the second interpreted, so the two are not like for like."
        )
    return Point("Their cost.", text)


def _limits(study: Study) -> Point:
    text = "Each run is one game against one opponent."
    if study.contests:
        games = counted(len(study.contests[0].games), "game")
        text += (
            f" Each match between evaluators had {games} at a fixed depth; under a time limit, a "
            "quicker evaluator could search deeper."
        )
    if study.failed:
        text += f" The figures for {listed(sorted(study.failed))} are missing in whole or in part."
    return Point("The limits of this study.", text)
