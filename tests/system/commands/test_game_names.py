"""Two game files of one name are two games."""

import inspect
import pickle

import pytest
from game_files import STRIP
from serving import serving
from support import saved_games, wait_until
from user_files import write

import plycourt as api
from plycourt.workflows.entrants import enter
from plycourt.workflows.games import open_game
from plycourt_protocol.games import parse_game
from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.entrant import Fixture
from plycourt_server.referee.background import BackgroundReferee

pytestmark = pytest.mark.usefixtures("here")


def strip(cells):
    """A game whose states are of the file's own class."""
    source = STRIP.replace("(0,) * 6", f"(0,) * {cells}").partition("def grid")[0]
    return source + f"def size(): return {cells}\n"


FILES = {"a/game.py": strip(2), "b/game.py": strip(3)}


def test_the_api_gives_each_file_its_own_rules_and_an_edited_file_its_new_ones():
    write(FILES)
    games = [api.game("a/game.py"), api.game("b/game.py")]
    write({"a/game.py": strip(4)})
    games.append(api.game("a/game.py"))
    for game, cells in zip(games, (2, 3, 4), strict=True):
        assert game.name == "game.py"
        assert pickle.loads(pickle.dumps(game.initial())) == game.initial()
        assert len(game.initial().cells) == cells
        assert inspect.getsource(game.size) == f"def size(): return {cells}\n"


def test_a_spec_never_comes_to_mean_other_rules():
    write(FILES)
    games = [open_game("a/game.py"), open_game("b/game.py")]
    write({"a/game.py": strip(4)})
    games.append(open_game("a/game.py"))
    assert [parse_game(game.spec).rules.size() for game in games] == [2, 3, 4]


def test_a_server_offers_both_and_a_guest_plays_the_one_that_it_names(plycourt, here):
    write(FILES)
    flags = ("--game", "a/game.py", "--game", "b/game.py", "--out", "served.db")
    with serving(here, "serve", *flags) as server:
        for file in FILES:
            plycourt("connect", server.url, "random", "--game", file, "--against", "random")
        wait_until(lambda: len(saved_games("served.db")) == 2)
    assert [game[-1] for game in saved_games("served.db")] == ["normal", "normal"]
    assert "cells=(0, 0)," in plycourt("replay", "served.db", 1).stdout
    assert "cells=(0, 0, 0)," in plycourt("replay", "served.db", 2).stdout


def test_a_referee_that_is_handed_two_sources_under_one_name_plays_each():
    """As a cluster's worker is, by two runs."""
    agent = enter("random", parse_game("tictactoe"), Limits(depth=1))
    with BackgroundReferee(print) as background:
        for cells in (2, 30):
            game = Fixture(id=1, game="game.py", rules=strip(cells), first=agent, second=agent)
            record = background.call(background.referee.play, game)
            assert record.result.reason == "normal"
            assert f"cells={(0,) * cells}," in record.frames[0].view.text
            assert any(name not in ("0", "1", "None") for name in record.result.moves) == (
                cells > 2
            )
