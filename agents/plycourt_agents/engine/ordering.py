"""Trying the likeliest moves first, since a cut-off saves more the sooner it comes.

A move's rank is one int, so that the best is simply the largest:

    | merit | place in the game's own order, reversed (12) | move (12) |
"""

from plycourt_agents.engine.memory import MOVE_BITS, NO_MOVE, Engine
from plycourt_agents.search.procedures import move_gen
from plycourt_protocol.games.interface import Game, State

ABOVE_EVERY_RANK = 1 << 62
EXPECTED_BEST = 1 << 36  # a merit beyond any history


def rank_moves(engine: Engine, state: State, depth: int, expected_best: int) -> range:
    """List the position's moves in `engine.ranks`, and return their places there."""
    game = engine.game
    start, count = depth * game.max_moves, 0
    for move in move_gen(engine, state):
        history = engine.history[target_of(game, state, move)]
        merit = EXPECTED_BEST if move == expected_best else history
        engine.ranks[start + count] = merit << 2 * MOVE_BITS | NO_MOVE - count << MOVE_BITS | move
        count += 1
    return range(start, start + count)


def target_of(game: Game, state: State, move: int) -> int:
    """Return a move's index in the history: by player and square, or else player and number."""
    col, row = game.unchecked_square(state, move)
    return 2 * (move if col < 0 else row * game.cols + col) + (game.to_move(state) & 1)


def targets(game: Game) -> int:
    """Return how many entries the history needs."""
    return 2 * max(game.cols * game.rows, len(game.all_moves))


def next_rank(engine: Engine, places: range, last: int) -> int:
    """Return the highest rank below `last`.

    The list is never sorted, because most positions cut off after one move.
    """
    best = -ABOVE_EVERY_RANK
    for place in places:
        rank = engine.ranks[place]
        best = max(best, rank if rank < last else -ABOVE_EVERY_RANK)
    return best


def move_of(rank: int) -> int:
    """Return the move that a rank stands for."""
    return rank & NO_MOVE


def reward(engine: Engine, state: State, places: range, rank: int) -> None:
    """The history heuristic: a move that cuts off takes a point from each one tried before it."""
    if engine.use_history:
        for place in places:
            if engine.ranks[place] > rank:
                engine.history[target_of(engine.game, state, move_of(engine.ranks[place]))] -= 1
                engine.history[target_of(engine.game, state, move_of(rank))] += 1
