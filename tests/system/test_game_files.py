"""`--game FILE.py`, in each command."""

import json
from pathlib import Path
from threading import Thread

import pytest
from game_files import FILES, MARKS_ITS_RUN, NIM
from msgspec import msgpack
from serving import serving
from support import saved_games
from user_files import bot, write
from websockets.sync.server import serve

import plycourt as api
from plycourt.commands import check, new
from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.messages import GOODBYE
from plycourt_protocol.wire.messages.playing import Start, Welcome

pytestmark = pytest.mark.usefixtures("here")

PERFECT = bot(
    "for move in game.legal_moves(state):",
    "    a, b, c = game.result(state, move)[0]",
    "    if a ^ b ^ c == 0: break",
    "return move, {'path': [move]}",
)
STRATEGY = """
def evaluate(game, state): return sum(state[0])
def move_gen(game, state): return [move for move in game.legal_moves(state) if move[1] == 1]
"""


def test_a_run_is_the_same_in_a_sandbox_on_a_cluster_and_is_read_without_the_file(
    plycourt, here, monkeypatch
):
    source = "\ufeff" + (MARKS_ITS_RUN + "print('loaded')" + NIM).replace("\n", "\r\n")
    write({"rules/my nim.py": source, "xor.py": PERFECT, "ones.py": STRATEGY})
    field = ("xor.py", "alpha-beta+ones.py", "mcts", "--game", "rules/my nim.py", "--json")
    run = json.loads(plycourt("tournament", *field, "--openings", 0, "--out", "a.db").stdout)
    assert (run["game"], run["reasons"]) == ("my nim.py", {"normal": 6})
    assert {g["winner"] for g in run["games"] if g["second"] == "xor"} == {"xor"}
    far = ("--sandbox", "--cluster", "local", "--concurrency", 1)
    plycourt("tournament", *field, "--openings", 0, *far, "--out", "b.db")
    assert saved_games("a.db") == saved_games("b.db")

    watched = {"MARK": str(here / "ran")}
    assert "((0, 0, 0)," in plycourt("replay", "a.db", 1, env=watched).stdout
    plycourt("report", "a.db", "--out", "a.html", "--feedback", "pages", env=watched)
    assert "cannot grade" in plycourt("report", "a.db", "--grade", env=watched, status=2).stderr
    monkeypatch.setenv("MARK", watched["MARK"])
    assert len(api.load("a.db").games) == 6
    with (
        serving(here, "serve", "a.db") as server,
        server.client(role="spectator", token=server.organiser_pass) as organiser,
    ):
        organiser.send("show_game", game_id=1)
        assert "((0, 0, 0)," in organiser.next("replay")["frames"][-1]["view"]["text"]
    assert not Path("ran").exists()
    Path("rules/my nim.py").unlink()
    plycourt("resume", "a.db", "--add", "random", env=watched)
    assert (len(saved_games("a.db")), Path("ran").exists()) == (12, True)


def test_the_commands_for_one_position(plycourt):
    write(FILES)
    assert plycourt("perft", "--game", "nim.py", "--depth", 2, "--json").stdout == "[6, 26]\n"
    asked = ("analyze", "--game", "nim.py", "--moves", "(2,3), (1, 1)", "--json", "--values")
    found = json.loads(plycourt(*asked).stdout)
    assert (found["legal_moves"], found["proven"]) == (["(0, 1)", "(1, 1)"], "loss")
    again = ("analyze", "--game", "dots.py", "--moves", "a1b1 a2b2 a1a2", "--depth", 2)
    values = json.loads(plycourt(*again, "--agent", "engine", "--json", "--values").stdout)
    assert values["move_values"]["b1b2"]["value"] == values["value"] == 1
    assert "(waits)" in plycourt(*again, "--trace").stdout
    typed = "9\n1\nundo\nhint\n\nnone\nresign\n"
    said = plycourt("play", "--game", "strip.py", "--against", "person", stdin=typed).stdout
    for words in ('"9" is not a legal move', "Took back 1.", "Suggestion:", "plays None"):
        assert words in said


def test_a_study_and_a_comparison(plycourt):
    write(FILES)
    quick = ("--depth", 2, "--openings", 1, "--repeats", 1, "--positions", 2)
    plycourt("study", "--game", "dots.py", *quick, "--out", "study")
    assert "completes a box takes it" in Path("study/report.md").read_text()
    plycourt("compare", "alpha-beta", "random", "--game", "strip.py", "--max-games", 4)


LATE_ERROR = NIM.replace("    piles = list", "    1 / (state[0] != (1, 0, 3))\n    piles = list")


@pytest.mark.parametrize("finder", ["random", "minimax", "searches.py"])
def test_an_error_in_the_rules_stops_the_run_which_goes_on_once_they_are_mended(plycourt, finder):
    searches = bot(
        "for move in game.legal_moves(state): choose_move(game, game.result(state, move), 0)",
        "return next(iter(game.legal_moves(state)), None)",
    )
    write({"nim.py": LATE_ERROR, "searches.py": searches, "first.py": bot()})
    command = ("tournament", finder, "first.py", "--game", "nim.py", "--rounds", 20)
    said = plycourt(*command, "--openings", 0, "--out", "run.db", status=1).stderr
    assert "at fault: result(((1, 0, 3), " in said
    assert "ZeroDivisionError: division by zero (nim.py, line 9)" in said
    assert {game[-1] for game in saved_games("run.db")} <= {"normal"}
    write({"nim.py": NIM})
    assert json.loads(plycourt("resume", "run.db", "--json").stdout)["reasons"] == {"normal": 40}


def test_a_bot_cannot_blame_the_rules_for_its_own_illegal_move(plycourt):
    write({"nim.py": NIM, "a.py": bot("game.result(state, (7, 1))")})
    done = plycourt("tournament", "a.py", "random", "--game", "nim.py", "--openings", 0, "--json")
    assert json.loads(done.stdout)["reasons"] == {"crash": 2}


def test_an_edit_of_sound_rules_is_taken_only_when_asked_and_only_if_the_games_hold(plycourt):
    write({"nim.py": NIM})
    plycourt("tournament", "random", "mcts", "--game", "nim.py", "--out", "run.db")
    write({"nim.py": NIM.replace("return 3 - state[1]", "return state[1]")})
    assert "goes on as it was" in plycourt("resume", "run.db").stderr
    said = plycourt("resume", "run.db", "--keep-changed", status=2).stderr
    assert "game 1 could not have been played" in said


def test_the_new_game_passes_and_the_new_bot_passes_at_it(capsys, monkeypatch):
    monkeypatch.setattr("plycourt.workflows.check.rules.MAX_GAMES", 20)
    new.run("game")
    new.run("bot")
    assert check.run(game="my_game.py") == 0
    assert check.run("my_bot.py", game="my_game.py", in_process=True) == 0
    assert "warn" not in capsys.readouterr().out


def test_a_player_runs_its_own_copy_and_never_a_referees(plycourt, here):
    write({"nim.py": NIM})
    theirs = f"open({str(here / 'ran')!r}, 'w').close()\n{NIM}"
    welcome = Welcome(version="1", name="me", playing=False)
    start = Start(
        game_id=1, game="nim.py", cols=0, rows=0, side="X", opponent="them", seed=1,
        limits=Limits(), allows=[], rules=theirs,
    )  # fmt: skip
    heard = []

    def referee(socket):
        socket.recv()
        for message in (welcome, start):
            socket.send(msgpack.encode(message))
        heard.append(msgpack.decode(socket.recv())["type"])
        socket.close(reason=GOODBYE)

    with serve(referee, "127.0.0.1", 0, subprotocols=["plycourt.v1"]) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/#token=t"
        plycourt("connect", url, "random", "--game", "nim.py", status=1)  # it leaves in mid-game
    assert heard == ["ready"]
    assert not Path("ran").exists()
