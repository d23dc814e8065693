"""A team's own evaluate, move_gen and deep_enough, under both algorithms and in both modes."""

from collections import Counter
from math import inf
from pathlib import Path

import pytest
from naive_games import unfinished_positions
from support import TEAM
from user_files import load, write

from plycourt_agents.search.scores import WIN
from plycourt_agents.search.trace import trace_search
from plycourt_client.player import Budget
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves, read_moves

pytestmark = pytest.mark.usefixtures("here")

GAME = parse_game("connect4")
ZERO = "def evaluate(game, state): return 0\n"

OWN = """
def evaluate(game, state, player):
    return sum(0.1 * (c + r) for c in range(7) for r in (0, 1) if game.cell(state, c, r) == player)

def move_gen(game, state):
    moves = game.legal_moves(state)
    moves.sort(key=lambda move: game.square(state, move)[1], reverse=True)
    return moves[:5]

def deep_enough(game, state, depth, limit):
    if game.can_win_now(state):
        return depth > limit
    return depth >= limit - (game.cell(state, 3, 1) != 0)
"""


def ask(player, moves="", **limits):
    return player.choose(play_moves(GAME, read_moves(GAME, moves)), Budget(**limits)).search


def naive_search(own, root, limit):
    """Alpha-beta as one function, sharing nothing with the real ones but the rules."""
    counts, me = Counter(), GAME.to_move(root)

    def value(state, depth, alpha, beta):
        counts["visited"] += 1
        if GAME.is_over(state):
            return {0: 0, me: WIN - depth}.get(GAME.winner(state), depth - WIN), None
        if depth and own["deep_enough"](GAME, state, depth, limit):
            return own["evaluate"](GAME, state, me), None
        moves, sign = own["move_gen"](GAME, state), 1 if GAME.to_move(state) == me else -1
        counts.update(expanded=1, generated=len(moves))
        best = (-sign * inf, None)
        for move in moves:
            found = value(GAME.result(state, move), depth + 1, alpha, beta)[0]
            best = (found, move) if sign * found > sign * best[0] else best
            alpha, beta = (max(alpha, found), beta) if sign > 0 else (alpha, min(beta, found))
            if alpha >= beta:
                break
        return best

    return *value(root, 0, -inf, inf), counts["visited"], counts["expanded"], counts["generated"]


@pytest.mark.parametrize("kind", ["minimax-ab", "alpha-beta"])
def test_both_modes_agree_with_a_naive_search(kind):
    write({"own.py": OWN})
    exec(OWN, own := {})
    players = {mode: load(f"{kind}+own.py,compiled={mode}") for mode in (True, False)}
    for n, state in enumerate(unfinished_positions(GAME, 4)):
        limit = 1 + n % 4
        for mode, player in players.items():
            move, report = player.choose(state, Budget(depth=limit))
            counts = report.nodes_visited, report.nodes_expanded, report.nodes_generated
            assert (report.value, move, *counts) == naive_search(own, state, limit)
            assert report.compiled == mode, player.notes
            assert player.rate(state, move, limit).value == report.value


def test_a_trace_follows_the_files_own_order():
    player = load(f"alpha-beta+{TEAM}/own_procedures.py,compiled=false")
    root = trace_search(player.algorithm, player.settings, GAME.initial(), 5, 1000)
    assert [child.move for child in root.children] == [6, 5, 4, 3, 2, 1, 0]
    assert not any(node.children for child in root.children for node in child.children)
    assert root.children[-1].skipped == [5, 4, 3, 2, 1, 0]


def test_nothing_is_proven_by_leaving_out_the_defence():
    write({"a.py": ZERO + "def move_gen(g, s): return [m for m in g.legal_moves(s) if m != 3]"})
    report = ask(load("alpha-beta+a.py,compiled=false"), "414747", depth=2)
    assert report.proven is None


def test_the_third_parameter_mends_a_one_sided_evaluator():
    source = (TEAM / "one_sided.py").read_text()
    write(
        {
            "a.py": source.replace("state):", "state, player):", 1).replace(
                "game.to_move(state)", "player"
            )
        }
    )
    files = {TEAM / "one_sided.py": "1", Path("a.py"): "4"}
    for kind in "alpha-beta", "minimax-ab":
        for file, column in files.items():
            assert ask(load(f"{kind}+{file},order=left,compiled=false"), depth=1).path == [column]
    assert ask(load("engine+a.py,compiled=false"), "1", depth=1).value == 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def move_gen(game, state): return []", r"returned \[\] for the board \.{7}/"),
        ("def move_gen(game, state): return [1, 1]", "none twice"),
        ("def move_gen(game, state): return range(1, 8)", r"game.legal_moves\(state\), \[3, 2,"),
        ("def move_gen(game, state): game.legal_moves(state).sort()", "returned None"),
        ("def move_gen(game, state): yield 1 / 0", r"ZeroDivisionError.*a\.py, line 2"),
        ("def deep_enough(game, state, depth, limit): pass", "still goes on at depth 27.* board"),
    ],
)
def test_an_error_names_the_position(source, message):
    write({"a.py": ZERO + source})
    with pytest.raises(InputError, match=message):
        ask(load("alpha-beta+a.py,compiled=false"), depth=3)


RARE = """
def evaluate(game, state):
    held = sum(game.cell(state, 3, row) == game.to_move(state) for row in range(6))
    return 100000**held // 10**12 if game.cell(state, 3, 5) and game.ply(state) < 10 else held

def move_gen(game, state):
    return [0] if game.cell(state, 0, 5) and game.ply(state) == 7 else game.legal_moves(state)

def deep_enough(game, state, depth, limit):
    return depth >= limit and limit != 9
"""


def test_what_goes_wrong_rarely_in_compiled_code_is_settled_by_the_interpreter(capsys):
    write({"a.py": RARE})
    fast, slow = load("alpha-beta+a.py"), load("alpha-beta+a.py,compiled=false")
    assert ask(fast, depth=3).compiled
    found, expected = (ask(player, "4144414", depth=1) for player in (fast, slow))
    assert (found.value, found.path, found.compiled) == (expected.value, expected.path, False)
    assert "beyond 63 bits" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"move_gen in a.py returned \[0\] for the board O\.{6}/X"):
        ask(fast, "111111", depth=2)
    with pytest.raises(InputError, match="still goes on at depth 33"):
        ask(fast, depth=9)


def test_evaluate_may_return_numpys_bool():
    write(
        {"a.py": "import numpy\ndef evaluate(g, s, me): return numpy.int64(g.cell(s, 0, 0)) == me"}
    )
    report = ask(load("alpha-beta+a.py,compiled=false"), depth=1)
    assert (report.value, report.path) == (1, ["1"])


def test_engine_says_that_it_uses_only_evaluate():
    (note,) = load(f"engine+{TEAM}/own_procedures.py,compiled=false").notes
    assert "uses only evaluate" in note


@pytest.mark.parametrize("file", ["streaks.py", "network.py"])
def test_the_examples_compile(file):
    fast, slow = (load(f"alpha-beta+{TEAM / file},compiled={mode}") for mode in (True, False))
    assert list(fast.notes) == []
    found, expected = (ask(player, "4453", depth=3) for player in (fast, slow))
    assert (found.path, found.nodes_visited) == (expected.path, expected.nodes_visited)
    assert found.value == pytest.approx(expected.value, rel=1e-12)
