"""Reading a suite of positions, as a report writes it or as people do."""

import pytest

from plycourt.workflows.check.suite import read_suite
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game


@pytest.mark.parametrize(
    "text",
    [
        "4453: 4 5",
        "# mine\n\n4 4 5 3 -> 4, 5  # either",
        "4453 bm 4 or 5;",
        'moves,best\n4453,"4, 5"',
        "Position\tRight\tNote\n4453\t4 5\tboth win",
        "sep=;\n4453;4/5;;",
        '"4 4 5 3: 4 5",,',
        "[4, 4, 5, 3] => 4 5",
    ],
)
def test_a_suite_as_people_write_it(text):
    (case,) = read_suite(parse_game("connect4"), text, "s.txt")
    assert (case.moves, case.right) == (list("4453"), ["4", "5"])


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("4453: 4\n4453", "line 2: write the moves so far"),
        ("4,4,5,3", "line 1: it is not clear which cells"),
        ("4453:", "no right move"),
        ("444444: 4", "column 4 is full"),
        ("1212121: 3", "the game is over"),
        ("# nothing", "must hold from 1"),
    ],
)
def test_a_faulty_suite_names_its_line(text, why):
    with pytest.raises(InputError, match=why):
        read_suite(parse_game("connect4"), text, "s.txt")
