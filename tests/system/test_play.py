import subprocess

import psutil
from background import commands_in
from support import PLYCOURT

from plycourt_server.store.files import read_results


def saved(path):
    with read_results(path) as results:
        return results.record(1).result


def test_the_isolation_assignment(plycourt, tmp_path):
    typed = "undo\nb2\nzz\na1\nc3\nundo\n" + "\n" * 5
    shown = plycourt("play", "--game", "isolation", stdin=typed).stdout
    for said in (
        "Suggestion: b2 wins in 9",
        "there is no move of yours to take back",
        '"zz" is not a square',
        "O stands on a1",
        "Took back c3 and",
        "O cannot move.\nPlayer 1 (X) wins.",
    ):
        assert said in shown
    result = saved(tmp_path / "play-1.db")
    assert (result.winner, len(result.moves)) == ("X", 9)
    assert f"Moves: {' '.join(result.moves)}\n" in shown


def test_two_people_from_a_pasted_board_with_moves_saved_by_windows(tmp_path):
    (tmp_path / "board.txt").write_text("X . .\r\n. O .\r\n. . .\r\n", encoding="utf-8-sig")
    flags = ["--game", "tictactoe", "--against", "person", "--board", "board.txt", "--out", "a.db"]
    typed = "B3\r\na1\r\nundo\r\nhint\r\n\r\nresign\r\n".encode("utf-16")
    done = subprocess.run(
        [*PLYCOURT, "play", *flags], cwd=tmp_path, input=typed, capture_output=True
    )
    assert b"Suggestion: c3 draws" in done.stdout, done.stderr
    result = saved(tmp_path / "a.db")
    assert (result.opening, result.moves[2:]) == (["a3", "b2"], ["b3", "c3"])
    assert (result.second, result.winner, result.reason) == ("Player 2", "O", "resignation")


def test_the_end_of_input_shows_how_to_go_on(plycourt, tmp_path):
    (tmp_path / "bot.py").write_text("def choose_move(game, state, limits):\n    return 0\n")
    done = plycourt("play", "--against", "bot.py", "--side", "o", "--moves", "4 4", stdin="7\n")
    command = "plycourt play --game connect4 --against bot.py --side o --moves 44171\n"
    assert done.stderr.endswith(f"Stopped. To go on: {command}")
    assert not list(tmp_path.glob("*.db"))


def test_ctrl_c_shows_the_moves_and_leaves_no_process(tmp_path):
    with commands_in(tmp_path) as start:
        game = start("play", "--game", "isolation")
        game.type("\n")
        game.expect(r"(?s)2\. alpha-beta.*your move")
        children = psutil.Process(game.process.pid).children(recursive=True)
        assert game.interrupt().endswith(
            "To go on: plycourt play --game isolation --moves 'b2 a1'\n"
        )
    assert children
    assert not any(child.is_running() for child in children)


def test_an_opponent_that_cannot_load_is_an_error_and_no_win(plycourt, tmp_path):
    (tmp_path / "bot.py").write_text("def choose_move(:\n")
    done = plycourt("play", "--against", "bot.py", status=2)
    assert "bot failed to start" in done.stderr
    assert done.stdout == ""
