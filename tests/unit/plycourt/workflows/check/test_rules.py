"""`check` on a game file."""

import pytest
from game_files import NIM
from user_files import write

from plycourt.commands import check

pytestmark = pytest.mark.usefixtures("here")

IN_PLACE = """
class Board:
    def __init__(self): self.left, self.player = 5, 1
def initial(): return Board()
def to_move(state): return state.player
def legal_moves(state): return [1] if state.left else []
def result(state, move):
    state.left -= 1
    return state
def winner(state): return 1
"""


@pytest.mark.parametrize(
    ("source", "what"),
    [
        (IN_PLACE, "result, with the move 1, changed the state in place"),
        (NIM.replace("tuple(piles)", "piles"), "something hashable (unhashable type: 'list')"),
        (
            NIM.replace("yield pile, take", "yield from [(pile, take), str((pile, take))]"),
            "one name",
        ),
        (NIM.replace("-= move[1]", "-= 0"), "has not ended after 10,000 plies"),
        (NIM.replace("return 3 - state[1]", "return -1"), "must return 1, 2, or 0 for a draw"),
        (NIM.replace("return state[1]", "return 'X'"), "to_move(((1, 2, 3), 1)) returned 'X'"),
        (NIM.replace("def winner", "def victor"), "it needs `def winner(state)`"),
        (NIM.replace("def result(", "def result(self, "), "write `def result(state, move)`"),
        (NIM + "def draw(state): print(state)", "the text, without printing it"),
        (NIM + "def grid(state): return ['XY']", "each cell 0 to 3"),
        (NIM + "def evaluate(state): pass", "evaluate returned None"),
        ("import helper_of_mine" + NIM, "a game is one file"),
    ],
    ids=lambda value: "" if "\n" in value else value[:20],
)
def test_check_names_what_is_wrong_with_a_game(source, what, capsys):
    write({"game.py": source})
    assert check.run("game.py") == 1
    assert what in capsys.readouterr().out
