"""Users' code meets the games' checks in both modes, and our own searches never pay for them."""

import sys

import pytest
from game_files import NIM
from user_files import bot, choice, load, write

from plycourt_agents.native import compile_function
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import GAMES, checks, parse_game
from plycourt_protocol.games.interface import IllegalMove, OffTheBoard

pytestmark = pytest.mark.usefixtures("here")


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except InputError as error:
        return type(error)


def ask_the_rules(game, state, question, a, b):
    if question == 0:
        return game.cell(state, a, b)
    if question == 1:
        return game.square(state, a)[1]
    return game.ply(game.result(state, a))


def ask_kalah(game, state, player, pit):
    return game.seeds(state, player, pit)


@pytest.mark.parametrize("name", GAMES)
def test_compiled_code_refuses_just_what_the_interpreter_does(name):
    game = parse_game(name)
    states = [game.initial()]
    while moves := game.legal_moves(states[-1]):
        states.append(game.result(states[-1], moves[0]))
    questions = [(0, col, row) for col in range(-1, 10) for row in (-1, 0, 2, 3, 5, 6, 7, 8, 64)]
    questions += [(question, move, 0) for question in (1, 2) for move in range(-2, 67)]
    compiled = compile_function(ask_the_rules, game, states[0], 0, 0, 0)
    seen = set()
    for state in [*states[::3], states[-1]]:
        for question in questions:
            expected = outcome(ask_the_rules, game, state, *question)
            assert outcome(compiled, game, state, *question) == expected
            seen.add(expected)
    assert {IllegalMove, OffTheBoard, 1} <= seen


def test_compiled_code_refuses_a_wrong_player_or_pit():
    game = parse_game("kalah")
    compiled = compile_function(ask_kalah, game, game.initial(), 1, 0)
    arguments = [(1, 0), (2, 5), (0, 0), (3, 0), (1, -1), (1, 6)]
    found = [outcome(compiled, game, game.initial(), *each) for each in arguments]
    assert found == [4, 4, InputError, InputError, OffTheBoard, OffTheBoard]


RARELY_WRONG = """
def evaluate(game, state):
    if game.ply(state) == 7 and game.cell(state, 0, 5):
        return game.cell(state, 3, 7)
    if game.ply(state) == 7 and game.cell(state, 6, 5):
        return game.ply(game.result(state, 6))
    return 0
"""


@pytest.mark.parametrize("compiled", [True, False])
def test_a_strategy_files_mistake_is_named_with_its_line(compiled):
    write({"a.py": RARELY_WRONG})
    player = load(f"alpha-beta+a.py,compiled={compiled}")
    assert choice(player, depth=2).search.compiled == compiled
    with pytest.raises(InputError, match=r"square \(3, 7\) is off the board.*a\.py, line 4"):
        choice(player, "111111", depth=1)
    with pytest.raises(InputError, match=r"move 6 .* column 7 is full.*a\.py, line 6"):
        choice(player, "777777", depth=1)


def test_a_float_for_a_column_is_an_error_by_default():
    write({"a.py": "def evaluate(game, state):\n    return game.cell(state, game.cols / 2, 0)"})
    with pytest.raises(InputError, match=r"\(3\.5, 0\) is not a square.* use // \(a\.py, line 2"):
        choice(load("alpha-beta+a.py"), depth=1)


def test_a_bots_mistake_is_its_crash_and_is_named_with_its_line(plycourt):
    write({"a.py": bot("return max(range(7), key=lambda col: game.ply(game.result(state, col)))")})
    done = plycourt("check", "a.py", status=1)
    said = " ".join(done.stdout.split())
    assert "IllegalMove: move" in said
    assert "is full; choose from game.legal_moves(state)" in said
    assert "(a.py, line 2)" in said


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(
    "agent",
    ["minimax-ab,extend=1", "alpha-beta", "minimax", "engine,table=1MB", "mcts,tree=1MB"],
)
def test_our_searches_check_none_of_the_moves_that_they_try(agent, game):
    player, calls = load(f"{agent},compiled=false", game), []

    def count_checks(frame, event, _):
        if event == "call" and frame.f_code.co_filename == checks.__file__:
            calls.append(frame.f_code.co_name)

    sys.setprofile(count_checks)
    try:
        report = choice(player, game=game, nodes=300).search
    finally:
        sys.setprofile(None)
    # Writing the report makes a few, as it follows the best path and names its moves.
    assert len(calls) < 30
    assert report.nodes_visited > 200


def test_a_strategy_file_for_a_game_file_meets_the_checks_too():
    write(
        {"a.py": "def evaluate(game, state):\n    return game.to_move(game.result(state, (0, 9)))"}
    )
    game = parse_game("piles.py", NIM)
    with pytest.raises(InputError, match=r"IllegalMove: .*illegal.*\(a\.py, line 2\)"):
        choice(load("alpha-beta+a.py", game), game=game, depth=1)
