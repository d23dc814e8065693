"""Trying the likeliest moves first, since a cut-off saves more the sooner it comes.

A move's rank is one int, so that the best is simply the largest:

    | merit | place in the game's own order, reversed (8) | player and square (9) | move (8) |
"""

from plycourt_agents.engine.memory import Engine, squares
from plycourt_agents.search.procedures import move_gen
from plycourt_protocol.games.interface import State

ABOVE_EVERY_RANK = 1 << 62
EXPECTED_BEST = 1 << 36  # a merit beyond any history


def rank_moves(engine: Engine, state: State, expected_best: int) -> range:
    """List the position's moves in `engine.ranks`, and return their places there."""
    game = engine.game
    start, count = game.ply(state) * squares(game), 0
    for move in move_gen(engine, state):
        col, row = game.square(state, move)
        target = 2 * (row * game.cols + col) + (game.ply(state) & 1)
        merit = EXPECTED_BEST if move == expected_best else engine.history[target]
        engine.ranks[start + count] = merit << 25 | 255 - count << 17 | target << 8 | move
        count += 1
    return range(start, start + count)


def next_rank(engine: Engine, places: range, last: int) -> int:
    """The highest rank below `last`. Most positions need only one, so the list is never sorted."""
    best = -ABOVE_EVERY_RANK
    for place in places:
        rank = engine.ranks[place]
        best = max(best, rank if rank < last else -ABOVE_EVERY_RANK)
    return best


def move_of(rank: int) -> int:
    return rank & 255


def reward(engine: Engine, places: range, rank: int) -> None:
    """The history heuristic: a move that cuts off takes a point from each one tried before it."""
    if engine.use_history:
        for place in places:
            if engine.ranks[place] > rank:
                engine.history[engine.ranks[place] >> 8 & 511] -= 1
                engine.history[rank >> 8 & 511] += 1
