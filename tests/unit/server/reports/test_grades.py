"""Reading grades from solved positions, with no solver."""

import json

import msgspec
import pytest
from made_up_runs import make_run
from msgspec import structs

from plycourt_protocol.wire.records import Fault
from plycourt_server.reports.grade_tables import game_grade_fields, grading_tables
from plycourt_server.reports.grades import Grades, SolvedPosition
from plycourt_server.store.files import read_results, write_results

# X wins by a1 a2 b1 b2 c1, where a1 is the opening. These rows are the file format: keep them.
ROWS = {
    "a1": {"value": "draw", "best": "b2"},
    "a1 a2": {"value": "win", "best": "b1"},
    "a1 a2 b1": {"value": "loss"},
    "a1 a2 b1 b2": {"value": "win", "best": "c1"},
}


@pytest.fixture
def path(tmp_path):
    return make_run(tmp_path / "run.db", ["ann", "bob"])


@pytest.fixture
def result(path):
    with read_results(path) as results:
        return next(results.games())


def grades_of(rows, without=None):
    rows = {key: SolvedPosition(**row) for key, row in rows.items() if key != without}
    return Grades({"tictactoe": rows})


def test_each_move_is_held_against_the_value_before_it(result):
    grades = grades_of(ROWS).of_game(result)
    assert [(g.ply, g.side, g.before, g.after, g.kept, g.better, g.decisive) for g in grades] == [
        (2, "O", "draw", "loss", False, "b2", True),
        (3, "X", "win", "win", True, None, False),
        (4, "O", "loss", "loss", True, None, False),
        (5, "X", "win", "win", True, None, False),
    ]
    assert grades[0].remark() == "Decisive mistake: turns a draw into a loss; b2 keeps the draw"


def test_a_gap_is_ungraded_and_no_mistake_before_it_is_decisive(result):
    grades = grades_of(ROWS, without="a1 a2 b1").of_game(result)
    assert [grade and grade.kept for grade in grades] == [False, None, None, True]
    assert not grades[0].decisive


def test_only_the_last_mistake_is_decisive(result):
    rows = ROWS | {"a1 a2 b1": {"value": "draw", "best": "c1"}}
    grades = grades_of(rows).of_game(result)
    assert [(g.kept, g.decisive) for g in grades[:3]] == [(False, False)] * 2 + [(False, True)]


@pytest.mark.parametrize(
    ("winner", "reason", "decisive"),
    [("X", "resignation", True), ("O", "resignation", False), ("X", "timeout", False)],
)
def test_a_mistake_is_decisive_only_if_the_result_followed_from_it(
    result, winner, reason, decisive
):
    faults = [Fault(side="O", reason=reason, detail="late")] * (reason == "timeout")
    cut = structs.replace(
        result, moves=result.moves[:3], winner=winner, reason=reason, faults=faults
    )
    assert [grade.decisive for grade in grades_of(ROWS).of_game(cut)] == [decisive, False]
    assert grades_of(ROWS, without="a1 a2 b1").of_game(cut)[-1] is None


def test_moves_in_lost_positions_are_left_out_of_the_share_at_stake(result):
    ann, bob = grades_of(ROWS).accuracies([result])
    assert structs.astuple(ann) == ("ann", 2, 0, 1.0, 2, 1.0, 0, 0)
    assert structs.astuple(bob) == ("bob", 2, 0, 0.5, 1, 0.0, 1, 1)
    assert {(r.kept_share, r.ungraded) for r in grades_of({}).accuracies([result])} == {(None, 2)}


def test_an_ungraded_file_gains_no_table_and_no_field(path, result):
    with read_results(path) as results:
        grades = Grades.load(results)
        assert grading_tables(results) == []
    assert game_grade_fields(grades, result) == {}


def test_tables_and_fields_come_from_the_stored_rows(path, result):
    with write_results(path) as results:
        results.add_grades("tictactoe", ROWS)
        grades = Grades.load(results)
        accuracy, mistakes = grading_tables(results)
        assert [table.title for table in grading_tables(results, 0)] == [accuracy.title]
    assert next(iter(accuracy.cells()))[:3] == ["ann", "4", "1"]
    assert list(mistakes.cells()) == [["1", "bob", "2", "a2", "b2", "draw to loss"]]
    assert mistakes.games == {(0, 0): (1, 2)}
    fields = json.loads(msgspec.json.encode(game_grade_fields(grades, result)))
    assert fields["decisive_mistake"] == fields["grades"][0]
    assert fields["decisive_mistake"]["better"] == "b2"
