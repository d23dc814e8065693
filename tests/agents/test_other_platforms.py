import math
import random
from pathlib import Path

import pytest
from user_files import SUBMISSIONS, bot, choice, load, write

from plycourt_agents.adapters.interfaces import interface_of
from plycourt_agents.adapters.udacity_board import Board
from plycourt_agents.player import Budget, NotAMove
from plycourt_protocol.errors import InputError
from plycourt_protocol.games import parse_game

KNIGHTS = "isolation,size=7,piece=knight"


pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    ("source", "interface"),
    [
        (bot(), "plycourt"),
        ("from strategy import choose_move", "plycourt"),
        ("def choose_move(g, s, l): pass\ndef helper(node): return node.board", "plycourt"),
        (bot() + "def agent(obs, config): pass", "plycourt"),
        ("def choose_move(board, mark, cfg): pass\ndef go(obs, config): pass", "kaggle"),
        ("def f(o, c): return o['board'].index(0)", "kaggle"),
        ("def my_agent(): return 3", "kaggle"),
        ("class A:\n def __call__(self, observation, c): pass\nplayer = A()", "kaggle"),
        ("class P:\n def get_move(self, game, time_left): pass", "udacity"),
        ("def evaluate(game, state): return game.board", None),
        ("def helper(x): return x", None),
        ("def broken(", None),
    ],
)
def test_the_interface_is_recognised(source, interface):
    write({"a.py": source})
    assert interface_of(Path("a.py")) == interface


@pytest.mark.parametrize(
    ("file", "game", "advice"),
    [("kaggle_numpy.py", "isolation", "connect4"), ("game_agent.py", "connect4", KNIGHTS)],
)
def test_the_wrong_game_is_refused(file, game, advice):
    with pytest.raises(InputError, match=f"cannot play {game}; use --game {advice}"):
        load(SUBMISSIONS / file, game)


@pytest.mark.parametrize(
    ("first", "second", "moves"),
    [  # as kaggle-environments 1.33.2 played them, in scripts/bench/kaggle_parity.py
        ("lookahead", "one_argument", "2376245572111311516467364"),
        ("numpy", "lookahead", "4177744645644227365565"),
    ],
)
def test_submissions_play_the_game_that_they_play_at_kaggle_every_time(first, second, moves):
    game = parse_game("connect4")
    players = [load(SUBMISSIONS / f"kaggle_{name}.py") for name in (first, second)]
    for seed in (1, 2):
        state, played = game.initial(), ""
        for player in players:
            player.new_game(seed)
        while not game.is_over(state):
            move = players[len(played) % 2].choose(state, Budget()).move
            state, played = game.result(state, move), played + game.move_name(move)
        assert played == moves


@pytest.mark.parametrize(
    ("budget", "times"),
    [({}, (2, 2, 60)), ({"seconds": 0.1}, (0.1, 0.1, 0)), ({"seconds": 1, "clock": 9}, (1, 1, 8))],
)
def test_a_submission_is_told_its_time(budget, times):
    head = (
        "from kaggle_environments import evaluate, make, utils\n"
        "from kaggle_environments.helpers import Observation\n"
    )
    told = "(c.actTimeout, c['timeout'], Observation(obs).remaining_overage_time)"
    write({"a.py": f"{head}def agent(obs, c): return 6.0 if {told} == {times} else {told}"})
    assert choice(load("a.py"), **budget).move == 6


def test_a_submissions_mistakes_are_explained():
    write(
        {"a.py": "def agent(obs): return 7", "b.py": "def agent(obs): pass\ndef f(a, b, c): pass"}
    )
    with pytest.raises(NotAMove, match="returned 7, not a column from 0 to 6"):
        choice(load("a.py"))
    with pytest.raises(InputError, match=r"last function in b\.py, which is f"):
        load("b.py")


def test_the_udacity_board_agrees_with_knights_on_a_grid():
    chance = random.Random(1)
    for _ in range(20):
        board, places = Board("a", "b"), {"a": None, "b": None}
        free = {(row, col) for row in range(7) for col in range(7)}
        for ply in range(50):
            mover, other = ("a", "b") if ply % 2 == 0 else ("b", "a")
            assert (board.active_player, board.get_opponent(mover)) == (mover, other)
            assert (board.move_count, set(board.get_blank_spaces())) == (ply, free)
            for player, at in places.items():
                jumps = {s for s in free if not at or abs((s[0] - at[0]) * (s[1] - at[1])) == 2}
                assert set(board.get_legal_moves(player)) == jumps
                assert board.get_player_location(player) == at
            if not board.get_legal_moves():
                break
            assert board.utility(mover) == 0
            move = chance.choice(board.get_legal_moves())
            before, board = board, board.forecast_move(move)
            assert (before.move_is_legal(move), board.move_is_legal(move)) == (True, False)
            assert before.hash() != board.hash() == board.copy().hash()
            places[mover] = move
            free.remove(move)
        assert (board.utility(mover), board.utility(other)) == (-math.inf, math.inf)


def test_the_udacity_boards_row_0_is_the_top():
    board = Board("a", "b", 3, 3)
    board.apply_move((0, 1))
    assert board.game.grid(board.state) == [".X.", "...", "..."]
    assert board.to_string().splitlines()[1] == "0  |   | 1 |   |"
    assert board._board_state == [0, 0, 0, 1, 0, 0, 0, 0, 0, 1, None, 3]


def test_a_udacity_agent_plays_by_its_best_class_or_the_one_named():
    def move(options):
        player = load(f"{SUBMISSIONS}/game_agent.py{options}", KNIGHTS)
        return parse_game(KNIGHTS).move_name(choice(player, "b2 g7", KNIGHTS).move)

    assert move("") in ("c4", "d3")
    assert move(",player=MinimaxPlayer") == "a4"
    with pytest.raises(InputError, match='did you mean "MinimaxPlayer"'):
        move(",player=Minimax")


@pytest.mark.parametrize(("budget", "most"), [({}, 150), ({"seconds": 500}, 500_000)])
def test_a_first_edition_udacity_agent_gets_its_moves_and_milliseconds(budget, most):
    source = (
        "class CustomPlayer:\n"
        "    def get_move(self, game, legal_moves, time_left):\n"
        f"        return legal_moves[0] if {most} - 60_000 < time_left() <= {most} else (-1, -1)"
    )
    write({"a.py": source})
    assert choice(load("a.py", KNIGHTS), "", KNIGHTS, **budget).move == 0
