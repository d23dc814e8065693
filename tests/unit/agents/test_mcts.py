"""`mcts`: seeded, bounded, and never wrong about a proof."""

from functools import cache
from itertools import count
from random import Random

import brute_force
import pytest
from msgspec import structs

from plycourt_agents.mcts import tree
from plycourt_agents.mcts.search import play_out
from plycourt_agents.specs import load_player, parse_agent
from plycourt_client.player import Budget
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import NOBODY, X
from plycourt_protocol.games.notation import play_moves, read_moves


@cache
def player(agent, game="connect4"):
    return load_player(parse_agent(agent, parse_game(game)), parse_game(game))


def search(agent, moves="", game="connect4", seed=1, **limits):
    player(agent, game).new_game(seed)
    state = play_moves(parse_game(game), read_moves(parse_game(game), moves))
    return structs.replace(player(agent, game).choose(state, Budget(**limits)).search, seconds=None)


def test_node_count_signature():
    report = search("mcts,simulations=150000")
    assert (report.path[0], report.nodes_visited, report.compiled) == ("4", 3_502_160, True)
    assert report.counters == {"simulations": 150_000, "tree_nodes": 297_220}


def test_the_seed_alone_decides_the_search_compiled_or_not():
    first = search("mcts", "44", nodes=20_000)
    assert first != search("mcts", "44", seed=2**64 - 1, nodes=20_000)
    assert first == search("mcts", "44", nodes=20_000)
    interpreted = search("mcts,compiled=false", "44", nodes=20_000)
    assert interpreted == structs.replace(first, compiled=False)


@pytest.mark.parametrize(
    ("moves", "answers", "proven"),
    [
        ("112233", "4", "win"),
        ("445566", "37", "win"),
        ("4455", "36", "win"),
        ("11223", "4", None),
        ("44556", "1234567", "loss"),
        ("4741475", "4", "loss"),
        ("2733616566164227245446355353221", "3", "win"),
        ("46273147326315333524774166626771225415554", "1", "draw"),
    ],
)
def test_tactics_and_proofs(moves, answers, proven):
    report = search("mcts", moves, depth=7)
    assert report.path[0] in answers
    assert (report.proven, report.stopped) == (proven, "solved" if proven else "simulations")


@pytest.mark.parametrize("game", ["tictactoe", "isolation"])
def test_every_proof_is_true_and_its_move_keeps_it(game):
    proofs = set()
    for moves, scores in Random(2).sample(list(brute_force.solve(parse_game(game)).values()), 100):
        report = search("mcts,compiled=false,tree=1MB", " ".join(moves), game, depth=2)
        if report.proven:
            proofs.add(report.proven)
            for score in (max(scores.values()), scores[report.path[0]]):
                assert report.proven == ("win" if score > 0 else "loss" if score < 0 else "draw")
    assert proofs == {"win", "loss"} | ({"draw"} if game == "tictactoe" else set())


def test_playouts_are_uniformly_random():
    """Random Tic-Tac-Toe is won by X 737 times in 1,260, and drawn 160 times."""
    game = parse_game("tictactoe")
    empty = tree.new_tree(game, 1.4, 10_000)
    winners = [game.winner(play_out(empty, game.initial())) for _ in range(5000)]
    assert winners.count(X) / 5000 == pytest.approx(737 / 1260, abs=0.02)
    assert winners.count(NOBODY) / 5000 == pytest.approx(160 / 1260, abs=0.015)


def test_a_full_tree_stops_growing_and_the_search_goes_on():
    report = search("mcts,tree=10kB,simulations=50000", "11223")
    assert (report.path[0], report.counters["simulations"]) == ("4", 50_000)
    arrays = [getattr(player("mcts,tree=10kB").empty_tree, name) for name in tree.Tree.__slots__]
    assert 9_900 < sum(getattr(array, "nbytes", 0) for array in arrays) <= 10_000
    assert 300 < report.counters["tree_nodes"] <= 10_000 // tree.NODE_BYTES


def test_a_depth_stands_for_simulations_unless_they_are_given():
    assert [search("mcts", depth=d).counters["simulations"] for d in (1, 7)] == [200, 12_800]
    assert search("mcts").counters["simulations"] == 12_800
    assert search("mcts,simulations=77", depth=7).counters["simulations"] == 77


@pytest.mark.parametrize("nodes", [1, 2, 30, 5000])
def test_a_node_limit_is_kept_exactly(nodes):
    report = search("mcts", "444444", nodes=nodes)
    assert (report.nodes_visited, report.stopped) == (nodes, "nodes")
    assert report.path[0] in "123567"


def test_it_stops_at_the_deadline(monkeypatch):
    late = search("mcts", seconds=0.01, started=-1)
    assert (late.path, late.value, late.stopped) == (["4"], None, "time")
    ticks = count()  # a millisecond for each look at the clock
    monkeypatch.setattr(tree, "perf_counter", lambda: next(ticks) / 1000)
    assert search("mcts,compiled=false", seconds=1, started=0).stopped == "time"
    assert 940 <= next(ticks) < 1000


def test_a_board_too_large_to_compile_runs_interpreted_and_says_so():
    game = "isolation,size=12"
    report = search("mcts,tree=10kB,simulations=20", game=game)
    assert (report.counters, report.compiled) == ({"simulations": 20, "tree_nodes": 145}, False)
    assert "runs interpreted" in player("mcts,tree=10kB,simulations=20", game).notes[0]


@pytest.mark.parametrize(
    ("agent", "complaint"),
    [
        ("mcts,tree=9000GB", "cannot have a tree of"),
        ("mcts,exploration=nan", "not a number from 0 to 100"),
        ("mcts,simulations=0", "not a whole number"),
        ("mcts+cells", "takes no evaluator"),
    ],
)
def test_bad_options_are_refused(agent, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_agent(agent, parse_game("connect4"))
