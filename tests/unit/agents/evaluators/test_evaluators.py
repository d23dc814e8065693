"""Each evaluator against its definition, worked out square by square; and users' own."""

from collections import Counter

import pytest
import user_files
from naive_games import random_games

from plycourt_agents import evaluators
from plycourt_agents.evaluators import EVALUATORS
from plycourt_agents.native import compile_function
from plycourt_agents.search.scores import STRONGEST_ESTIMATE
from plycourt_agents.specs import load_player, parse_agent
from plycourt_client.player import Budget
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import GameEntry, parse_game
from plycourt_protocol.games.notation import play_moves

CONNECT_FOUR = parse_game("connect4")


def all_windows(twin):
    for col, row in twin.board:
        for c, r in (1, 0), (0, 1), (1, 1), (1, -1):
            window = [(col + n * c, row + n * r) for n in range(twin.connect)]
            if all(square in twin.board for square in window):
                yield window, Counter(twin.board[square] for square in window)


def cells(twin, mark):
    return sum(marks[mark] for _, marks in all_windows(twin))


def windows(twin, mark):
    own = (marks["."] for _, marks in all_windows(twin) if marks[mark] + marks["."] == twin.connect)
    return sum({1: 5, 2: 2}.get(empty, 0) for empty in own)


def threats(twin, mark):
    nearly = (w for w, marks in all_windows(twin) if marks[mark] == twin.connect - 1)
    squares = {square for window in nearly for square in window if twin.board[square] == "."}
    return sum(60 if "XO"[row % 2] == mark else 20 for _, row in squares) + cells(twin, mark)


def lines(twin, mark):
    return sum(marks[mark] + marks["."] == 3 for _, marks in all_windows(twin))


def difference(twin, mark):
    return len(twin.routes(twin.squares(mark)) if twin.squares(mark) else twin.squares("."))


def mobility(twin, mark):
    return difference(twin, mark) if mark == twin.mover else 0


def territory(twin, mark):
    def distances(mark):
        found, frontier = {}, twin.squares(mark)
        if not frontier:
            return dict.fromkeys(twin.squares("."), 1)
        for distance in range(1, len(twin.board)):
            frontier = [square for square in twin.routes(frontier) if square not in found]
            found |= dict.fromkeys(frontier, distance)
        return found

    theirs = distances("O" if mark == "X" else "X")
    return sum(far < theirs.get(square, 999) for square, far in distances(mark).items())


COMPILED_TOO = [
    "connect4",
    "connect4,cols=9,connect=5",
    "isolation,size=7,piece=knight",
    "tictactoe",
]


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        (spec, name)
        for spec in [*COMPILED_TOO, "connect4,cols=4,rows=5,connect=3", "isolation,size=5"]
        for name in EVALUATORS[parse_game(spec).name]
    ],
)
def test_evaluators_match_their_definitions(spec, name):
    game, define = parse_game(spec), globals()[name]
    versions = [EVALUATORS[game.name][name]]
    if spec in COMPILED_TOO:
        versions.append(compile_function(versions[0], game, game.initial()))
    for state, twin in random_games(game, 4):
        if not game.is_over(state):
            expected = define(twin, twin.mover) - define(twin, twin.other)
            assert {evaluate(game, state) for evaluate in versions} == {expected}


def test_the_cells_table():
    lower = [[3, 4, 5, 7, 5, 4, 3], [4, 6, 8, 10, 8, 6, 4], [5, 8, 11, 13, 11, 8, 5]]
    evaluate, start = EVALUATORS["connect4"]["cells"], CONNECT_FOUR.initial()
    alone = [[start._replace(mine=CONNECT_FOUR.bit(c, r)) for c in range(7)] for r in range(6)]
    assert [[evaluate(CONNECT_FOUR, state) for state in row] for row in alone] == lower + lower[
        ::-1
    ]


@pytest.fixture
def load(tmp_path):
    def load(body, options="", preamble=""):
        path = tmp_path / "mine.py"
        path.write_text(f"{preamble}\ndef evaluate(game, state):\n    {body}\n")
        return load_player(parse_agent(f"alpha-beta+{path}{options}", CONNECT_FOUR), CONNECT_FOUR)

    return load


def search(player, moves=(), depth=3):
    return player.choose(play_moves(CONNECT_FOUR, moves), Budget(depth=depth)).search


def test_a_users_evaluator_compiles_with_floats_infinities_and_its_neighbours(load, tmp_path):
    body = """if game.can_win_now(state):
        return float("inf")
    if game.ply(state) == 41:
        return math.nan
    moves = game.legal_moves(state)
    return weights.third(WEIGHTS[0][game.cell(state, 3, 0)]) + (3 in moves) * moves[-1]"""
    preamble = "import math\nimport weights\nfrom weights import WEIGHTS"
    (tmp_path / "weights.py").write_text("WEIGHTS = [[0, 1, 5]]\ndef third(x): return x / 3")
    compiled, interpreted = load(body, "", preamble), load(body, ",compiled=false", preamble)
    assert compiled.notes == ()
    assert search(compiled).compiled
    assert search(compiled, [3], depth=1).value == -(1 / 3 + 6)
    for moves in (), (3, 3, 4), (3, 3, 4, 4, 5):
        fast, slow = search(compiled, moves), search(interpreted, moves)
        assert (fast.value, fast.path, fast.stops) == (slow.value, slow.path, slow.stops)
    lost = search(compiled, (3, 3, 4, 4, 5), depth=1)
    assert (lost.value, lost.proven) == (-STRONGEST_ESTIMATE, None)
    nearly_full = [int(digit) - 1 for digit in "4627314732631533352477416662677122541555"]
    with pytest.raises(InputError, match="returned nan for the board"):
        search(compiled, nearly_full, depth=1)


@pytest.mark.parametrize(
    ("preamble", "body", "reason"),
    [
        ("", "return len(game.grid(state))", "line 3 (`return len(game.grid(state))`): game.grid"),
        (
            "seen = {}",
            "return seen.get(state, 0)",
            "line 3 (`return seen.get(state, 0)`): compiled",
        ),
        ("import random", "return random.random()", "line 3 (`return random.random()`): compiled"),
        ("import functools\n@functools.cache", "return 0", "line 2 (`@functools.cache`): compiled"),
        ("", "global n; n = 1; return n", "cannot set a global; return the value"),
        (
            "import numpy as np; TOP = np.ones(7)",
            "return (TOP[3] > 0) + (TOP[4] > 0)",
            "line 3 (`return (TOP[3] > 0) + (TOP[4] > 0)`): numpy adds two of its bools as `or`",
        ),
    ],
)
def test_an_evaluator_that_cannot_compile_runs_interpreted(load, preamble, body, reason):
    player = load(body, preamble=preamble)
    (note,) = player.notes
    assert reason in note
    assert "\n" not in note
    assert search(player).compiled is False


RARE_CASES = """
    height = sum(1 for row in range(6) if game.cell(state, 3, row))
    if game.cell(state, 0, 0) == 0:
        return height
    if height == 6:
        return SMALL[1] * 20
    if height > 0:
        bonus = math.log(height - 1)
    return ~(height > 2) + round(2.675, 2) + bonus"""


@pytest.mark.filterwarnings("ignore:overflow")
def test_what_happens_only_in_rare_positions_is_the_same_in_both_modes(load, capsys):
    preamble = "import math\nimport numpy as np\nSMALL = np.array([3, 13], dtype=np.int8)"
    compiled = load(RARE_CASES, "", preamble)
    interpreted = load(RARE_CASES, ",compiled=false", preamble)
    for moves, stays_compiled in ([3, 3, 3, 0], True), ([3, 3, 3, 3, 3, 3, 0], False):
        fast, slow = search(compiled, moves, depth=1), search(interpreted, moves, depth=1)
        assert (fast.value, fast.path, fast.compiled) == (slow.value, slow.path, stays_compiled)
    assert "a small numpy int that wraps round" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"raised ValueError.*line 12\) for the board"):
        search(compiled, [3, 0], depth=1)


@pytest.mark.parametrize("options", ["", ",compiled=false"])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return float('nan')", "evaluate in mine.py returned nan for the board ......./"),
        ("pass", "returned None"),
        ("return '3'", "returned '3'"),
        ("return 1 / 0", r"raised ZeroDivisionError: division by zero \(mine.py, line 3\)"),
    ],
)
def test_an_evaluator_must_return_a_number(load, options, body, message):
    with pytest.raises(InputError, match=message):
        search(load(body, options))


def test_a_built_in_game_with_no_evaluators_of_its_own_compiles_with_none(monkeypatch):
    assert evaluators._module_for(GameEntry(lambda: None, (), "a game from elsewhere")) is None
    monkeypatch.setitem(EVALUATORS, "tictactoe", {"none": evaluators.none})
    player = user_files.load("alpha-beta", "tictactoe")
    report = user_files.choice(player, game="tictactoe", depth=2).search
    assert (report.value, report.compiled) == (0, True)
