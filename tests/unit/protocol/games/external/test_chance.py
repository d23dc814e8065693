"""Game files that use chance or the clock are refused, and those that only seem to are not."""

import pytest
from user_files import write

import plycourt
from plycourt_protocol.common.errors import InputError, RulesError

pytestmark = pytest.mark.usefixtures("here")

# No random game reaches a position with 999 sticks.
GAME = """\
{top}
def initial():
    {initial}
    return 10, 1
def to_move(state): return state[1]
def legal_moves(state): return [take for take in (1, 2, 3) if take <= state[0]]
def result(state, move):
    if state[0] == 999:
        {rarely}
    return state[0] - move, 3 - state[1]
def winner(state): return 3 - state[1]
"""


def load(top="", initial="pass", rarely="pass"):
    source = GAME.format(top=top, initial=initial, rarely=rarely)
    write({"sticks.py": source})
    return plycourt.game("sticks.py")


def line_of(words):
    with open("sticks.py") as file:  # noqa: PTH123
        return next(number for number, line in enumerate(file, 1) if words in line)


DICE = "import random\nclass Dice:\n    def __init__(self): self.rng = random.Random(1)\n"
ROLLED = DICE + "    def roll(self): return self.rng.random()\nD = Dice()"
WRITTEN = "import random\nclass Move:\n    def __str__(self): return str(random.random())"


@pytest.mark.parametrize(
    ("top", "rarely", "culprit"),
    [
        ("import random", "move = random.randint(1, 6)", "random.randint"),
        ("import random\nroll = random.randint", "move = roll(1, 6)", "roll("),
        ("import random as r", "r.shuffle([])", "r.shuffle"),
        ("from random import *", "move = choice([1, 2])", "choice"),
        ("", "from random import randint as roll; roll(1, 6)", "roll"),
        ("", "import numpy.random; numpy.random.rand()", "numpy.random.rand"),
        ("import random\nrandom.seed(1)", "random.random()", "random.random"),
        ("import random", "random.seed(state[0]); random.random()", "random.seed"),
        ("import random", "random.Random().random()", "random.Random"),
        ("import random", "random.SystemRandom().random()", "random.SystemRandom"),
        ("import random\nRNG = random.Random(1)", "RNG.randint(1, 6)", "RNG.randint"),
        ("import random\ndef roll(): return random.randint(1, 6)", "roll()", "random.randint"),
        ("import random\nACTS = {1: lambda: random.random()}", "ACTS[move]()", "random.random"),
        (ROLLED, "D.roll()", "self.rng.random"),
        ("import numpy as np", "np.random.randint(6)", "np.random.randint"),
        ("import numpy as np", "np.random.default_rng().integers(6)", "np.random.default_rng"),
        ("import numpy as np\nRNG = np.random.default_rng(1)", "RNG.integers(6)", "RNG.integers"),
        ("import secrets", "secrets.randbelow(6)", "secrets.randbelow"),
        ("from secrets import choice", "choice([1, 2])", "choice("),
        ("import os", "os.urandom(1)", "os.urandom"),
        ("import uuid", "uuid.uuid4()", "uuid.uuid4"),
        ("import time", "move = int(time.time()) % 3", "time.time"),
        ("from datetime import datetime", "datetime.now().second", "datetime.now"),
        ("import random\nTRAP = random.randrange(10**9)", "pass", "random.randrange"),
        ("import random, time\nRNG = random.Random(time.time())", "pass", "time.time"),
        ("import datetime\nLUCKY = datetime.date.today().day", "pass", "datetime.date.today"),
        ("import random\ndef draw(state): return str(random.random())", "pass", "random.random"),
        (WRITTEN, "pass", "random.random"),
    ],
)  # fmt: skip
def test_chance_is_refused_with_its_line_however_rarely_it_is_used(top, rarely, culprit):
    with pytest.raises(InputError, match="cannot be played") as refusal:
        load(top, rarely=rarely)
    assert f": {culprit.rstrip('(')} " in str(refusal.value)
    assert f"(sticks.py, line {line_of(culprit)})" in str(refusal.value)


@pytest.mark.parametrize(
    ("top", "initial"),
    [
        ("import random", "random.shuffle([1, 2])"),
        ("import random\nrandom.seed(1)", "random.shuffle([1, 2])"),
        ("import random\nRNG = random.Random(1)", "RNG.shuffle([1, 2])"),
        ("import random", "random.seed(None); random.shuffle([1, 2])"),
    ],
)
def test_a_shuffled_start_is_refused(top, initial):
    with pytest.raises(InputError, match="uses chance"):
        load(top, initial)


KEYS = "def keys(rng): return [rng.getrandbits(64) for _ in range(9)]\n"
ZOBRIST = DICE + "    def fill(self): self.keys = [self.rng.random()]\nZ = Dice()\nZ.fill()"


@pytest.mark.parametrize(
    ("top", "initial", "rarely"),
    [
        (f"import random\n{KEYS}RNG = random.Random(1)\nKEYS = keys(RNG)", "pass", "KEYS[0]"),
        (f"import random\n{KEYS}rng = random.Random()\nrng.seed(1)\nK = keys(rng)", "pass", "K[0]"),
        ("import random\nrandom.seed(1)\nKEYS = [random.getrandbits(64)]", "pass", "KEYS[0]"),
        ("import numpy as np\nK = np.random.default_rng(1).integers(9, size=9)", "K[0]", "pass"),
        ("import numpy as np\nnp.random.seed(1)\nKEYS = np.random.rand(9)", "pass", "KEYS.sum()"),
        (ZOBRIST, "Z.keys", "Z.keys[0]"),
        ("import random", "random.Random(1).shuffle([1, 2])", "initial()"),
        ("import random", "random.seed(1); random.shuffle([1, 2])", "initial()"),
        ("import random\nrng = random.Random(2)", "rng = random.Random(1); rng.random()", "pass"),
        ("import random", "pass", "random.Random(state[0]).random()"),
        ("import random\ndef evaluate(state): return random.random()", "pass", "pass"),
        ("import random\ndef any_move(state): return random.choice([1])", "pass", "pass"),
        ("import random, time\nif __name__ == '__main__': print(time.time())", "pass", "pass"),
        ("import random\ndef f(state): return random.random()\nevaluate = f", "pass", "pass"),
        ("import time", "pass", "time.sleep(0.01)"),
        ("import time, random", "time = random = 3; time + random", "pass"),
    ],
)  # fmt: skip
def test_fixed_random_numbers_and_chance_outside_the_rules_are_fine(top, initial, rarely):
    assert load(top, initial, rarely).initial() == (10, 1)


@pytest.mark.parametrize(
    ("top", "initial"),
    [
        ("import statistics", "return 10, 1, statistics.NormalDist().samples(1)[0]"),
        ("import tempfile\nNAME = tempfile.mktemp()", "return 10, 1, NAME"),
        ("import itertools\nGAMES = itertools.count(10)", "return next(GAMES), 1"),
    ],
)
def test_a_librarys_chance_and_a_variable_that_changes_are_found_by_play(top, initial):
    write({"sticks.py": GAME.format(top=top, initial=initial, rarely="pass").replace(
        "move, 3 - state[1]\n", "move, 3 - state[1], *state[2:]\n"
    )})  # fmt: skip
    with pytest.raises(RulesError, match="The rules must use no chance"):
        plycourt.game("sticks.py")
