"""A neural network with one hidden layer. Its weights are random, where yours would be learned."""

import numpy as np

CELLS, UNITS = 42, 16
chance = np.random.default_rng(1)
HIDDEN = chance.normal(size=(CELLS, UNITS))
BIAS, OUTPUT = chance.normal(size=UNITS), chance.normal(size=UNITS)


def evaluate(game, state):
    """The network's output for a board of 1 (my stones), -1 (theirs) and 0 (empty cells)."""
    inputs = np.zeros(CELLS)
    for place in range(CELLS):
        mark = game.cell(state, place % 7, place // 7)
        if mark:
            inputs[place] = 1 if mark == game.to_move(state) else -1
    hidden = np.maximum(inputs @ HIDDEN + BIAS, 0)
    return np.tanh(np.dot(hidden, OUTPUT) / 20)
