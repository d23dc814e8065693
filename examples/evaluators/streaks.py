"""A Connect Four evaluator that counts runs of stones, on a board kept as a list of lists."""

import math

WORTH = {1: 0.1, 2: 0.3, 3: 0.9}  # the score of a run, by its length
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]
CAUTION = 1.2  # how much more the opponent's runs count than the mover's


def evaluate(game, state):
    """Every run of one, two or three stones scores. The opponent's count for a little more."""
    if game.can_win_now(state):
        return math.inf
    board = [[game.cell(state, col, row) for col in range(7)] for row in range(6)]
    me = game.to_move(state)
    return worth_of_runs(board, me) - CAUTION * worth_of_runs(board, 3 - me)


def worth_of_runs(board, player):
    """The total score of the player's runs, from every square in every direction."""
    return sum(
        WORTH.get(run_length(board, player, row, col, up, right), 0.0)
        for row in range(6)
        for col in range(7)
        for up, right in DIRECTIONS
    )


def run_length(board, player, row, col, up, right):
    """How many of the player's stones lie in a row, from one square in one direction."""
    length = 0
    while 0 <= row < 6 and 0 <= col < 7 and board[row][col] == player:
        length += 1
        row += up
        col += right
    return length
