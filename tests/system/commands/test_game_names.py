"""Two game files of one name are two games."""

import pytest
from game_files import TWO_OF_ONE_NAME, strip
from serving import serving
from support import saved_games, wait_until
from user_files import write

from plycourt.workflows.entrants import enter
from plycourt_protocol.games import parse_game
from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.entrant import Fixture
from plycourt_server.referee.background import BackgroundReferee

pytestmark = pytest.mark.usefixtures("here")


def test_a_server_offers_both_and_a_guest_plays_the_one_that_it_names(plycourt, here):
    write(TWO_OF_ONE_NAME)
    flags = ("--game", "a/game.py", "--game", "b/game.py", "--out", "served.db")
    with serving(here, "serve", *flags) as server:
        for file in TWO_OF_ONE_NAME:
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
