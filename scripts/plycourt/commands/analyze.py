"""`plycourt analyze`: search a position, or a textbook's tree, and show what was found."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from json import dumps
from pathlib import Path
from typing import Annotated, Any, TypeVar

from cyclopts import Parameter

from plycourt.commands import analysis_view as view
from plycourt.commands.entry_flags import NO_ENTRY_FLAGS, EntryFlags
from plycourt.commands.flags import NO_LIMITS, GameFlag, LimitFlags, read_duration
from plycourt.files import read_text, write_new
from plycourt.terminal import out, say, tell
from plycourt.workflows.analyze.analyst import Analyst, Question, require_traceable
from plycourt.workflows.analyze.traces import Step, narrate
from plycourt.workflows.entrants import enter_field_of_one
from plycourt.workflows.entrants.submissions.field import open_field
from plycourt.workflows.games import open_game
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_agents.search.algorithms import ALGORITHMS
from plycourt_agents.search.exercise import search_exercise
from plycourt_agents.search.scores import score_in_words
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import printable
from plycourt_protocol.common.units import LONGEST
from plycourt_protocol.games.boards import read_board
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import play_moves, read_moves
from plycourt_protocol.games.position_files import read_positions
from plycourt_protocol.wire.limits import Limits
from plycourt_server.referee.background import BackgroundReferee

LONGEST_TRACE = 100_000
LARGEST_PICTURE = 1000
PICTURE_TYPES = ("png", "svg", "pdf")

Parsed = TypeVar("Parsed")


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class OutputFlags:
    json: bool = False
    """Print a line of JSON for each position."""
    values: Annotated[bool | None, Parameter(negative="--no-values")] = None
    """Search every legal move for its own value. On unless --json is given."""
    trace: bool = False
    """Print the search tree, with the thresholds and cut-offs."""
    trace_limit: int = 200
    """The most positions to trace."""
    picture: Path | None = None
    """Save the search tree as a .png, .svg or .pdf file."""


PLAIN_OUTPUT = OutputFlags()


def run(
    *,
    game: GameFlag = "connect4",
    agent: str = "alpha-beta",
    moves: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    board: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    positions: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    tree: str | None = None,
    seed: int = 0,
    start_time: str = "10m",
    entry: EntryFlags = NO_ENTRY_FLAGS,
    output: OutputFlags = PLAIN_OUTPUT,
    limits: LimitFlags = NO_LIMITS,
) -> None:
    """Search a position and show what the agent found.

    Args:
        agent: Who searches, like alpha-beta+threats or minimax-ab+my_eval.py.
        moves: The moves so far, like 4453 or "b2 a1". The start, if no position is given.
        board: A file with a pasted board, or - for standard input.
        positions: A file with a move list on each line, or - for standard input.
        tree: A textbook's game tree to trace, like [[3,12,8],[2,4,6],[14,5,2]].
        seed: For agents that use chance.
        start_time: How long the agent may take to load and say that it is ready.
    """
    sources = {"--moves": moves, "--board": board, "--positions": positions, "--tree": tree}
    if len(given := [flag for flag, source in sources.items() if source is not None]) > 1:
        raise InputError(f"{' and '.join(given)} each give the position; use only one")
    rules, run_limits = open_game(game), limits.parse()
    with open_field(agent, rules, entry.share) as field:
        spec = field.submissions[0].spec
        # Somebody is watching, and can press Ctrl-C.
        patient = run_limits.over(Limits(watchdog=LONGEST))
        entrant = enter_field_of_one(field, rules, patient, entry.options())
    if entrant.is_remote:
        raise InputError(f"{agent} is a seat of a tournament, and cannot be asked from here")
    if tree is not None or output.trace or output.picture:
        require_traceable(spec)
        _check_trace_flags(output)
        if entrant.sandboxed and tree is None:
            raise InputError("a trace runs the file outside any sandbox; drop it, or --sandbox")
    if tree is not None:
        if spec.limits.over(run_limits) != Limits():
            raise InputError("--tree is always searched to its leaves; drop the limits")
        _analyze_tree(tree, spec, output)
        return
    asked = _positions(rules, moves, board, positions)
    if output.picture and len(asked) > 1:
        raise InputError(f"--picture draws one position, but {positions} has {len(asked):,}")
    start_seconds = read_duration("--start-time", start_time)
    with BackgroundReferee(tell, start_seconds=start_seconds, echo=_echo) as background:
        _analyze_all(Analyst(background, rules, spec, entrant, seed), asked, output)


def _check_trace_flags(output: OutputFlags) -> None:
    most = LARGEST_PICTURE if output.picture else LONGEST_TRACE
    if not 1 <= output.trace_limit <= most:
        raise InputError(f"--trace-limit: {output.trace_limit} is not from 1 to {most:,}")
    if output.picture and output.picture.suffix[1:].lower() not in PICTURE_TYPES:
        raise InputError(f"--picture: {output.picture} must end in .png, .svg or .pdf")


def _positions(
    game: Game, moves: str | None, board: Path | None, positions: Path | None
) -> list[Question]:
    if board:
        return [_read(board, game, lambda _, text: Question(read_board(game, text), setup=text))]
    lists = _read(positions, game, read_positions) if positions else [read_moves(game, moves or "")]
    return [Question(play_moves(game, played), played) for played in lists]


def _read(path: Path, game: Game, parse: Callable[[Game, str], Parsed]) -> Parsed:
    text = read_text(path)
    try:
        return parse(game, text)
    except InputError as error:
        raise InputError(f"{'standard input' if str(path) == '-' else path}: {error}") from None


def _analyze_all(analyst: Analyst, questions: Sequence[Question], output: OutputFlags) -> None:
    for number, question in enumerate(questions):
        if not output.json:
            out.print("\n" * bool(number), end="")
            view.show_position(analyst.game, question.state, question.moves)
        _analyze_one(analyst, question, output)


def _echo(text: str) -> None:
    print(printable(text, keep="\n\t"), end="", file=sys.stderr, flush=True)


def _analyze_one(analyst: Analyst, question: Question, output: OutputFlags) -> None:
    analysis, spec, trace = analyst.analyze(question), analyst.spec, None
    if output.trace or output.picture:
        trace = analyst.trace(analysis, output.trace_limit)
        title = f"{analyst.title} on {analyst.game.spec}, depth {analysis.report.depth}"
        _save_picture(trace, title, output)
    if output.json:
        values = analyst.move_values(analysis) if output.values else None
        _print_json(analysis.as_json(values), trace if output.trace else None)
    elif analysis.best_move is not None:
        if trace and output.trace:
            out.print()
            view.show_trace(trace, spec.kind)
        view.show_facts(view.facts_of(analysis, analyst.title))
        if output.values is not False and (values := analyst.move_values(analysis)):
            view.show_move_values(analysis, values)


def _analyze_tree(text: str, spec: AgentSpec, output: OutputFlags) -> None:
    search = search_exercise(ALGORITHMS[spec.kind], text)
    root = search.line[0]
    trace, path = narrate(search.game, spec.kind, root), [*map(search.game.move_name, root.path)]
    _save_picture(trace, spec.kind, output)
    if output.json:
        found = {"best_move": path[0], "path": path, "value": root.value}
        counts = {f"nodes_{n}": getattr(search, n) for n in ("visited", "generated", "expanded")}
        _print_json(found | counts, trace)
        return
    view.show_trace(trace, spec.kind)
    nodes = view.nodes_in_words(search.visited, search.expanded, search.generated)
    value = f"{score_in_words(root.value or 0)} for MAX"
    view.show_facts({"Best move": path[0], "Value": value, "Path": " ".join(path), "Nodes": nodes})


def _print_json(found: dict[str, Any], trace: Step | None) -> None:
    print(dumps(found | ({"trace": asdict(trace)} if trace else {})), flush=True)


def _save_picture(trace: Step, title: str, output: OutputFlags) -> None:
    if output.picture:
        from plycourt.workflows.analyze.trace_picture import draw_trace

        title += "" if trace.value else f" (the first {output.trace_limit:,} positions)"
        write_new(output.picture, draw_trace(trace, title, output.picture.suffix[1:].lower()))
        say(f"Saved the tree in {output.picture}")
