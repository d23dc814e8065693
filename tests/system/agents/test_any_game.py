"""Every search on games with extra turns and passes, and compiled on all 64 of Othello's bits."""

from functools import cache
from random import Random

import pytest
from game_files import FILES, game_file
from user_files import write

from plycourt_agents.evaluators import EVALUATORS
from plycourt_agents.native import compile_function
from plycourt_agents.search.scores import WIN
from plycourt_agents.specs import load_player, parse_agent
from plycourt_client.player import Budget
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import legal_move

pytestmark = pytest.mark.usefixtures("here")

KALAH, OTHELLO = parse_game("kalah,pits=3,seeds=2"), parse_game("othello")
SEARCHES = ["minimax", "minimax-ab", "alpha-beta", "engine", "solver", "mcts,simulations=5000"]


def player(text, game):
    loaded = load_player(parse_agent(text, game), game)
    loaded.new_game(0)
    return loaded


def random_line(game, seed):
    chance, states = Random(seed), [game.initial()]
    while moves := game.legal_moves(states[-1]):
        states.append(game.result(states[-1], chance.choice(moves)))
    return states[:-1]


@cache
def brute_force(game, state):
    """For X: WIN - n if it wins in n plies, and the opposite if it loses."""
    if game.is_over(state):
        return (0, WIN, -WIN)[game.winner(state)]
    values = [brute_force(game, game.result(state, move)) for move in game.legal_moves(state)]
    best = (max if game.to_move(state) == 1 else min)(values)
    return best - (best > 0) + (best < 0)


def hold_against_brute_force(agent, game, states):
    searcher, oddities = player(agent, game), 0
    for state in states:
        sign = 1 if game.to_move(state) == 1 else -1
        value = sign * brute_force(game, state)
        move, report = searcher.choose(state, Budget(depth=60))
        if agent.startswith("mcts") and not value and not report.proven:
            continue  # once it has one sure draw, it need not prove the rest
        assert report.proven == ("win" if value > 0 else "loss" if value < 0 else "draw")
        kept = sign * brute_force(game, game.result(state, move))
        assert (kept > 0, kept < 0) == (value > 0, value < 0)
        for name in report.path:
            mover, state = game.to_move(state), game.result(state, legal_move(game, state, name))
            oddities += name in ("pass", "None") or game.to_move(state) == mover
        if not agent.startswith("mcts"):
            assert report.value == value
            assert not value or report.plies_to_end == len(report.path) == WIN - abs(value)
    assert oddities or game.name == "nim.py"


@pytest.mark.parametrize("agent", SEARCHES)
@pytest.mark.parametrize("spec", [KALAH.spec, "othello,size=4", *FILES, "openspiel:dots_and_boxes"])
def test_proven_values_equal_a_brute_forces(spec, agent):
    game = game_file(spec) if spec in FILES else parse_game(spec)
    states = [state for seed in range(6) for state in random_line(game, seed)[-6:]]
    hold_against_brute_force(f"{agent},compiled=false", game, states)


@pytest.mark.parametrize("agent", ["minimax-ab", "engine", "mcts,simulations=100000"])
def test_so_do_they_when_compiled(agent):
    assert player(agent, KALAH).compiled
    hold_against_brute_force(agent, KALAH, [s for n in range(5) for s in random_line(KALAH, n)])


def test_a_depth_counts_real_moves():
    game = parse_game("kalah")
    for agent in ("alpha-beta", "minimax-ab", "engine"):
        report = player(f"{agent}+stores,compiled=false", game).choose(game.initial(), Budget(2))
        assert (report.search.path[0], len(report.search.path), report.search.value) == ("3", 2, 2)


def survey(game, state):
    """All that compiled code does with Othello's bitboards."""
    total = game.cell(state, 7, 0) + game.winner(state) + game.can_win_now(state)
    for move in game.legal_moves(state):
        after = game.result(state, move)
        total = 31 * total % 10**9 + move + WEIGHTS(game, after) + 7 * MOBILITY(game, after)
    return total


WEIGHTS, MOBILITY = (EVALUATORS["othello"][name] for name in ("weights", "mobility"))


def test_othello_is_the_same_compiled_in_its_last_corner_too():
    states = [state for seed in range(30) for state in random_line(OTHELLO, seed)]
    assert sum(OTHELLO.cell(state, 7, 0) != 0 for state in states) > 100
    compiled = compile_function(survey, OTHELLO, states[0])
    assert [compiled(OTHELLO, s) for s in states] == [survey(OTHELLO, s) for s in states]


def test_a_compiled_path_may_be_longer_than_64_plies():
    source = """
def evaluate(game, state): return 0
def move_gen(game, state):
    moves = game.legal_moves(state)
    return [moves[30 // (state.ply + 1) % len(moves)]]
"""
    write({"first.py": source})
    state, line = OTHELLO.initial(), []
    while moves := OTHELLO.legal_moves(state):
        move = moves[30 // (state.ply + 1) % len(moves)]  # a game with many passes
        state, line = OTHELLO.result(state, move), [*line, OTHELLO.move_name(move)]
    report = player("alpha-beta+first.py", OTHELLO).choose(OTHELLO.initial(), Budget(144)).search
    assert (report.compiled, report.path, len(line) > 64) == (True, line, True)


@pytest.mark.parametrize(
    ("spec", "moves", "values"),
    [
        ("othello", ["f5"], {"discs": -3, "weights": -3, "mobility": 40}),
        ("kalah", ["3"], {"stores": 1, "hoard": 3, "tempo": 0}),
    ],
)
def test_the_evaluators_give_what_their_docstrings_say(spec, moves, values):
    game = parse_game(spec)
    state = game.result(game.initial(), game.parse_move(*moves))
    assert {name: evaluate(game, state) for name, evaluate in EVALUATORS[spec].items()} == values
