"""The agents and limits that `play` uses by default, in every position of the 3x3 games."""

import json
from pathlib import Path

import pytest
from brute_force import in_words, solve
from msgspec import to_builtins

from plycourt.workflows.play.local import set_up
from plycourt_agents.kinds import launched_spec
from plycourt_agents.specs import load_player
from plycourt_agents.standalone.dialogue import outlook
from plycourt_client.launched import AgentClient
from plycourt_protocol.games import parse_game
from plycourt_server.model.entrant import Fixture
from plycourt_server.processes.commands import describe
from plycourt_server.referee.game import GameInPlay


def launched(entrant, game):
    """The client that the entrant's command runs."""
    spec = launched_spec(json.loads(describe(entrant)), Path())
    client = AgentClient(lambda game, _: load_player(spec, game))
    client.answer({"type": "start", "game": game.spec, "seed": 0})
    return client


@pytest.mark.parametrize(("name", "count"), [("isolation", 7798), ("tictactoe", 4520)])
def test_every_suggestion_and_reply_is_the_fastest_win_or_the_slowest_loss(name, count):
    game = parse_game(name)
    setup, solved = set_up(game), solve(game)
    assert len(solved) == count
    for entrant in {setup.adviser, setup.fixture.second}:
        client = launched(entrant, game)
        for moves, scores in solved.values():
            fixture = Fixture(id=1, game=name, first=entrant, second=entrant, opening=(*moves,))
            reply = client.answer(to_builtins(GameInPlay(fixture).turn(1)))
            best, found = max(scores.values()), reply["search"]
            assert scores[reply["move"]] == best, moves
            said = outlook(found.proven, found.plies_to_end, found.value, found.depth)
            assert said == in_words(best), moves
