"""Opening a game file, and whose word is enough to have one run."""

import inspect
import pickle
from pathlib import Path

import pytest
from game_files import MARKS_ITS_RUN, NIM, TWO_OF_ONE_NAME, strip
from user_files import write

import plycourt as api
from plycourt.workflows.games import as_offered, open_game, open_games
from plycourt.workflows.play.serve import open_house
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import find_game, parse_game
from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.messages.lobby import Challenge
from plycourt_server.hosting.terms import read_terms

pytestmark = pytest.mark.usefixtures("here")


def test_the_api_gives_each_file_its_own_rules_and_an_edited_file_its_new_ones():
    write(TWO_OF_ONE_NAME)
    games = [api.game("a/game.py"), api.game("b/game.py")]
    write({"a/game.py": strip(4)})
    games.append(api.game("a/game.py"))
    for game, cells in zip(games, (2, 3, 4), strict=True):
        assert game.name == "game.py"
        assert pickle.loads(pickle.dumps(game.initial())) == game.initial()
        assert len(game.initial().cells) == cells
        assert inspect.getsource(game.size) == f"def size(): return {cells}\n"


def test_an_opened_game_never_comes_to_mean_other_rules():
    write(TWO_OF_ONE_NAME)
    games = [open_game("a/game.py"), open_game("b/game.py")]
    write({"a/game.py": strip(4)})
    games.append(open_game("a/game.py"))
    assert [parse_game(game.spec, game.source).rules.size() for game in games] == [2, 3, 4]


def test_opening_a_file_teaches_the_rest_of_the_process_nothing():
    write({"nim.py": NIM})
    game = open_game("nim.py")
    assert find_game("nim.py", [game]) is game
    with pytest.raises(InputError, match="give your own copy"):
        parse_game("nim.py")


def test_files_of_one_name_that_are_opened_together_go_by_their_folders():
    write(TWO_OF_ONE_NAME)
    menu = [game.spec for game in open_games(["a/game.py", "kalah", "b/game.py"])]
    assert menu == ["a/game.py", "kalah", "b/game.py"]
    offered = as_offered(open_game("b/game.py"), menu)
    assert (offered.spec, offered.source) == ("b/game.py", strip(3))


def test_a_visitor_can_name_no_file(here, monkeypatch):
    write({"other.py": MARKS_ITS_RUN + NIM})
    monkeypatch.setenv("MARK", str(here / "ran"))
    house = open_house(Limits(), 1, [parse_game("openspiel:hex,board_size=3")])
    assert read_terms(Challenge(game="openspiel:hex,board_size=3", against="mcts"), house)
    for game in ("other.py", str(here / "other.py"), "openspiel:hex,board_size=99"):
        with pytest.raises(InputError, match="unknown game"):
            read_terms(Challenge(game=game), house)
    with pytest.raises(InputError, match="give your own copy"):
        parse_game("other.py")
    assert not Path("ran").exists()
