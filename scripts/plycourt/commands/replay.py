"""`plycourt replay`: showing a saved game in the terminal, one position at a time."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from plycourt.terminal import out
from plycourt_agents.search.scores import score_in_words
from plycourt_protocol.common.text import counted, printable
from plycourt_protocol.common.units import format_duration, format_size
from plycourt_protocol.games import is_built_in, parse_game
from plycourt_protocol.games.notation import format_moves
from plycourt_protocol.wire.positions import draw_frame
from plycourt_protocol.wire.records import SIDES, Fault, GameRecord, GameResult, MoveRecord
from plycourt_server.model.config import RunConfig
from plycourt_server.reports.grades import Grades, MoveGrade
from plycourt_server.reports.mistakes import GradedMistake
from plycourt_server.reports.replays import frames_of
from plycourt_server.store.files import read_results


def run(file: Path, id: int, /, *, all: bool = False) -> None:
    """Step through a saved game, with its mistakes marked if the run has been graded.

    Args:
        file: The run's results file.
        id: The game's number.
        all: Print every position at once, as is done when the output is no terminal.
    """
    with read_results(file) as results:
        record = results.record(id)
        result = record.result
        graded = Grades.load(results, result.game)
        config = results.config
    grades = graded.of_game(result) if graded else []
    _print(
        f"Game {result.id}: {result.first} (X) against {result.second} (O), {result.game}", "bold"
    )
    frames = list(_frames(record, grades))
    if all or not (sys.stdin.isatty() and out.is_terminal):
        for frame in frames:
            out.print(frame)
    else:
        _step_through(frames, [g.ply - len(result.opening) for g in grades if g and not g.kept])
    for line in _ending(record, grades, config):
        _print(line)


def _print(text: str, style: str = "") -> None:
    out.print(Text(printable(text, keep="\n\t"), style), soft_wrap=True)


def _step_through(frames: list[Text], mistakes: Sequence[int]) -> None:
    place, end = 0, len(frames) - 1
    to_mistake = "m: next mistake, " if mistakes else ""
    prompt = f"Enter: next, b: back, {to_mistake}e: end, q: quit > "
    while 0 <= place < end:
        out.print(frames[place])
        try:
            answer = input(prompt).strip().lower()[:1]
        except EOFError:
            answer = "q"
        mistake = next((frame for frame in mistakes if frame > place), end)
        place = {"b": max(0, place - 1), "m": mistake, "e": end, "q": -1}.get(answer, place + 1)
    if place >= 0:
        out.print(frames[-1])


def _frames(record: GameRecord, grades: Sequence[MoveGrade | None]) -> Iterator[Text]:
    result = record.result
    opening = len(result.opening)
    for ply, frame in enumerate(frames_of(record)):
        if ply == opening:
            heading = f"Opening: {_written(result, result.opening) or 'the empty board'}"
        elif ply > opening:
            side, move = result.mover(ply), record.log[ply - opening - 1]
            heading = f"{ply}. {result.name(side)} ({side}) plays {move.move}\n{_figures(move)}"
        else:
            continue
        board = Text.from_ansi(draw_frame(frame, result.game, colour=True))
        mark = _mark(grades[ply - opening - 1]) if grades and ply > opening else Text()
        yield Text.assemble("\n", printable(heading, keep="\n"), "\n", mark, board)


def _written(result: GameResult, moves: Sequence[str]) -> str:
    is_ours = is_built_in(result.game)
    return format_moves(parse_game(result.game), moves) if is_ours else " ".join(moves)


def _mark(grade: MoveGrade | None) -> Text:
    if grade is None:
        return Text("Ungraded\n", "dim")
    if grade.kept:
        return Text("Already lost\n" if grade.before == "loss" else f"Keeps the {grade.before}\n")
    return Text(f"{printable(grade.remark())}\n", "bold red" if grade.decisive else "yellow")


def _figures(move: MoveRecord) -> str:
    parts = [format_duration(move.seconds)]
    if move.cpu_seconds is not None:
        parts.append(f"CPU {format_duration(move.cpu_seconds)}")
    if move.memory_bytes is not None:
        parts.append(format_size(move.memory_bytes))
    if search := move.search:
        figures = {
            "value {}": None if search.value is None else score_in_words(search.value),
            "proven {}": search.proven,
            "depth {}": search.depth,
            "{:,} generated": search.nodes_generated,
            "{:,} expanded": search.nodes_expanded,
            "path {}": " ".join(search.path) if search.path else None,
        }
        parts += [form.format(value) for form, value in figures.items() if value is not None]
    return ", ".join(parts)


def _ending(
    record: GameRecord, grades: Sequence[MoveGrade | None], config: RunConfig
) -> Iterator[str]:
    result = record.result
    path = _written(result, result.moves)
    yield f"\n{printable(result.verdict())}.\nPath of {len(result.moves)} plies: {path}"
    if grades:
        yield from _mistakes(result, grades, config)
    for fault in result.faults:
        yield from _evidence(fault)
    for side, output in zip(SIDES, record.output, strict=True):
        if output.strip():
            yield f"\nThe end of what {printable(result.name(side))} printed:\n{output.rstrip()}"


def _mistakes(
    result: GameResult, grades: Sequence[MoveGrade | None], config: RunConfig
) -> Iterator[str]:
    mistakes = [grade for grade in grades if grade and not grade.kept]
    graded = f"{len(grades) - grades.count(None)} of {counted(len(grades), 'move')} graded"
    yield f"\nAgainst perfect play: {graded}, {counted(len(mistakes), 'mistake')}."
    for grade in mistakes:
        who = f"{printable(result.name(grade.side))} ({grade.side})"
        yield f"{grade.ply}. {who} plays {grade.move}. {grade.remark()}."
        yield f"   {GradedMistake(result, grade).command(config)}"


def _evidence(fault: Fault) -> Iterator[str]:
    when = "" if fault.seconds is None else f", {format_duration(fault.seconds)} into its turn"
    yield f"Ruling on {fault.side}: {fault.reason}{when}"
    if fault.message is not None:
        yield f"It sent: {fault.message}"
