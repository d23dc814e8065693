"""A results file with all that a viewer can show: awkward names, a forfeit, output and grades."""

from made_up_runs import make_run
from msgspec import structs

from plycourt_protocol.games import parse_game
from plycourt_protocol.wire.records import Fault, GameRecord
from plycourt_server.model.events import Notice
from plycourt_server.reports.grades import SolvedPosition, position_key
from plycourt_server.store.files import write_results

BEST = '<img src=x onerror="alert(1)">'
WORST = "</script>&b=#é"
SECRET = "<b>a traceback</b>"
GAMES = 72
FORFEITED = 72


def make_shown_run(path):
    """`BEST` wins game 1 as X, by a1 a2 b1 b2 c1, where O's a2 is the decisive mistake."""
    make_run(path, [BEST, "middling", WORST], rounds=12, most=GAMES - 1)
    with write_results(path) as results:
        first = results.record(1).result
        fault = Fault(
            side="O", reason="illegal_move", detail="a1 is taken", message="'<a1>'", output=SECRET
        )
        changes = {"moves": ["a1"], "reason": "illegal_move", "faults": [fault], "second": WORST}
        forfeit = structs.replace(first, id=FORFEITED, pair=GAMES, sides="X", **changes)
        record = GameRecord(forfeit, [], ("X's chatter", SECRET))
        results.add(record, notices=[Notice("note", SECRET, WORST)])
        solved = [("draw", "b2"), ("win", "b1"), ("loss", None), ("win", "c1")]
        grades = {
            position_key(parse_game("tictactoe"), first.moves[:plies]): SolvedPosition(*grade)
            for plies, grade in enumerate(solved, start=1)
        }
        results.add_grades("tictactoe", grades)
    return path
