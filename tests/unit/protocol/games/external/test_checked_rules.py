"""The `game` that users' code is handed at a game file, or at one of OpenSpiel's."""

import pickle

import numpy as np
import pytest
from game_files import FILES, digits
from user_files import write

import plycourt
from plycourt_protocol.games.external import checked_rules, hangs
from plycourt_protocol.games.external.trials import names_in
from plycourt_protocol.games.interface import IllegalMove, OffTheBoard

GAMES = ["nim.py", "strip.py", "openspiel:tic_tac_toe"]


@pytest.fixture(autouse=True)
def files(here, monkeypatch):
    write({**FILES, "digits.py": digits()})
    for limit in ("MAX_CALL_SECONDS", "MAX_LOAD_SECONDS"):  # which digits.py changes
        monkeypatch.setattr(hangs, limit, getattr(hangs, limit))


@pytest.mark.parametrize("name", GAMES)
def test_an_illegal_move_is_an_error_that_says_so(name):
    game = plycourt.game(name)
    start = game.initial()
    move = next(move for move in reversed(game.legal_moves(start)) if move is not None)
    state = game.result(start, move)
    for wrong in (move, -1, 99, "a1", np.array([1, 2])):
        for method in (game.result, game.square):
            with pytest.raises(IllegalMove, match=r"is illegal: choose from game.legal_moves"):
                method(state, wrong)
    while moves := game.legal_moves(state):
        state = game.result(state, moves[0])
    with pytest.raises(IllegalMove, match="the game is over"):
        game.result(state, move)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("square", [(3, 0), (0, 2), (-1, 0), (0, -1)])
def test_a_square_off_the_board_is_an_error_that_says_so(name, square):
    game = plycourt.game(name)
    with pytest.raises(OffTheBoard, match="is off the board"):
        game.cell(game.initial(), *square)


def test_openspiel_is_asked_to_name_only_its_own_actions():
    game = plycourt.game("openspiel:tic_tac_toe")
    assert game.move_name(4) == "x(1,1)"
    with pytest.raises(IllegalMove, match="the actions are 0 to 8"):
        game.move_name(9)


def test_a_bot_may_use_up_its_list_of_moves_and_give_numpys_numbers():
    game = plycourt.game("digits.py")
    moves = game.legal_moves(start := game.initial())
    after = game.result(start, np.int64(moves.pop()))
    assert repr(after) == "(9,)"
    assert pickle.loads(pickle.dumps(game)).result(after, 1) == (9, 1)


def test_the_way_to_a_state_is_known_for_as_long_as_a_search_holds_it(monkeypatch):
    monkeypatch.setattr(checked_rules, "FIRST_SWEEP", 50)
    game, max_known = plycourt.game("digits.py"), 0

    def search(state):
        nonlocal max_known
        max_known = max(max_known, len(game._known))
        assert names_in(game.trail_to(state)) == list(map(str, state))
        if len(state) < 4:
            for child in [game.result(state, move) for move in game.legal_moves(state)]:
                search(child)

    game.begin_turn((), ())
    search(game.initial())
    assert max_known < 200  # of 11,111
    assert game.trail_to(game.result((5, 5), 5)) is None
