import re
import sys
from pathlib import Path

import pytest

from plycourt_agents.specs import default_agents, load_player, parse_agent
from plycourt_client.player import Budget, NotAMove
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves
from plycourt_protocol.wire.limits import Limits

GAME = parse_game("connect4")

pytestmark = pytest.mark.usefixtures("here")


def write(name, text=""):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return Path(name).absolute()


def test_a_built_in_agent_with_options():
    spec = parse_agent("Minimax-AB+Cells, depth=6, name=deep, order=left", GAME)
    assert (spec.name, spec.kind, spec.evaluator) == ("deep", "minimax-ab", "cells")
    assert spec.given == {"order": "left"}
    assert (spec.limits, spec.folder, spec.files) == (Limits(depth=6), None, ())
    assert parse_agent("alpha-beta,depth=2", GAME).name == "alpha-beta,depth=2"


def test_the_default_agents_are_both_algorithms_with_every_evaluator():
    assert default_agents(parse_game("tictactoe")) == ["minimax-ab+lines", "alpha-beta+lines"]
    assert len({parse_agent(text, GAME) for text in default_agents(GAME)}) == 6


@pytest.mark.parametrize("prefix", ["", "alpha-beta+"])
@pytest.mark.parametrize("name", ["a b/zoë.py", "c++/x,y=1.py", "a.py,b/minimax+1.py"])
def test_paths_may_hold_anything(prefix, name):
    path = write(name, "raise SystemExit")
    spec = parse_agent(f"{prefix}{name},depth=3", GAME)
    assert (spec.files, spec.folder, spec.limits.depth) == ((path,), path.parent, 3)
    assert prefix or spec.name == path.stem


def test_a_command():
    script = write("my bot.js")
    spec = parse_agent(f'cmd:{sys.executable} "my bot.js" --sizes 1,2,name=js', GAME)
    assert spec.command == (sys.executable, "my bot.js", "--sizes", "1,2")
    assert (spec.name, spec.folder) == ("js", script.parent)
    assert script in spec.files


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alphabeta+cells", 'did you mean "alpha-beta"'),
        ("alpha-beta+cell", 'did you mean "cells"'),
        ("alpha-beta+mobility", "an evaluator for isolation, not connect4"),
        ("alpha-beta,dept=3", 'did you mean "depth"'),
        ("alpha-beta,depth=0", "from 1 to 144"),
        ("alpha-beta,margin=nan", "not a number from 0 up"),
        ("alpha-beta,name=", "cannot be empty"),
        ("alpha-beta+nowhere.py", "evaluator file"),
        ("random+cells", "random takes no evaluator"),
        ("threats", "alpha-beta+threats"),
        ("nowhere.py", "bot file"),
        ("cmd:", "names no command"),
        ("cmd:no-such-program", "not on the PATH"),
    ],
)
def test_bad_specs_name_the_cause(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_agent(text, GAME)


def choice_of(returned):
    write("neighbour.py", f"MOVE = {returned}")
    write("bot.py", "import neighbour\ndef choose_move(game, state, limits): return neighbour.MOVE")
    return load_player(parse_agent("bot.py", GAME), GAME).choose(
        play_moves(GAME, [3] * 6), Budget()
    )


def test_a_bots_move_is_passed_on_even_if_it_is_illegal():
    assert [choice_of(move).move for move in (2, 3)] == [2, 3]


@pytest.mark.parametrize("returned", ["None", "True", "2.0", "'2'", "7", "-1"])
def test_a_bot_must_return_a_move(returned):
    with pytest.raises(NotAMove, match=returned):
        choice_of(returned)
