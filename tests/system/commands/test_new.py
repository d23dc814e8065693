"""The files that `new` writes pass `check` in every game. This takes too long for a unit test."""

from pathlib import Path

import pytest

from plycourt.commands import check, new
from plycourt.workflows.check.evaluators import check_strategy
from plycourt_agents.evaluators import load_strategy
from plycourt_protocol.games import GAMES, parse_game

pytestmark = [
    pytest.mark.usefixtures("here"),
    pytest.mark.parametrize("game", ["othello,size=6" if n == "othello" else n for n in GAMES]),
]


def test_the_bot_passes(game, capsys):
    new.run()
    assert check.run("my_bot.py", in_process=True, game=game) == 0
    assert "FAIL" not in capsys.readouterr().out


@pytest.mark.parametrize(("kind", "checks"), [("evaluator", 3), ("strategy", 5)])
def test_the_evaluator_and_the_strategy_pass(game, kind, checks):
    file, rules = Path("mine.py").absolute(), parse_game(game)
    new.run(kind, file)
    found = list(check_strategy(*load_strategy(file, rules), rules))
    assert len(found) == checks + rules.traits.has_mirror_symmetry
    assert all(each.grade == "ok" or "cannot tell" in each.detail for each in found)
