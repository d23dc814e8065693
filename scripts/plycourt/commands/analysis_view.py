"""How `analyze` shows its results in a terminal."""

from collections.abc import Mapping, Sequence

from rich.table import Table
from rich.text import Text

from plycourt.terminal import out
from plycourt.workflows.analyze.analyst import Analysis
from plycourt.workflows.analyze.traces import VALUES_ARE_FOR, Step, trace_lines
from plycourt_agents.search.scores import score_in_words
from plycourt_protocol.common.text import printable
from plycourt_protocol.common.units import format_duration
from plycourt_protocol.games.drawing import draw
from plycourt_protocol.games.interface import MARKS, Game, State
from plycourt_protocol.games.notation import format_moves, outcome_in_words, play_moves
from plycourt_protocol.wire.search_report import SearchReport

_ROLE_STYLES = {"path": "bold blue", "cut": "red", "": ""}
_ENDINGS = {"time": "out of time", "nodes": "out of nodes"}


def show_position(game: Game, state: State, moves: Sequence[int]) -> None:
    last = game.square(play_moves(game, moves[:-1]), moves[-1]) if moves else None
    out.print(Text.from_ansi(draw(game, state, last=last, colour=True)), soft_wrap=True)
    after = f"After {format_moves(game, [*map(game.move_name, moves)])}, " if moves else ""
    sentence = f"{after}{outcome_in_words(game, state)}."
    out.print(sentence[0].upper() + sentence[1:], soft_wrap=True)


def show_facts(facts: Mapping[str, str | None]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, fact in facts.items():
        if fact:
            table.add_row(label, Text(printable(fact), "bold" if label == "Best move" else ""))
    out.print()
    out.print(table)


def facts_of(analysis: Analysis, agent: str) -> dict[str, str | None]:
    game, report = analysis.game, analysis.report
    value, ending = verdict(report), _ENDINGS.get(report.stopped or "")
    return {
        "Agent": agent,
        "Best move": None if analysis.best_move is None else game.move_name(analysis.best_move),
        "Value": value and f"{value} for {MARKS[game.to_move(analysis.state)]}",
        "Path": " ".join(report.path or ()),
        "Depth": None
        if report.depth is None
        else f"{report.depth}{f', then {ending}' if ending else ''}",
        "Nodes": nodes_in_words(
            report.nodes_visited, report.nodes_expanded, report.nodes_generated
        ),
        "Lines stopped by": _counts(report.stops),
        "Counters": _counts(report.counters),
        "Time": _time(report),
    }


def nodes_in_words(visited: int | None, expanded: int | None, generated: int | None) -> str:
    counts = {"visited": visited, "expanded": expanded, "generated": generated}
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count is not None)


def verdict(report: SearchReport) -> str | None:
    """`+7`, `win in 3` or `draw`."""
    if report.proven in ("win", "loss") and report.plies_to_end is not None:
        return f"{report.proven} in {report.plies_to_end}"
    return report.proven or (None if report.value is None else score_in_words(report.value))


def show_move_values(analysis: Analysis, values: Mapping[int, SearchReport]) -> None:
    table = Table("Move", "Value", "Path", box=None, pad_edge=False, header_style="dim")
    table.columns[1].justify = "right"
    for move, report in values.items():
        is_best = move == analysis.best_move
        name = analysis.game.move_name(move) + " *" * is_best
        path = printable(" ".join(report.path or ()))
        table.add_row(name, verdict(report) or "?", path, style="bold" if is_best else "")
    out.print()
    out.print(table)


def show_trace(root: Step, algorithm: str) -> None:
    out.print(VALUES_ARE_FOR[algorithm], style="dim", soft_wrap=True)
    for branches, text, role in trace_lines(root):
        out.print(Text.assemble((branches, "dim"), (text, _ROLE_STYLES[role])), soft_wrap=True)
    if root.value is None:
        shown = sum(step.visited for step in root.walk())
        out.print(
            f"The trace stops here, after {shown:,} positions. "
            "Search less, as with --depth 2, or raise --trace-limit.",
            soft_wrap=True,
        )


def _counts(counts: Mapping[str, int] | None) -> str:
    named = (counts or {}).items()
    return ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in named if count)


def _time(report: SearchReport) -> str | None:
    if report.seconds is None:
        return None
    mode = {True: ", compiled", False: ", interpreted", None: ""}[report.compiled]
    return format_duration(report.seconds) + mode
