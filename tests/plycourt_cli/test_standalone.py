import ast
import json
import re
import subprocess
import sys
from collections import Counter

import pytest

from plycourt.commands import standalone
from plycourt_agents.player import Budget
from plycourt_agents.specs import load_player, parse_agent
from plycourt_protocol.errors import InputError
from plycourt_protocol.games import GAMES, parse_game
from plycourt_protocol.games.notation import play_moves, read_moves

ENTER = "\n" * 30


def run_alone(path, typed=""):
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-X", "utf8", "-W", "error", path],
        input=typed,
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def write(tmp_path):
    def write(name="program.py", **flags):
        standalone.run(out=tmp_path / name, **flags)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("game", "outlooks", "ending"),
    [
        ("isolation", [f"wins in {n}" for n in (9, 7, 5, 3, 1)], "Player 1 (X) wins."),
        ("tictactoe", ["draws"] * 5, "Draw."),
    ],
)
def test_a_3x3_game_is_played_perfectly_to_its_end(write, game, outlooks, ending):
    shown = run_alone(write(game=game), ENTER)
    assert re.findall(r"Suggestion: \w+ (.*)", shown) == outlooks
    assert ending in shown


def test_every_command_works_without_a_referee(write):
    program = write(game="isolation")
    shown = run_alone(program, "\ufeffundo\r\nA1\r\nz9\nhint\nundo\nb2\nresign\n")
    for said in ("no move of yours", "not a square", "Took back a1 and", "Player 1 (X) resigned"):
        assert said in shown
    assert run_alone(program, "b2\n").endswith("Stopped.\nMoves: b2 a1\n")
    assert run_alone(program, "quit\nb2\n").endswith("Stopped.\n")


def test_the_table_has_six_runs_with_the_real_agents_counts(write):
    shown = run_alone(write(depth=2))
    rows = re.findall(r"^(\S+\+\w+) +(\d+) +([\d,]+) +([\d,]+) .* s +[1-9][\d,]* B", shown, re.M)
    paths = re.findall(r"^Path: (\d+)$", shown, re.M)
    assert len(rows) == len(paths) == shown.count("The final state") == 6
    game = parse_game("connect4")
    for (name, *figures), path in zip(rows, paths, strict=True):
        player = load_player(parse_agent(f"{name},compiled=false", game), game)
        moves = read_moves(game, path)
        turns = [play_moves(game, moves[:ply]) for ply in range(0, len(moves), 2)]
        choices = [player.choose(state, Budget(depth=2)) for state in turns]
        assert [choice.move for choice in choices] == moves[::2]
        generated = sum(choice.search.nodes_generated for choice in choices)
        expanded = sum(choice.search.nodes_expanded for choice in choices)
        assert figures == [f"{count:,}" for count in (len(moves), generated, expanded)]


@pytest.mark.parametrize(
    ("flags", "ending"),
    [
        ({"game": "isolation,size=4,piece=knight", "depth": 2}, "cannot move"),
        ({"game": "connect4,cols=4,rows=4,connect=3", "program": "play"}, "[X]"),
        ({"game": "connect4", "depth": 1}, "Path length"),
        ({"game": "tictactoe", "program": "study", "depth": 2}, "Path length"),
    ],
)
def test_a_notebooks_cells_run_in_order(write, tmp_path, flags, ending):
    notebook = json.loads(write("program.ipynb", **flags).read_text(encoding="utf-8"))
    assert notebook["nbformat"] == 4
    cells = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    kernel = tmp_path / "kernel.py"
    kernel.write_text(f"for cell in {cells!a}:\n    exec(cell)\n")
    assert ending in run_alone(kernel, ENTER)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("program", ["play", "study"])
def test_nothing_is_unused_and_nothing_is_missing(write, game, program):
    path = write(game=game, program=program)
    parts = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    used = Counter(part.attr for part in parts if isinstance(part, ast.Attribute))
    used.update(p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Load))
    defined = {part.name for part in parts if isinstance(part, ast.FunctionDef | ast.ClassDef)}
    assert {name for name in defined if not used[name]} <= {"__init__"}
    lint = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=F", path]
    assert subprocess.run(lint).returncode == 0


def test_no_file_is_replaced_or_written_in_vain(write):
    path = write()
    path.write_text("my changes")
    with pytest.raises(InputError, match="already exists"):
        write()
    assert path.read_text() == "my changes"
    for name, why in {"a.txt": "must end in .py or .ipynb", "math.py": "would hide"}.items():
        with pytest.raises(InputError, match=why):
            write(name)
