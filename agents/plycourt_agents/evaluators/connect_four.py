"""Evaluators for Connect Four. Each is the mover's score minus the opponent's."""

from plycourt_protocol.games.connect_four import ConnectFour, ConnectFourState, open_windows
from plycourt_protocol.games.interface import X

OPEN_TWO = 2
OPEN_THREE = 5

THREAT = 20
WELL_PLACED_THREAT = 60


def cells(game: ConnectFour, state: ConnectFourState) -> int:
    """Each stone scores the number of lines of four that pass through its cell.

    That is 3 in a corner and 13 in the middle, so it favours the centre. It sees no threats, and
    does not ask whether those lines are still open. The value is the mover's sum minus the
    opponent's.
    """
    value, weight = 0, 1
    for squares in game.lines_through:
        value += weight * (
            (state.mine & squares).bit_count() - (state.theirs & squares).bit_count()
        )
        weight *= 2
    return value


def windows(game: ConnectFour, state: ConnectFourState) -> int:
    """Each window of four cells in a line scores for a player who alone has stones in it.

    An open two (two stones and two empty cells) scores 2, and an open three scores 5. The value is
    the mover's sum minus the opponent's.
    """
    empty = game.empty(state)
    return _score_windows(game, state.mine, empty) - _score_windows(game, state.theirs, empty)


def threats(game: ConnectFour, state: ConnectFourState) -> int:
    """Each threat, an empty cell that would complete a line, scores by the row that it is on.

    As the board fills up, the first player gets the odd rows and the second player the even ones.
    So a threat on the player's own kind of row scores 60, and any other 20. The value is the
    mover's sum minus the opponent's, plus `cells`, which guides the play until threats appear.
    """
    empty = game.empty(state)
    odd_rows = game.bottom * (0x555 & game.column(0))  # 0x555 is every other bit
    my_rows = odd_rows if game.to_move(state) == X else ~odd_rows
    mine = _score_threats(game.winning_squares(state.mine, empty), my_rows)
    theirs = _score_threats(game.winning_squares(state.theirs, empty), ~my_rows)
    return mine - theirs + cells(game, state)


def _score_windows(game: ConnectFour, stones: int, empty: int) -> int:
    score = 0
    for step in game.steps():
        threes, twos = open_windows(stones, empty, step, game.connect)
        score += OPEN_THREE * threes.bit_count() + OPEN_TWO * twos.bit_count()
    return score


def _score_threats(squares: int, own_rows: int) -> int:
    well_placed = (squares & own_rows).bit_count()
    return WELL_PLACED_THREAT * well_placed + THREAT * (squares.bit_count() - well_placed)


EVALUATORS = {"cells": cells, "windows": windows, "threats": threats}
