import json
import signal
import subprocess

import pytest
from support import PLYCOURT

QUICK = "--agent", "alpha-beta+cells,compiled=false"
EXERCISE = "[[3,12,8],[2,4,6],[14,5,2]]"


def analyze_json(plycourt, *args, **options):
    lines = plycourt("analyze", "--json", *args, **options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def test_json_for_each_position_in_a_file(plycourt, tmp_path):
    (tmp_path / "positions.txt").write_text("[]\r\n445566\r\n\r\n4455667\r\n", encoding="utf-16")
    start, winning, won = analyze_json(plycourt, *QUICK, "--depth=6", "--positions=positions.txt")
    assert start.pop("seconds") > 0
    assert (
        start.items()
        >= {
            "status": "ongoing",
            "legal_moves": list("1234567"),
            "best_move": "4",
            "value": 0,
            "depth": 6,
            "proven": None,
            "plies_to_end": None,
            "nodes_visited": 1249,
            "nodes_expanded": 564,
            "nodes_generated": 3948,
            "compiled": False,
        }.items()
    )
    assert "move_values" not in start
    assert (winning["path"], winning["proven"], winning["plies_to_end"]) == (["3"], "win", 1)
    assert (won["status"], won["best_move"], won["proven"]) == ("first_won", None, "loss")


def test_every_moves_value_stays_out_of_the_counters(plycourt):
    args = "--game=isolation", "--agent=minimax-ab,compiled=false", "--depth=9"
    (plain,), (rated,) = analyze_json(plycourt, *args), analyze_json(plycourt, *args, "--values")
    assert rated["nodes_visited"] == plain["nodes_visited"]
    found = {move: (v["proven"], v["plies_to_end"]) for move, v in rated["move_values"].items()}
    corners = dict.fromkeys(["a1", "a3", "c1", "c3"], ("loss", 8))
    assert found == {"b2": ("win", 9)} | corners | dict.fromkeys(
        ["a2", "b1", "b3", "c2"], ("loss", 6)
    )


def test_a_pasted_board_on_standard_input(plycourt):
    args = "analyze", "--game=tictactoe", "--agent=alpha-beta,compiled=false", "--board", "-"
    shown = " ".join(plycourt(*args, stdin="X X .\nO O .\n. . .\n").stdout.split())
    assert "X to move." in shown
    assert "Best move c3 Value win in 1 for X" in shown
    assert "a1 loss in 2 a1 c2" in shown


@pytest.mark.parametrize(
    ("agent", "cut_off"),
    [("alpha-beta", "v +2 <= alpha +3"), ("minimax-ab", "Pass-Thresh -2 >= Use-Thresh -3")],
)
def test_the_textbook_tree(plycourt, agent, cut_off):
    shown = plycourt("analyze", "--tree", EXERCISE, "--agent", agent).stdout
    assert f"cut-off: {cut_off}, skipping 2 (+4), 3 (+6)" in shown
    assert shown.count("cut-off") == 1
    assert "11 visited, 4 expanded, 12 generated" in shown
    (found,) = analyze_json(plycourt, "--tree", EXERCISE, "--agent", agent)
    assert (found["value"], found["best_move"], found["nodes_visited"]) == (3, "1", 11)


@pytest.mark.parametrize("agent", ["alpha-beta", "minimax-ab", "minimax"])
def test_a_ragged_tree(plycourt, agent):
    (found,) = analyze_json(plycourt, "--tree", "[-1.5, [[1, 4], 2.5], [0]]", "--agent", agent)
    assert (found["value"], found["path"]) == (2.5, ["2", "2"])


def test_a_trace_holds_what_the_counters_count(plycourt):
    def steps(step):
        return [step, *(later for child in step["children"] for later in steps(child))]

    (found,) = analyze_json(plycourt, *QUICK, "--depth=3", "--trace")
    traced = steps(found["trace"])
    assert sum(step["visited"] for step in traced) == found["nodes_visited"]
    assert len(traced) - 1 == found["nodes_generated"]
    assert [step["move"] for step in traced if step["on_path"]] == ["root", *found["path"]]


def test_a_long_trace_stops_at_its_limit_and_can_be_a_picture(plycourt, tmp_path):
    args = "analyze", *QUICK, "--depth=4", "--trace", "--trace-limit=20", "--picture=tree.svg"
    shown = plycourt(*args).stdout
    assert shown.count("alpha=") == 20
    assert "The trace stops here, after 20 positions" in shown
    picture = (tmp_path / "tree.svg").read_text()
    assert "the first 20 positions" in picture
    assert "already exists" in plycourt(*args, status=2).stderr
    assert (tmp_path / "tree.svg").read_text() == picture


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--moves=4444444"], 'move 7 of "4444444": column 4 is full'),
        (["--moves=4", "--board=b.txt"], "--moves and --board each give the position"),
        (["--positions=missing.txt"], "cannot read missing.txt"),
        (["--agent=random", "--trace"], "random cannot be traced"),
        (["--picture=tree.bmp"], "must end in .png, .svg or .pdf"),
        (["--tree=[[1,2],[3"], "at character 10"),
        (["--tree=[[1,2],[]]"], "branch 2 of the tree is []"),
        (["--tree=[[1,NaN]]"], "branch 1.2 of the tree is NaN"),
        (["--tree=" + "[" * 30 + "]" * 30], "more than 20 plies"),
    ],
)
def test_bad_input_is_refused(plycourt, args, message):
    assert message in plycourt("analyze", *args, status=2).stderr


def test_a_bot_may_print_and_its_failure_is_explained(plycourt, tmp_path):
    bot = "def choose_move(game, state, limits):\n    print('hm')\n    return 1 // game.ply(state)"
    (tmp_path / "bot.py").write_text(bot)
    (found,) = analyze_json(plycourt, "--agent=bot.py", "--moves=4")
    assert (found["best_move"], found["nodes_visited"]) == ("2", None)
    assert "ZeroDivisionError" in plycourt("analyze", "--agent=bot.py", status=1).stderr


def test_ctrl_c_stops_a_compiled_search():
    command = [*PLYCOURT, "analyze", "--agent=alpha-beta+cells", "--depth=42"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            next(line for line in process.stdout if "to move" in line)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()


def test_perft(plycourt):
    assert plycourt("perft", "--depth=2").stdout.split() == ["depth", "sequences", *"172", "49"]
    counted = plycourt("perft", "--game=tictactoe", "--moves=b2", "--depth=2", "--json").stdout
    assert json.loads(counted) == [8, 56]
    assert "from 1 to 144" in plycourt("perft", "--depth=0", status=2).stderr


def test_list_names_everything_with_its_options(plycourt):
    shown = plycourt("list").stdout
    for word in "isolation", "size=3", "minimax-ab", "margin=", "territory", "move-time=":
        assert word in shown
