"""Our rules against OpenSpiel's. This starts no process, but is too slow for a unit test."""

from random import Random

import pyspiel
import pytest

from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import O, X
from plycourt_protocol.games.notation import named_moves


@pytest.mark.parametrize(("spec", "theirs"), [("othello", "othello"), ("kalah", "mancala")])
def test_a_thousand_random_games_agree_with_openspiel(spec, theirs):
    game, peer, chance = parse_game(spec), pyspiel.load_game(theirs), Random(1)
    name = (lambda s, a: s.action_to_string(a)) if spec == "othello" else (lambda s, a: str(a % 7))
    oddities = 0
    for _ in range(1000):
        state, twin = game.initial(), peer.new_initial_state()
        while not twin.is_terminal():
            actions = {name(twin, action): action for action in twin.legal_actions()}
            ours, mover = named_moves(game, state), game.to_move(state)
            assert (ours.keys(), mover) == (actions.keys(), twin.current_player() + 1)
            chosen = chance.choice(sorted(actions))
            state = game.result(state, ours[chosen])
            twin.apply_action(actions[chosen])
            oddities += chosen == "pass" or game.to_move(state) == mover
        assert game.is_over(state)
        assert game.winner(state) == {1: X, -1: O, 0: 0}[twin.returns()[0]]
    assert oddities > 100
