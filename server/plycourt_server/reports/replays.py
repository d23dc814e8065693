"""Saved games as an audience sees them."""

from collections.abc import Container

from msgspec import structs

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import printable
from plycourt_protocol.games import is_built_in, parse_game
from plycourt_protocol.wire.messages.watching import GameBrief, Mistake, Replay
from plycourt_protocol.wire.positions import frames
from plycourt_protocol.wire.records import SIDES, Frame, GameRecord, GameResult, MoveRecord
from plycourt_server.reports.grades import Grades
from plycourt_server.reports.mistakes import GradedMistake

LONGEST_PATH = 16  # moves of a principal path; with the counters left out, this bounds a replay


def brief_of(result: GameResult) -> GameBrief:
    return GameBrief(
        id=result.id,
        game=result.game,
        first=result.first,
        second=result.second,
        winner=result.winner,
        reason=result.reason,
        plies=len(result.moves),
    )


def frames_of(record: GameRecord) -> list[Frame]:
    """No rules but our own are ever run to show a saved game."""
    if record.frames is not None:
        return record.frames
    if not is_built_in(spec := record.result.game):
        raise InputError(
            f"game {record.result.id} of {printable(spec)} was saved without its boards"
        )
    return frames(parse_game(spec), record.result.moves)


def replay_of(
    record: GameRecord, grades: Grades, *, organiser: bool = False, own: Container[str] = ()
) -> Replay:
    """What an agent printed is left out, except for the organiser, or if it is one's `own`."""
    whole = record.result
    shown = [side for side in SIDES if organiser or whole.name(side) in own]
    faults = [f if f.side in shown else structs.replace(f, output=None) for f in whole.faults]
    result = structs.replace(whole, faults=faults)
    graded = [grade for grade in grades.of_game(result) if grade] if grades else []
    mistakes = [
        Mistake(
            ply=grade.ply, remark=grade.remark(), analyze=GradedMistake(result, grade).command()
        )
        for grade in graded
        if not grade.kept
    ]
    x, o = (text * (side in shown) for side, text in zip(SIDES, record.output, strict=True))
    return Replay(
        result=result,
        verdict=result.verdict(),
        frames=frames_of(record),
        log=[_abridged(move) for move in record.log],
        mistakes=mistakes if graded else None,
        output=(x, o),
        withheld=faults != whole.faults,
    )


def _abridged(move: MoveRecord) -> MoveRecord:
    if move.search is None:
        return move
    path = move.search.path and move.search.path[:LONGEST_PATH]
    search = structs.replace(move.search, path=path, stops=None, counters=None)
    return structs.replace(move, search=search)
