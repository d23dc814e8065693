import re

import pytest

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import IllegalMove, MalformedMove
from plycourt_protocol.games.notation import read_moves

CONNECT_FOUR, ISOLATION = parse_game("connect4"), parse_game("isolation")


@pytest.mark.parametrize(
    "text",
    [
        "4453",
        " 4453\n",
        "4 4 5 3",
        "4,4,5,3",
        "4; 4; 5; 3",
        "4-4-5-3",
        "4.0,4.0,5.0,3.0,,",
        "\N{FULLWIDTH DIGIT FOUR}453",
        "[4, 4, 5, 3]",
        "['4', '4', '5', '3']",
        "https://solver.example/en/?pos=4453",
        "https://solver.example/?lang=en&pos=4453#top",
    ],
)
def test_columns_as_people_type_them(text):
    assert read_moves(CONNECT_FOUR, text) == [3, 3, 4, 2]


@pytest.mark.parametrize("text", ["b2 a1", "B2,A1", "b2a1", '["b2", "a1"]', "b2-a1"])
def test_squares_as_people_type_them(text):
    assert read_moves(ISOLATION, text) == [4, 0]


@pytest.mark.parametrize("text", ["", " ", "[]", "https://solver.example/?pos="])
def test_no_moves(text):
    assert read_moves(CONNECT_FOUR, text) == []


def test_wide_boards_need_separators():
    wide = parse_game("connect4,cols=12")
    assert read_moves(wide, "11") == [10]
    assert read_moves(wide, "1 1 12") == [0, 0, 11]
    with pytest.raises(MalformedMove, match="moves need separators"):
        read_moves(wide, "4453")


@pytest.mark.parametrize(
    ("game", "text", "kind", "message"),
    [
        (
            CONNECT_FOUR,
            "4444444",
            IllegalMove,
            'move 7 of "4444444": column 4 is full; legal moves are 1 2 3 5 6 7',
        ),
        (
            CONNECT_FOUR,
            "12121212",
            IllegalMove,
            'move 8 of "12121212": the game is over: X has won',
        ),
        (CONNECT_FOUR, "[3, 0, 4]", MalformedMove, "If this list counts from 0, add 1"),
        (CONNECT_FOUR, "48", MalformedMove, '"8" is not a column; the columns are 1 to 7'),
        (CONNECT_FOUR, "4 12 3", MalformedMove, "Separate all the moves or none"),
        (CONNECT_FOUR, "4,,5", MalformedMove, 'move 2 of "4,,5": "<empty>" is not a column'),
        (CONNECT_FOUR, ",4,5", MalformedMove, 'move 1 of ",4,5"'),
        (CONNECT_FOUR, "4 -1", MalformedMove, '"-1" is not a column'),
        (CONNECT_FOUR, "4\x1b", MalformedMove, r'"\x1b" is not a column'),
        (ISOLATION, "b2 d1", MalformedMove, '"d1" is not a square; the squares are a1 to c3'),
        (ISOLATION, "b2 b2", IllegalMove, "X stands on b2"),
        (ISOLATION, "b2 a1 c1 b2", IllegalMove, "b2 is blocked"),
        (ISOLATION, "b2 a1 c1 c3", IllegalMove, "c3 is behind the blocked square b2"),
        (ISOLATION, "c3 b2 a1", IllegalMove, "a1 is behind the other piece on b2"),
        (ISOLATION, "a1 c3 b3", IllegalMove, "b3 is not a queen's move from a1"),
    ],
)
def test_errors_name_the_place_and_the_cause(game, text, kind, message):
    assert issubclass(kind, InputError)
    with pytest.raises(kind, match=re.escape(message)):
        read_moves(game, text)
