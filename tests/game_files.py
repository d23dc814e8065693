"""Game files as instructors write them."""

from importlib.resources import files

from plycourt_protocol.games import parse_game

DOTS = files("plycourt").joinpath("templates", "game.py.txt").read_text()

# Tuples for moves, a generator, no drawing and no evaluator.
NIM = """
def initial(): return (1, 2, 3), 1
def to_move(state): return state[1]
def legal_moves(state):
    for pile, size in enumerate(state[0]):
        for take in range(1, size + 1):
            yield pile, take
def result(state, move):
    piles = list(state[0])
    piles[move[0]] -= move[1]
    return tuple(piles), 3 - state[1]
def winner(state): return 3 - state[1]
"""

# A dataclass, a set of moves, None as a pass, a grid, extra turns, and moves that lose at once.
STRIP = """
from dataclasses import dataclass

@dataclass(frozen=True)
class State:
    cells: tuple = (0,) * 6
    player: int = 1
    passes: int = 0

def initial(): return State()
def to_move(state): return state.player if legal_moves(state) else None
def legal_moves(state):
    if all(state.cells) or state.passes == 2: return set()
    return {n for n, cell in enumerate(state.cells) if not cell} | {None}
def result(state, move):
    if move is None: return State(state.cells, 3 - state.player, state.passes + 1)
    cells = (*state.cells[:move], state.player, *state.cells[move + 1 :])
    return State(cells, state.player if move % 3 == 1 else 3 - state.player, state.passes)
def winner(state):
    pairs = [a for a, b in zip(state.cells, state.cells[1:]) if a == b != 0]
    lead = pairs.count(2) - pairs.count(1)
    return None if not lead else 1 if lead > 0 else 2
def grid(state): return [state.cells[:3], state.cells[3:]]
def square(state, move): return None if move is None else (move % 3, 1 - move // 3)
"""


def strip(cells):
    """A game whose states are of the file's own class."""
    source = STRIP.replace("(0,) * 6", f"(0,) * {cells}").partition("def grid")[0]
    return source + f"def size(): return {cells}\n"


MARKS_ITS_RUN = "import os\nif 'MARK' in os.environ: open(os.environ['MARK'], 'w').close()\n"

TWO_OF_ONE_NAME = {"a/game.py": strip(2), "b/game.py": strip(3)}

FILES = {
    "dots.py": DOTS.replace("COLS, ROWS = 3, 2", "COLS, ROWS = 2, 1"),
    "nim.py": NIM,
    "strip.py": STRIP,
}


def game_file(name):
    """As an agent's process has it."""
    return parse_game(name, FILES[name], watched=False)


# Ten moves in each of 10^8 positions, so that a fault can lie deeper than anybody explores.
# `FAULT` is on line 7, and the limits are shortened in every process that loads the file.
DIGITS = """\
import time
from plycourt_protocol.games.external import hangs
hangs.MAX_CALL_SECONDS = hangs.MAX_LOAD_SECONDS = 1.5

def fault(is_due):
    if is_due:
        FAULT

def initial(): return ()
def to_move(state): return 1 + len(state) % 2
def legal_moves(state): return list(range(10)) if len(state) < 8 else []
def result(state, move):
    fault(state == FAULTY_STATE)
    return (*state, move)
def winner(state): return 1 + sum(state) % 2
"""


def digits(fault="pass", at=(0, 0, 0, 0, 0, 0)):
    return DIGITS.replace("FAULTY_STATE", repr(at)).replace("FAULT", fault)
