import re

import pytest

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import boards, parse_game
from plycourt_protocol.games.boards import moves_to, read_board
from plycourt_protocol.games.notation import play_moves, read_moves

CONNECT_FOUR, TICTACTOE, ISOLATION = map(parse_game, ("connect4", "tictactoe", "isolation"))

ROWS = [".......", ".......", ".......", ".......", "...O...", "..OXX.."]
DIGITS = [[".XO".index(mark) for mark in row] for row in ROWS]


def lines(pattern, separator=" ", marks=".XO"):
    """The board after 4453, with `{row}` and its `{n}` from the bottom or `{i}` from the top."""
    rows = (separator.join(marks[digit] for digit in row) for row in DIGITS)
    return "".join(pattern.format(row=row, n=6 - i, i=i) + "\n" for i, row in enumerate(rows))


@pytest.mark.parametrize(
    "text",
    [
        lines("{row}"),
        lines("{row}", ""),
        lines("{row}", "", "-xo"),
        lines("{row}", " ", "-XO"),
        lines("{row}", " ", "_XO"),
        lines("{row}", " ", "012"),
        lines("{row}", "", "012"),
        lines("{row}", " ", ["0", "1", "-1"]),
        lines("{row}", ",", "012"),
        lines("{row}", ";", ["", "X", "O"]),
        lines("{row}", "\t", ["", "X", "O"]),
        lines("{row}\n", " "),
        lines("|{row}|", "|", " XO"),
        lines("| {row} |\n+---+---+---+---+---+---+---+", " | ", " XO"),
        lines("| {row} |") + "-----------------\n  1 2 3 4 5 6 7",
        lines("{row}", "", ["[ ]", "[X]", "[O]"]),
        "  a b c d e f g\n" + lines("{n} {row}"),
        "  0 1 2 3 4 5 6\n" + lines("{i} {row}", " ", "012"),
        lines("{n} | {row} | {n}", " | ", " XO") + "1234567",
        lines("{i}: {row}", ""),
        "Position 3, X to move\n\n" + lines("{row}") + "\nX: me, O: you",
        "# my board\n```\n" + lines("{row}") + "-------\n```",
        str(DIGITS),
        f"board = {DIGITS}",
        "[" + lines(" [{row}]", " ", ["0.", "1.", "2."]).strip() + "]",
        str([digit for row in DIGITS for digit in row]),
        "/".join(ROWS),
    ],
)
def test_boards_as_people_paste_them(text):
    assert read_board(CONNECT_FOUR, text) == play_moves(CONNECT_FOUR, [3, 3, 4, 2])


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        (" X | O |   \n---+---+---\n   | X |   \n---+---+---\n   |   | O ", "a3 b3 b2 c1"),
        ("X|O| \n-----\n | | \n-----\n | | ", "a3 b3"),
        ("0 1 2\n0 0 0\n0 0 0", "b3 c3"),
        ("0 1 2\n1 0 0\n0 0 0\n0 0 0", "a3"),
        ("0 0 0\n1 0 0\n2 0 0", "a2 a1"),
        ("  0 1 2\n0 0 1 2\n1 0 0 0\n2 0 0 0", "b3 c3"),
        ("  1 2 3\n1 X . .\n2 . . .\n3 . . O", "a3 c1"),
        ("---\n-X-\n---", "b2"),
        ("110\n220\n000", "a3 a2 b3 b2"),
    ],
)
def test_small_boards_whose_rows_look_like_labels_or_rules(text, moves):
    assert read_board(TICTACTOE, text) == play_moves(TICTACTOE, read_moves(TICTACTOE, moves))


def connect_four_board(*bottom):
    return "\n".join([*["......."] * (6 - len(bottom)), *bottom])


@pytest.mark.parametrize(
    ("spec", "text", "message"),
    [
        ("connect4", connect_four_board("...X...", "......O"), "column 4, row 2 floats"),
        ("connect4", "\n".join(ROWS[::-1]), "upside down"),
        ("connect4", connect_four_board("XXX...O"), "X has 3 stones and O has 1"),
        ("connect4", connect_four_board("OOO....", "XXXX..O"), "X has a line, yet O moved after"),
        ("connect4", connect_four_board("OOXO...", "XXXXO.."), "no last move"),
        ("connect4", "\n".join(ROWS[1:]), "found 5 rows of 7 squares, but the board has 6"),
        ("connect4", connect_four_board("..OXX."), 'line 6, "..OXX.", has 6 squares'),
        (
            "connect4",
            connect_four_board(". . R X . . ."),
            'line 6, ". . R X . . .": "R" is not a mark',
        ),
        ("connect4", connect_four_board(". . 0 X . . ."), "mixes letters and digits"),
        ("connect4", connect_four_board("..#X..."), "column 3, row 1 is blocked"),
        ("connect4", "O to move\n" + "\n".join(ROWS), "it is X's turn"),
        ("connect4", "", "found 0 rows"),
        ("connect4", "." * 30_000, "up to 20,000 characters"),
        ("tictactoe", "NaN,0,0\n0,1,0\n2,0,0", 'line 1, "NaN,0,0": "NAN" is not a mark'),
        ("isolation", "X.X\n...\nO..", "X stands on a3 and c3"),
        ("isolation", "X#.\n...\n...", "O is missing"),
        ("isolation,trail=true", "X#.\n...\n..O", 'add a line "X to move"'),
    ],
    ids=lambda value: value[:30],
)
def test_impossible_boards_are_refused_with_the_cause(spec, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_board(parse_game(spec), text)


def test_a_board_that_no_game_reaches_has_no_moves():
    state = read_board(CONNECT_FOUR, connect_four_board("...X...", "...O..."))
    with pytest.raises(InputError, match="no order of legal moves"):
        moves_to(CONNECT_FOUR, state)


def test_the_search_for_moves_is_bounded(monkeypatch):
    monkeypatch.setattr(boards, "MAX_POSITIONS_TRIED", 2)
    with pytest.raises(InputError, match="give the moves instead"):
        moves_to(CONNECT_FOUR, play_moves(CONNECT_FOUR, [3, 3, 4, 2]))
