"""Reference counts and positions, computed by separate brute-force programs."""

import pytest

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import default_depth, parse_game
from plycourt_protocol.games import perft as perft_module
from plycourt_protocol.games.drawing import draw
from plycourt_protocol.games.notation import play_moves, read_moves, status
from plycourt_protocol.games.perft import perft

PERFT = {
    "connect4": [7, 49, 343, 2401, 16807, 117649, 823536, 5673234],
    "tictactoe": [9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872],
    "isolation": [9, 72, 376, 1600, 5232, 13056, 23920, 27816, 15696],
    "isolation,trail=true": [9, 72, 376, 1472, 4144, 8128, 11088, 7616, 2144],
    "isolation,size=4": [16, 240, 2040, 15480, 98512, 552912],
    "isolation,size=7": [49, 2352, 43344, 761344],  # and deeper, compiled, in test_native.py
    "isolation,size=7,piece=knight": [49, 2352, 11280, 52672, 232416, 999456],
}


@pytest.mark.parametrize(("spec", "counts"), PERFT.items(), ids=PERFT)
def test_perft(spec, counts):
    game = parse_game(spec)
    assert list(perft(game, game.initial(), len(counts))) == counts


def test_perft_stops_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(perft_module, "MAX_PERFT_POSITIONS", 100)
    game = parse_game("connect4")
    with pytest.raises(InputError, match="use a depth of 3 or less"):
        list(perft(game, game.initial(), 9))


@pytest.mark.parametrize(
    ("spec", "games", "positions", "final"),
    [("isolation", 34_584, 8_718, 920), ("tictactoe", 255_168, 5_478, 958)],
)
def test_the_size_of_the_small_games(spec, games, positions, final):
    game, endings = parse_game(spec), {}

    def count(state):
        if state not in endings:
            moves = game.legal_moves(state)
            endings[state] = sum(count(game.result(state, move)) for move in moves) or 1
        return endings[state]

    assert count(game.initial()) == games
    assert len(endings) == positions
    assert sum(map(game.is_over, endings)) == final


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ("211131416572345677654327654322345677654321", "second_won"),
        ("76655454414", "first_won"),
        ("777172717", "first_won"),
        ("112244553", "first_won"),
        ("212111171", "ongoing"),
        ("5166771", "ongoing"),
        ("6677112", "ongoing"),
        ("462731473263153335247741666267712254155541", "draw"),
    ],
)
def test_connect_four_endings(moves, expected):
    game = parse_game("connect4")
    assert status(game, play_moves(game, read_moves(game, moves))) == expected


def test_connect_four_lists_its_columns_from_the_centre():
    game = parse_game("connect4")
    assert [move + 1 for move in game.legal_moves(game.initial())] == [4, 3, 5, 2, 6, 1, 7]
    assert game.left_to_right().legal_moves(game.initial()) == [0, 1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("spec", "depth"),
    [("connect4", 7), ("isolation", 7), ("isolation,size=7", 4), ("connect4,cols=12", 5)],
)
def test_the_default_depth_shrinks_on_wide_boards(spec, depth):
    assert default_depth(parse_game(spec)) == depth


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("conect4", 'did you mean "connect4"'),
        ("isolation,sise=4", 'did you mean "size"'),
        ("isolation,size=13", "from 2 to 12"),
        ("isolation,piece=night", 'did you mean "knight"'),
        ("isolation,piece=knight,trail=true", "leaves no trail"),
        ("connect4,connect=8", "use connect=7 or less"),
        ("tictactoe,size=4", "there are none"),
    ],
)
def test_bad_games_are_refused(spec, message):
    with pytest.raises(InputError, match=message):
        parse_game(spec)


def test_a_drawing_says_everything_without_colour():
    game = parse_game("isolation")
    state = play_moves(game, read_moves(game, "b2 c1 a1 b1"))
    assert draw(game, state, last=(1, 0), show_legal=True).split("\n") == [
        "  ┌─────────┐",
        "3 │ +  .  . │",
        "2 │ +  #  . │",
        "1 │ X (O) # │",
        "  └─────────┘",
        "    a  b  c",
    ]
    game = parse_game("connect4")
    assert "[X][X][X][X]" in draw(game, play_moves(game, read_moves(game, "1122334")))
