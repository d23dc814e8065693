"""A Connect Four evaluator whose four weights are poor guesses, for `plycourt tune` to improve."""

CENTRE = 0  # for a stone, times its column's distance from the edge
TWO = 10  # for a line of four squares with two of a player's stones, and none of the other's
THREE = 1  # likewise, with three
THREAT = -5  # for being able to win at once

LINES = [
    [(col + step * right, row + step * up) for step in range(4)]
    for col in range(7)
    for row in range(6)
    for right, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    if 0 <= col + 3 * right < 7 and 0 <= row + 3 * up < 6
]
LINE_SCORES = [0, 0, TWO, THREE, 0]


def evaluate(game, state):
    me = game.to_move(state)
    value = THREAT * game.can_win_now(state)
    for line in LINES:
        mine = sum(game.cell(state, col, row) == me for col, row in line)
        theirs = sum(game.cell(state, col, row) == 3 - me for col, row in line)
        if mine == 0 or theirs == 0:
            value += LINE_SCORES[mine] - LINE_SCORES[theirs]
    for col in range(7):
        for row in range(6):
            if mark := game.cell(state, col, row):
                value += CENTRE * min(col, 6 - col) * (1 if mark == me else -1)
    return value
