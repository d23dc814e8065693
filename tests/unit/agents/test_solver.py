"""The solver's values, against a search of the whole tree and against known results."""

from functools import cache
from random import Random

import pytest

from plycourt_agents.solver.solver import Solution, Solver
from plycourt_agents.solver.support import can_solve
from plycourt_agents.solver.threats import follow_up_bound, threats_of
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import GAMES, parse_game
from plycourt_protocol.games.interface import NOBODY
from plycourt_protocol.games.notation import play_moves, read_moves

CONNECT_FOUR = parse_game("connect4")
HARD = "44"  # millions of nodes


def position(moves, game=CONNECT_FOUR):
    return play_moves(game, read_moves(game, moves))


def fresh(game=CONNECT_FOUR, **options):
    return Solver(game, **{"table": 10**6, "book": False} | options)


def whole_tree(game):
    """The solution of any position, by looking at every line."""

    def preference(solution):
        sign = {"win": 1, "draw": 0, "loss": -1}[solution.outcome]
        return sign, -sign * solution.plies_to_end

    @cache
    def solve(state):
        if game.is_over(state):
            return Solution("draw" if game.winner(state) == NOBODY else "loss", 0)
        replies = (solve(game.result(state, move)) for move in game.legal_moves(state))
        return max((reply.a_ply_earlier() for reply in replies), key=preference)

    return solve


def quiet_positions(game, left, count):
    """Positions with `left` squares empty, from games in which nobody took or allowed a win."""
    random = Random(left)
    while count:
        state = game.initial()
        for _ in range(game.cols * game.rows - left):
            after = [game.result(state, move) for move in game.legal_moves(state)]
            quiet = [s for s in after if not game.is_over(s) and not game.can_win_now(s)]
            if not quiet:
                break
            state = random.choice(quiet)
        else:
            count -= 1
            yield state


@pytest.mark.parametrize(
    ("spec", "left", "compiled"),
    [
        ("connect4", 10, True),
        ("connect4", 11, True),
        ("connect4", 9, False),
        ("connect4,cols=5,rows=5", 10, False),
        ("connect4,cols=4,rows=7", 11, False),
        ("connect4,cols=9,rows=6", 7, True),  # every bit of the word
        ("connect4,cols=12,rows=2", 8, False),
        ("connect4,cols=4,rows=4,connect=3", 8, False),
        ("isolation,size=4,piece=knight", 12, False),
        ("isolation,trail=true", 7, False),
    ],
)
def test_every_move_has_the_value_that_the_whole_tree_gives(spec, left, compiled):
    game = parse_game(spec)
    solver, truth = fresh(game, table=20 * 10**6, compiled=compiled), whole_tree(game)
    assert solver.compiled == compiled
    for state in quiet_positions(game, left, 12):
        assert solver.solve(state, distance=True) == truth(state)
        assert solver.solve_moves(state, distance=True) == {
            move: truth(game.result(state, move)).a_ply_earlier()
            for move in game.legal_moves(state)
        }


@pytest.mark.parametrize(
    ("spec", "moves", "solution"),
    [
        ("tictactoe", "", ("draw", 9)),
        ("isolation", "", ("win", 9)),
        ("isolation", "a1", ("win", 7)),
        ("isolation", "b1", ("win", 5)),
        ("connect4,cols=4,rows=4", "", ("draw", 16)),
        ("connect4", "112233", ("win", 1)),
        ("connect4", "44556", ("loss", 2)),
        ("connect4", "1122334", ("loss", 0)),
        ("connect4", "462731473263153335247741666267712254155541", ("draw", 0)),
    ],
)
def test_known_results(spec, moves, solution):
    game = parse_game(spec)
    solver = fresh(game, compiled=False)
    assert solver.solve(position(moves, game), distance=True) == solution
    assert solver.solve(position(moves, game)) == (solution[0], None)


@pytest.mark.parametrize("spec", ["connect4", "connect4,cols=6,rows=5"])
@pytest.mark.parametrize("left", [8, 9])
def test_following_up_never_promises_too_much(spec, left):
    game, claims = parse_game(spec), 0
    truth = whole_tree(game)
    for state in quiet_positions(game, left, 60):
        filled = state.mine | state.theirs
        threats = threats_of(game, state.theirs, filled)
        assert threats == game.winning_squares(state.theirs, game.empty(state))
        most = follow_up_bound(game, state.mine, filled, threats, left)
        if most <= 0:
            claims += 1
            assert truth(state).outcome in (["loss"] if most else ["loss", "draw"])
    assert claims >= 3


def test_four_by_four_isolation_is_searched_to_the_end():
    game = parse_game("isolation,size=4")
    solver = fresh(game)
    assert solver.solve(game.initial(), distance=True) == ("loss", 16)
    assert solver.nodes == 108_295


def test_node_count_signature():
    """This changes whenever the search does. After a deliberate change, update the counts."""
    solver, counts = fresh(), []
    for moves in ("4453365521", "12345671234567", "4436755342", "4444422456552"):
        solver.forget()
        before = solver.nodes
        solver.solve(position(moves), distance=True)
        counts.append(solver.nodes - before)
    assert counts == [239_720, 49, 196_220, 218_323]


def test_the_interpreter_visits_the_same_nodes():
    solvers = fresh(), fresh(compiled=False)
    for state in quiet_positions(CONNECT_FOUR, 23, 4):
        compiled, interpreted = (solver.solve(state, distance=True) for solver in solvers)
        assert compiled == interpreted
    assert solvers[0].nodes == solvers[1].nodes > 1000


def test_threads_agree_with_one_thread():
    one, three = fresh(), fresh(threads=3)
    for state in quiet_positions(CONNECT_FOUR, 32, 6):
        assert three.solve(state, distance=True) == one.solve(state, distance=True)
    assert three.nodes > 500_000  # long enough for the team to have been called in


@pytest.mark.parametrize("threads", [1, 2])
def test_what_is_too_hard_for_the_limits_is_none(threads):
    solver = fresh(threads=threads)
    assert solver.solve(position(HARD), nodes=400_001) is None
    assert solver.nodes == 400_001
    assert solver.solve(position(""), seconds=0.02) is None
    assert solver.solve(position(""), seconds=0) is None
    assert solver.solve(position("4455"), distance=True) == ("win", 3)


def test_a_hard_move_does_not_starve_the_easy_ones():
    solver = fresh()
    found = solver.solve_moves(position("445"), nodes=800_000)
    assert found[0] == found[6] == ("loss", None)
    assert None in found.values()
    assert solver.nodes <= 800_000


def test_the_table_is_kept_between_calls():
    solver, state = fresh(), position("4453365521")
    solver.solve(state)
    first = solver.nodes
    assert solver.solve(state, nodes=first // 3)


@pytest.mark.parametrize(
    "name", [name for name in GAMES if parse_game(name).traits.moves_use_up_squares]
)
def test_no_game_outlasts_its_squares(name):
    """The solver's scores rest on this."""
    game, random = parse_game(name), Random(0)
    for _ in range(50):
        state = game.initial()
        while not game.is_over(state):
            state = game.result(state, random.choice(game.legal_moves(state)))
        assert game.ply(state) <= game.cols * game.rows
        assert game.winner(state) != NOBODY or game.ply(state) == game.cols * game.rows


@pytest.mark.parametrize(
    "spec", ["isolation,size=6", "connect4,cols=8,rows=7", "connect4,connect=5"]
)
def test_a_game_that_is_too_large_is_refused(spec):
    assert not can_solve(parse_game(spec))
    with pytest.raises(InputError, match=f"cannot solve {spec}.*smaller board"):
        Solver(parse_game(spec))
