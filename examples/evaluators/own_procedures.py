"""All three of Rich & Knight's procedures, each as simple as it can be."""


def evaluate(game, state, player):
    """The player's stones in the middle column, less the opponent's."""
    column = [game.cell(state, 3, row) for row in range(game.rows)]
    return column.count(player) - column.count(3 - player)


def move_gen(game, state):
    """From right to left."""
    return sorted(game.legal_moves(state), reverse=True)


def deep_enough(game, state, depth, limit):
    """Two plies, whatever the limit."""
    return depth >= 2
