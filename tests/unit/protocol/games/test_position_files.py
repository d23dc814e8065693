"""Suites, openings and positions, as spreadsheets save them."""

import pytest
from game_files import game_file

from plycourt.workflows.check.suite import read_suite
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.position_files import read_positions
from plycourt_server.tournament.openings import read_openings

GAME = parse_game("connect4")
COUNTING = """
def initial(): return 0, 1
def to_move(state): return state[1]
def legal_moves(state): return ["one", "two"] if state[0] < 10 else []
def result(state, move): return state[0] + (1 if move == "one" else 2), 3 - state[1]
def winner(state): return 3 - state[1]
"""


def suite(text, game=GAME):
    return [("".join(case.moves), "".join(case.right)) for case in read_suite(game, text, "s.csv")]


def openings(text):
    return ["".join(opening) for opening in read_openings(GAME, text, "o.csv")]


def positions(text):
    return ["".join(map(GAME.move_name, moves)) for moves in read_positions(GAME, text)]


@pytest.mark.parametrize(
    "text",
    [
        "Week 3: tactics,\n,\nmoves,best\n4453,4 5\n[],4\n",
        "2027 spring;\nExported;3\nMoves;Best\n4453;4 5\n[];4\n;\n",
        "My suite\n\n4453: 4 5\n[]: 4",
        "Positions, week 3\nmoves,best\n4453,4 5\n[],4",
        "Board,Answer,Why\n4453,4 5,either wins\n[],4,",
        'moves,best,note\n4453,"4, 5","wins: 4 -> 5, or\n""so"" I hope"\n[],4,2',
        "4453,4 5,either wins\n[],4,0.5",
        "note\tBest move\tMoves so far\nsharp\t4 5\t4453\n\t4\t[]",
        ',moves,best\n0,"4,4,5,3",4 5\n1,[],4.0',
        "#,moves,best\n#1,4453,4 5\n# a comment\n#2,[],4",
        "position,moves\n4453,4 5  # either\nposition,moves\n[],4",
        '"moves","best",""\n"# mine, all","",""\n"4453","4 5",""\n"","",""\n"[]","4",""',
    ],
)
def test_a_title_or_another_column_changes_no_suite(text):
    assert suite(text) == [("4453", "45"), ("", "4")]


@pytest.mark.parametrize("read", [openings, positions])
@pytest.mark.parametrize(
    "text",
    [
        "Week 3,\nmoves,\n4453,\n[],\n",
        "Connect 4 openings\n4453\n[]",
        "Move 1,Move 2,Move 3,Move 4\n4,4,5,3\n[],,,",
        "id;opening;moves;rating\n1;Centre;4453;5\n2;;[];1",
        'moves,score\n"4,4,5,3",2\n[],1',
        "4453,the usual\n[]\tthe start",
        "4453#usual\nhttps://example.org/#pos=",
    ],
)
def test_a_title_or_another_column_changes_no_list(read, text):
    assert read(text) == ["4453", ""]


@pytest.mark.parametrize(
    "text",
    [
        "moves,best\n4453,4\n,4\n",
        'moves;best\n4453;4\n"";4\n',
        "moves\tbest\n4453\t4\n\xa0\t4\n",
        "note,moves,best\na,4453,4\nb,,4\n",
        "4453,4\n44,3\n,4\n",
        "4453\t4\n44\t3\n\t4\t5\n",
        "4453: 4\n\n: 4\n",
    ],
)
def test_an_empty_cell_is_not_the_start_in_a_suite(text):
    with pytest.raises(InputError, match=r"s\.csv: line 3: this row's moves are missing"):
        suite(text)


@pytest.mark.parametrize("read", [openings, positions])
@pytest.mark.parametrize("text", ["moves,note\n4453,a\n,lost", "4453,usual\n44,short\n,lost"])
def test_an_empty_cell_is_not_the_start_in_a_list(read, text):
    with pytest.raises(InputError, match="line 3: this row's moves are missing"):
        read(text)


@pytest.mark.parametrize(
    ("read", "text", "why"),
    [
        (suite, "44x3: 4\n44: 3", "line 1: move 3"),
        (suite, "start: 4\n44: 3", "line 1: move 1"),
        (suite, "moves,best\n44x3,x\nmoves,best\n44,3", "line 2: move 3"),
        (suite, "4453;4;5", "line 1: it is not clear"),
        (suite, "moves,best\n4453,4,5", "line 2: it is not clear"),
        (suite, "moves,best\n#N/A,4", "line 2: move 1"),
        (suite, 'moves,best,note\n4453,4,"open\n44,3,', "line 2: its quotation marks"),
        (openings, "4453\nmore openings\n44", "line 2: move 1"),
        (openings, "https://example.org/?pos=49\n44", "line 1: move 2"),
        (openings, "4,NaN,5", "line 1: move 2"),
        (openings, "moves,note\n4,4,5,3", "line 2: it is not clear"),
        (openings, "moves,note\n4453,\n4435,", "line 3: this is the position of line 2"),
        (openings, "44\n112233", "line 2: this position is won or lost"),
    ],
)
def test_what_may_be_a_position_is_never_skipped_or_cut_short(read, text, why):
    with pytest.raises(InputError, match=why):
        read(text)


def test_a_game_whose_moves_hold_commas():
    nim = game_file("nim.py")
    (plain,) = read_positions(nim, "(0, 1) (1, 2)")
    assert len(plain) == 2
    assert read_positions(nim, 'Week 3\nmoves,note\n"(0, 1) (1, 2)",easy') == [plain]


def test_where_moves_are_words_a_misspelt_one_is_no_title():
    game = parse_game("words.py", COUNTING)
    assert len(read_positions(game, "Week 3\nmoves\none two\ntwo")) == 2
    with pytest.raises(InputError, match="line 1: move 1"):
        read_positions(game, "onne two\ntwo")


def test_a_spreadsheets_million_empty_rows_count_for_nothing():
    assert suite("moves,best\n4453,4\n" + ",\n" * 1_000_000) == [("4453", "4")]


def test_positions_skip_headings_comments_and_blank_lines():
    text = 'sep=,\n```\nMoves\n# openings\n4453  # sharp\n\n"4,4",,\n[]\n;;\n'
    assert read_positions(GAME, text) == [[3, 3, 4, 2], [3, 3], []]


@pytest.mark.parametrize(
    ("text", "message"),
    [("44\n\n408", 'line 3: move 2 of "408"'), ("# none", "no positions"), ("#N/A,4", "line 1")],
)
def test_bad_positions_name_their_line(text, message):
    with pytest.raises(InputError, match=message):
        read_positions(GAME, text)
