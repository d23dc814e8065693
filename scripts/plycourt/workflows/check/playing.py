"""The checks of how an agent plays."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from plycourt.workflows.check.examiners import Examiner
from plycourt.workflows.check.findings import Finding, forfeit
from plycourt.workflows.check.positions import Trap, traps
from plycourt.workflows.check.suite import Case
from plycourt_client.adapters.kaggle import NOT_AN_INT, RETURNED_NONE
from plycourt_protocol.common.units import format_duration, format_size
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import format_moves, state_after
from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.positions import side_to_move
from plycourt_protocol.wire.records import SIDES, Fault, MoveRecord

TRIAL_TIME = Limits(move_time=0.1)
DEFAULT_SIGHT = 4  # plies that an agent is taken to search when it reports no depth

AT_KAGGLE = {
    NOT_AN_INT: Finding(
        "warn",
        "would play at Kaggle",
        "it returns a numpy int, which is an invalid action there; return int(column)",
    ),
    RETURNED_NONE: Finding(
        "warn",
        "always returns a column",
        "it returned None, which here as at Kaggle plays the first column, even a full one",
    ),
}


def check_play(examiner: Examiner, game: Game, limits: Limits, steers: bool) -> Iterator[Finding]:
    """It stops early when every later check would fail in the same way.

    `steers` is for our own search under a user's move_gen or deep_enough, which may well choose not
    to see an answer.
    """
    first = examiner.ask([], limits)
    if isinstance(first, Fault):
        started = first.reason != "failed_to_start"
        yield forfeit("answers its first turn" if started else "starts", first)
        yield from (Finding("note", note) for note in examiner.notes if started)
        return
    yield Finding("ok", "starts, and answers a turn with a legal move")
    yield from (Finding("note", note) for note in examiner.notes)

    log = [first]
    for side in SIDES:
        title, outing = f"plays a whole game as {side}", examiner.play(side, limits)
        log += outing.own
        if outing.fault is None:
            yield Finding("ok", title)
            continue
        yield _at(game, outing.moves, forfeit(title, outing.fault))
        if outing.fault.reason != "illegal_move":  # the positions may tell the cause of that
            return
    yield _use_of_limits(log, limits)
    counters = {name for move in log if move.search for name in move.search.counters or ()}
    yield from (finding for name, finding in AT_KAGGLE.items() if name in counters)
    yield from (_spring(examiner, game, trap, limits, steers) for trap in traps(game))


def check_time_keeping(examiner: Examiner) -> Finding:
    """For an agent checked with no time limit, since a tournament may well have one."""
    title = f"keeps to --move-time {format_duration(TRIAL_TIME.move_time or 0)}"
    fault = examiner.play("X", TRIAL_TIME).fault
    if fault is None:
        return Finding("ok", title)
    if fault.reason != "timeout":
        return forfeit(title, fault)
    return Finding("warn", title, "it would lose on time; let it watch the time that is left")


def check_position(
    examiner: Examiner, game: Game, limits: Limits, moves: Sequence[str]
) -> Iterator[Finding]:
    answer = examiner.ask(moves, limits)
    if isinstance(answer, Fault):
        yield _at(game, moves, forfeit("answers with a legal move", answer))
    else:
        yield Finding("ok", f"plays {answer.move}", f"in {format_duration(answer.seconds)}")


def check_suite(
    examiner: Examiner, game: Game, limits: Limits, cases: Sequence[Case]
) -> Iterator[Finding]:
    for line, moves, right in cases:
        title, answer = f"line {line}", examiner.ask(moves, limits)
        if isinstance(answer, Fault):
            yield _at(game, moves, forfeit(title, answer))
            if answer.reason == "failed_to_start":
                return
        elif answer.move in right:
            yield Finding("ok", title, f"it played {answer.move}")
        else:
            wrong = f"it played {answer.move}, not {' or '.join(right)}"
            yield _at(game, moves, Finding("FAIL", title, wrong))


def _use_of_limits(log: list[MoveRecord], limits: Limits) -> Finding:
    title = f"keeps to its limits ({limits})"
    searches = [move.search for move in log if move.search]
    nodes = max((search.nodes_visited or 0 for search in searches), default=0)
    if limits.nodes and nodes > limits.nodes:
        return Finding("warn", title, f"it reports visiting {nodes:,} positions for one move")
    figures = [f"slowest move {format_duration(max(move.seconds for move in log))}"]
    if memory := max(move.memory_bytes or 0 for move in log):
        figures.append(f"peak memory {format_size(memory)}")
    return Finding("ok", title, ", ".join(figures))


def _spring(examiner: Examiner, game: Game, trap: Trap, limits: Limits, steers: bool) -> Finding:
    answer = examiner.ask(trap.moves, structs.replace(limits, depth=trap.depth, nodes=None))
    if isinstance(answer, Fault):
        finding = forfeit(trap.title, answer)
        if not trap.right and answer.reason == "illegal_move":
            finding = finding._replace(detail=f"{finding.detail}. Likely bug: {trap.bug}")
        return _at(game, trap.moves, finding, trap.depth)
    if not trap.right or answer.move in list(trap.right):
        return Finding("ok", trap.title)

    played = f"it played {answer.move}, not {' or '.join(trap.right)}"
    if steers:
        hidden = f"{played}: its move_gen leaves out a move, or its deep_enough stops too soon"
        return _at(game, trap.moves, Finding("warn", trap.title, hidden), trap.depth)
    depth = answer.search and answer.search.depth
    if depth and depth < trap.depth and trap.depth > 2:
        return Finding("note", trap.title, f"not tested, as it searched only to depth {depth}")
    if not depth and trap.depth > DEFAULT_SIGHT:
        return Finding("note", trap.title, f"{played}. If it searches that deep: {trap.bug}")
    finding = Finding("FAIL", trap.title, f"{played}. Likely bug: {trap.bug}")
    return _at(game, trap.moves, finding, trap.depth)


def _at(game: Game, moves: Sequence[str], finding: Finding, depth: int | None = None) -> Finding:
    """With the position, and the flags that ask for it again."""
    state = state_after(game, moves)
    flags = f'--moves "{format_moves(game, list(moves))}"' + f" --depth {depth}" * bool(depth)
    board = [" ".join(row) for row in game.grid(state)] or game.text(state).split("\n")
    board[-1] += f"   {side_to_move(game, state)} to move: {flags}"
    return finding._replace(evidence="\n".join([*board, finding.evidence]).strip("\n"))
