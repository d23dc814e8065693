"""Grading a results file with the solver, and replaying it."""

import re
from itertools import count
from random import Random

import brute_force
import pytest
from background import commands_in
from made_up_runs import alternating, make_run
from msgspec import structs
from support import wait_until

from plycourt.commands import replay
from plycourt.commands.grading_view import grade_in_view
from plycourt.workflows import grade
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves
from plycourt_protocol.wire.records import Fault, GameRecord, MoveRecord
from plycourt_server.model.config import RunConfig
from plycourt_server.reports.grades import Grades, SolvedPosition
from plycourt_server.runs.casual import Casual
from plycourt_server.store.files import create_results, read_results, write_results


def random_run(folder, specs, opening=0, max_plies=99):
    """A file of one random game for each spec. One that is cut short is lost on time."""
    with read_results(make_run(folder / "model.db", ["ann", "bob"])) as results:
        model = next(results.games())
    path, chance = folder / "run.db", Random(3)
    create_results(path, RunConfig(game="", entrants=(), plan=Casual()))
    with write_results(path) as results:
        for number, spec in enumerate(specs, start=1):
            game, moves = parse_game(spec), []
            state = game.initial()
            while not game.is_over(state) and len(moves) < max_plies:
                move = chance.choice(game.legal_moves(state))
                state = game.result(state, move)
                moves.append(game.move_name(move))
            ending = {"winner": [None, "X", "O"][game.winner(state)]}
            if not game.is_over(state):
                late = Fault(side="O", reason="timeout", detail="late")
                ending = {"winner": "X", "reason": "timeout", "faults": [late]}
            ending["sides"] = alternating(moves)
            result = structs.replace(
                model, id=number, game=spec, opening=moves[:opening], moves=moves, **ending
            )
            results.add(GameRecord(result, [MoveRecord(move, 0.1) for move in moves[opening:]]))
    return path


def stored(path, spec):
    with read_results(path) as results:
        return results.grades(spec, SolvedPosition)


def value_of(score):
    return "win" if score > 0 else "loss" if score < 0 else "draw"


@pytest.mark.parametrize(("spec", "max_plies"), [("tictactoe", 99), ("isolation", 5)])
def test_every_grade_agrees_with_brute_force(tmp_path, spec, max_plies):
    path, game = random_run(tmp_path, [spec] * 60, 1, max_plies), parse_game(spec)
    truth = {
        play_moves(game, map(game.parse_move, moves)): scores
        for moves, scores in brute_force.solve(game).values()
    }
    grading = grade_in_view(path, 60)
    assert grading.graded == grading.moves > 200
    with read_results(path) as results:
        grades, games = Grades.load(results), list(results.games())
    for result in games:
        for move in grades.of_game(result):
            scores = truth[play_moves(game, map(game.parse_move, result.moves[: move.ply - 1]))]
            assert move.before == value_of(max(scores.values()))
            assert move.after == value_of(scores[move.move])
            assert move.kept or value_of(scores[move.better]) == move.before
    assert any(grades.decisive_mistake(result) for result in games)


def test_a_second_call_goes_on_from_the_latest_positions_back(tmp_path, monkeypatch, capsys):
    path, ticks = random_run(tmp_path, ["tictactoe"] * 10), count(10**9)
    monkeypatch.setattr(grade, "perf_counter", lambda: next(ticks))
    first, early = grade_in_view(path, 40), stored(path, "tictactoe")
    assert 0 < first.graded < first.moves
    assert "Grade again to go on" in capsys.readouterr().err
    second = grade_in_view(path, 1000)
    later = stored(path, "tictactoe").keys() - early.keys()
    assert second.graded == second.moves == first.moves
    assert max(map(len, later)) <= min(map(len, early))

    monkeypatch.delattr(grade, "Solver")
    assert grade_in_view(path, 1000) == second


def test_a_game_beyond_the_solver_is_refused_or_left_ungraded(tmp_path, caplog):
    (tmp_path / "mixed").mkdir()
    with pytest.raises(InputError, match=r"cannot grade this run.*isolation,size=7"):
        grade_in_view(random_run(tmp_path, ["isolation,size=7"]), 60)
    grading = grade_in_view(random_run(tmp_path / "mixed", ["isolation,size=7", "tictactoe"]), 60)
    assert 5 <= grading.graded <= 9 < grading.moves
    assert "some games stay ungraded" in caplog.text


def test_ctrl_c_keeps_what_was_solved(tmp_path):
    path = random_run(tmp_path, ["connect4"] * 200)
    with commands_in(tmp_path) as start:
        command = start("report", path, "--grade", "--grade-time", "1h")
        wait_until(lambda: stored(path, "connect4") or command.process.poll() is not None)
        output = command.interrupt()
    assert "Traceback" not in output
    said = re.search(r"Stopped with ([\d,]+) of .* graded and saved", output)[1]
    assert grade_in_view(path, 0).graded >= int(said.replace(",", "")) > 0


def test_replay_marks_the_mistakes_and_jumps_to_them(tmp_path, plycourt, monkeypatch, capsys):
    path = make_run(tmp_path / "run.db", ["ann", "bob"])
    replay.run(path, 1)
    assert "graded" not in capsys.readouterr().out
    grade_in_view(path, 60)
    shown = plycourt("replay", path, 1).stdout
    remark = "Decisive mistake: turns a draw into a loss; b2 keeps the draw"
    assert f"\n{remark}\n" in shown
    assert f"4 of 4 moves graded, 1 mistake.\n2. bob (O) plays a2. {remark}." in shown
    assert (shown.count("Keeps the win"), shown.count("Already lost")) == (2, 1)

    keys = iter("mmm")
    monkeypatch.setattr("builtins.input", lambda prompt: next(keys))
    replay._step_through([f"frame {n}" for n in range(9)], [2, 5])
    assert capsys.readouterr().out.split()[1::2] == ["0", "2", "5", "8"]
