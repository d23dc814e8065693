"""A Connect Four evaluator whose four weights are poor guesses, for `plycourt tune` to improve."""

CENTRE = 0  # the score of a stone, for each column between it and the nearer edge
TWO = 10  # the score of a line of four with two of a player's stones, and none of the other's
THREE = 1  # the score of such a line with three stones
THREAT = -5  # the score for being able to win at once

# Every line of four squares on the board, as a list of (col, row).
LINES = [
    [(col + step * right, row + step * up) for step in range(4)]
    for col in range(7)
    for row in range(6)
    for right, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    if 0 <= col + 3 * right < 7 and 0 <= row + 3 * up < 6
]
LINE_SCORES = [0, 0, TWO, THREE, 0]  # by the number of a player's stones in the line


def evaluate(game, state):
    """The score of the player to move, for a threat, lines and stones, minus the opponent's."""
    me = game.to_move(state)
    value = THREAT if game.can_win_now(state) else 0
    for line in LINES:
        mine = sum(game.cell(state, col, row) == me for col, row in line)
        theirs = sum(game.cell(state, col, row) == 3 - me for col, row in line)
        if mine == 0 or theirs == 0:
            value += LINE_SCORES[mine] - LINE_SCORES[theirs]
    for col in range(7):
        for row in range(6):
            mark = game.cell(state, col, row)
            if mark:
                value += CENTRE * min(col, 6 - col) * (1 if mark == me else -1)
    return value
