"""Othello, Kalah and OpenSpiel's games."""

from random import Random

import pytest

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.boards import read_board
from plycourt_protocol.games.drawing import draw
from plycourt_protocol.games.external.openspiel import suitable_games
from plycourt_protocol.games.interface import O, X
from plycourt_protocol.games.notation import play_moves, read_moves
from plycourt_protocol.games.perft import perft

OTHELLO = parse_game("othello")


@pytest.mark.parametrize(
    ("spec", "counts"),
    [
        ("othello", [4, 12, 56, 244, 1396, 8200, 55092, 390216]),  # OEIS A124004
        ("kalah", [6, 35, 185, 942, 4690, 23233, 114430, 563055]),
        ("openspiel:checkers", [7, 49, 302, 1469, 7361, 36768]),  # OEIS A133046
    ],
)
def test_move_counts(spec, counts):
    game = parse_game(spec)
    assert list(perft(game, game.initial(), len(counts))) == counts


def test_othello_has_its_usual_names_so_the_shortest_game_replays():
    assert OTHELLO.grid(OTHELLO.initial())[3:5] == ["...OX...", "...XO..."]
    assert "4 │ .  .  .  O  X" in draw(OTHELLO, OTHELLO.initial())
    end = play_moves(OTHELLO, read_moves(OTHELLO, "E6F4E3F6G5D6E7F5C5"))
    assert (OTHELLO.winner(end), OTHELLO.text(end)) == (X, "X has 13, O has 0")


def test_a_published_game_may_leave_its_passes_out():
    chance, moves = Random(0), []
    while OTHELLO.the_pass not in moves:
        state, moves = OTHELLO.initial(), []
        while legal := OTHELLO.legal_moves(state):
            moves.append(chance.choice(legal))
            state = OTHELLO.result(state, moves[-1])
    written = "".join(map(OTHELLO.move_name, moves))
    for spelling in ("pass", "", " -- ", " PA "):
        assert read_moves(OTHELLO, written.replace("pass", spelling)) == moves


def test_an_othello_board_is_read_back():
    state = play_moves(OTHELLO, read_moves(OTHELLO, "f5d6c3"))
    assert read_board(OTHELLO, "O to move\n" + "\n".join(OTHELLO.grid(state))) == state
    assert read_board(OTHELLO, "O to move\n" + draw(OTHELLO, state)) == state


@pytest.mark.parametrize(
    ("spec", "moves", "pits", "mover"),
    [
        ("kalah", "3", [4, 4, 0, 5, 5, 5, 1, 4, 4, 4, 4, 4, 4, 0], X),
        ("kalah,pits=3,seeds=1", "2 1 1", [0, 0, 2, 3, 0, 0, 1, 0], O),
        ("kalah,pits=2,seeds=5", "1", [0, 6, 8, 6, 0, 0], O),
    ],
    ids=["another turn", "a capture", "a capture after a whole lap"],
)
def test_sowing(spec, moves, pits, mover):
    game = parse_game(spec)
    state = play_moves(game, read_moves(game, moves))
    assert (game.pits(state), game.to_move(state)) == (pits, mover)


def test_openspiels_parameters_are_written_either_way():
    for text in ("openspiel:hex(board_size=3)", "OpenSpiel:Hex, board-size = 3"):
        game = parse_game(text)
        assert (game.spec, len(game.legal_moves(game.initial()))) == (
            "openspiel:hex,board_size=3",
            9,
        )
    assert {"checkers", "hex", "breakthrough", "gomoku"} < set(suitable_games())


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("backgammon", "has chance"),
        ("dark_hex", "has hidden information"),
        ("chinese_checkers,players=3", "has 3 players"),
        ("cliff_walking", "has 1 player and"),
        ("matrix_rps", "made at once"),
        ("chekers", 'did you mean "checkers"'),
        ("hex,size=3", 'did you mean "board_size"'),
        ("hex,board_size=big", '"big" will not do for board_size'),
        ("efg_game,filename=secret", "made from another or a file"),
    ],
)
def test_an_unsuitable_game_is_refused_with_the_reason(name, why):
    with pytest.raises(InputError, match=why):
        parse_game(f"openspiel:{name}")
