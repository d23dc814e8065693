"""A wrong square, move or player is an error that says so, in every built-in game."""

from random import Random

import numpy as np
import pytest

import plycourt
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import GAMES, parse_game
from plycourt_protocol.games.interface import IllegalMove, MalformedMove, O, OffTheBoard, X
from plycourt_protocol.games.notation import play_moves, read_moves

VARIANTS = [
    *("connect4,cols=12,rows=9", "connect4,cols=3,rows=2,connect=3", "othello,size=4"),
    *("isolation,cols=6,rows=4", "isolation,size=5,piece=knight", "isolation,size=5,trail=true"),
    "kalah,pits=2,seeds=12",
]
NOT_INTS = [1.0, 0.5, "1", None, (0, 0), [1], np.float64(1), np.array([0, 1])]


@pytest.fixture(params=[*GAMES, *VARIANTS])
def game(request):
    return parse_game(request.param)


def positions(game, games):
    """Those of some random games, with the finished ones."""
    chance = Random(0)
    for _ in range(games):
        state = game.initial()
        yield state
        while moves := game.legal_moves(state):
            state = game.result(state, chance.choice(moves))
            yield state


def test_is_legal_agrees_with_the_list_of_legal_moves(game):
    numbers = range(-2, len(game.all_moves) + 2)
    for state in positions(game, 20):
        legal = [move for move in numbers if game.is_legal(state, move)]
        assert legal == sorted(game.legal_moves(state))


def test_only_a_legal_move_can_be_played_or_placed(game):
    for state in positions(game, 1):
        for move in [-(10**30), *range(-2, len(game.all_moves) + 2), 10**30]:
            reason = game.why_illegal(state, move)
            assert (reason == "") == (move in game.legal_moves(state))
            if reason:
                for method in game.result, game.square:
                    with pytest.raises(IllegalMove, match=f"move {move} .*is illegal: {reason}; "):
                        method(state, move)


def test_a_square_off_the_board_is_an_error(game):
    state = game.initial()
    for col in range(-2, game.cols + 2):
        for row in [*range(-2, game.rows + 2), 10**30]:
            if col not in range(game.cols) or row not in range(game.rows):
                with pytest.raises(OffTheBoard, match=rf"square \({col}, {row}\) is off the board"):
                    game.cell(state, col, row)


@pytest.mark.parametrize("value", NOT_INTS, ids=repr)
def test_a_value_that_is_no_int_is_an_error(game, value):
    state = game.initial()
    for method in game.result, game.square:
        with pytest.raises(IllegalMove, match="the moves are the ints from 0 to"):
            method(state, value)
    with pytest.raises(IllegalMove, match="is not a move"):
        game.move_name(value)
    for square in (value, 0), (0, value):
        with pytest.raises(OffTheBoard, match="must be ints"):
            game.cell(state, *square)


def test_only_the_games_own_moves_have_names(game):
    for move in -1, len(game.all_moves):
        with pytest.raises(IllegalMove, match=f"{move} is not a move: the moves are the ints"):
            game.move_name(move)
    with pytest.raises(MalformedMove, match="1 is not text"):
        game.parse_move(1)


@pytest.mark.parametrize("kind", [np.uint8, np.int64])
def test_numpys_ints_count_as_pythons(game, kind):
    squares = [(col, row) for col in range(game.cols) for row in range(game.rows)]
    for state in positions(game, 1):
        for move in game.legal_moves(state):
            assert repr(game.result(state, kind(move))) == repr(game.result(state, move))
            assert game.move_name(kind(move)) == game.move_name(move)
    for col, row in squares:
        assert game.cell(state, kind(col), kind(row)) == game.cell(state, col, row)


@pytest.mark.parametrize("player", [0, 3, -1, "X", None, np.array([1, 2])], ids=repr)
def test_only_x_and_o_are_players(player):
    othello, kalah = parse_game("othello"), parse_game("kalah")
    for ask in (
        lambda: othello.discs(othello.initial(), player),
        lambda: kalah.store(kalah.initial(), player),
        lambda: kalah.seeds(kalah.initial(), player, 0),
    ):
        with pytest.raises(InputError, match="is not a player: X is 1 and O is 2"):
            ask()


@pytest.mark.parametrize("pit", [-1, 6, 7, 1.0, "1"])
def test_a_pit_that_a_side_lacks_is_an_error(pit):
    kalah = parse_game("kalah")
    for player in X, O:
        with pytest.raises(OffTheBoard, match="0 to 5"):
            kalah.seeds(kalah.initial(), player, pit)


def test_the_messages_name_the_input_the_cause_and_the_way_out():
    game = plycourt.game("connect4")
    full, won = (play_moves(game, read_moves(game, moves)) for moves in ("444444", "1212121"))

    def message(method, *arguments):
        with pytest.raises(plycourt.InputError) as raised:
            method(*arguments)
        return str(raised.value)

    assert message(game.result, full, 3) == (
        'move 3 (written "4") is illegal: column 4 is full; '
        "choose from game.legal_moves(state), which is [2, 4, 1, 5, 0, 6]"
    )
    assert message(game.result, won, 3) == (
        'move 3 (written "4") is illegal: the game is over; test game.is_over(state) first'
    )
    assert message(game.cell, full, 3, 7) == (
        "square (3, 7) is off the board: the columns are 0 to 6 and the rows 0 to 5; "
        "test 0 <= col < game.cols and 0 <= row < game.rows first"
    )
    assert "game.parse_move(text) converts it" in message(game.result, full, "1")
