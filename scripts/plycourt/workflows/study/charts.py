"""The charts of a study."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from plycourt.workflows.study.measurements import Study, standings_of
from plycourt.workflows.study.team import PRUNING
from plycourt_protocol.common.text import shorten
from plycourt_protocol.common.units import format_duration, format_size
from plycourt_server.reports.chart import Panel, Series
from plycourt_server.reports.document import Chart


def runs_chart(study: Study) -> Chart:
    """Chart the nodes and the time of each pairing's game against the reference."""
    runs = {(run.evaluator, run.algorithm): run for run in study.deepest_runs}
    panels = [
        _by_pairing(runs, "Nodes generated", "usage.nodes_generated", _count),
        _by_pairing(runs, "Execution time", "sample.seconds", format_duration),
    ]
    return Chart("runs", f"The work of a whole game at depth {study.design.depth}.", panels)


def memory_chart(study: Study) -> Chart:
    """Chart the memory that each pairing used beyond what it had loaded."""
    runs = {(run.evaluator, run.algorithm): run for run in study.deepest_runs}
    panels = [
        _by_pairing(runs, "Growth of the process", "growth", format_size),
        _by_pairing(runs, "Search memory", "allocation", format_size),
    ]
    return Chart(
        "memory", f"Memory at depth {study.design.depth}, apart from what was loaded.", panels
    )


def fixed_chart(study: Study) -> Chart:
    """Chart the nodes and the time of each pairing on the fixed positions."""
    samples = {(e, a): sample for e, own in study.fixed.items() for a, sample in own.items()}
    panels = [
        _by_pairing(samples, "Nodes visited", "visited", _count),
        _by_pairing(samples, "Time", "seconds", format_duration),
    ]
    return Chart("fixed-positions", "The work on the same positions.", panels)


def sweep_chart(study: Study) -> Chart:
    """Chart the nodes and the branching factor against depth, with pruning and without."""
    depths = range(1, max(map(len, study.sweep.values())) + 1)
    nodes, branching = [], []
    for name, samples in study.sweep.items():
        missing = [None] * (len(depths) - len(samples))
        nodes.append(Series(name, [*(sample.visited for sample in samples), *missing]))
        factors = [sample.branching(depth) for depth, sample in enumerate(samples, start=1)]
        branching.append(Series(name, [*factors, *missing]))
    if nodes[0].values == nodes[1].values:  # one line would hide the other
        for series in (nodes, branching):
            series[:2] = [series[0]._replace(name=" and ".join(PRUNING))]
    ticks = list(map(str, depths))
    panels = [
        Panel("lines", "Nodes visited (log scale)", ticks, nodes, _count, "depth", log=True),
        Panel("lines", "Effective branching factor", ticks, branching, x_label="depth"),
    ]
    return Chart("depth-sweep", "How the tree grows with depth, with pruning and without.", panels)


def order_chart(study: Study) -> Chart:
    """Chart the nodes that each move order visited in each fixed position."""
    ticks = [str(place) for place, _ in enumerate(study.design.positions, start=1)]
    series = [
        Series(label, [search.nodes_visited for search in sample.searches])
        for label, sample, _ in study.orders
    ]
    panel = Panel("bars", "Nodes visited", ticks, series, _count, "fixed position")
    return Chart("move-order", "The effect of move order on each fixed position.", [panel])


def evaluators_chart(study: Study) -> Chart:
    """Chart the evaluators' scores against one another, and their mistakes if graded."""
    rows = standings_of(study.contest_games)
    names = [row.name for row in rows]
    scores = Series("", [row.points / row.games for row in rows])
    panels = [Panel("bars", "Score against the others", names, [scores], _percent)]
    if shares := {row.name: row.at_stake_kept_share for row in study.accuracies if row.at_stake}:
        mistakes = [None if (kept := shares.get(name)) is None else 1 - kept for name in names]
        title = "Mistakes among the moves at stake"
        panels.append(Panel("bars", title, names, [Series("", mistakes)], _percent))
    return Chart("evaluators", "The evaluators in their games against each other.", panels)


def _by_pairing(
    measured: dict[tuple[str, str], Any], title: str, figure: str, show: Callable[[float], str]
) -> Panel:
    """Make bars of the attribute `figure` of runs or samples, keyed by evaluator and algorithm."""
    ticks, read = {evaluator: evaluator for evaluator, _ in measured}, attrgetter(figure)
    for (evaluator, _), each in measured.items():
        if show is format_duration and not getattr(each, "sample", each).compiled:
            ticks[evaluator] = f"{shorten(evaluator, 26)} (interpreted)"
    series = [
        Series(a, [read(measured[e, a]) if (e, a) in measured else None for e in ticks])
        for a in PRUNING
    ]
    return Panel("bars", title, list(ticks.values()), series, show)


def worth_drawing(chart: Chart) -> list[Chart]:
    """Return a list of the chart without its panels of zeros, or an empty list if all are."""
    panels = [p for p in chart.panels if any(any(series.values) for series in p.series)]
    return [chart._replace(panels=panels)] if panels else []


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _count(value: float) -> str:
    for suffix, scale in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if value >= scale * 0.9995:
            return f"{value / scale:.3g}{suffix}"
    return f"{value:.3g}"
