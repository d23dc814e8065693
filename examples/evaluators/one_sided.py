"""A common mistake, which `plycourt check` explains: the opponent's stones are never counted."""


def evaluate(game, state):
    """Three points for each of the mover's stones in the middle column."""
    mine = "X" if game.to_move(state) == 1 else "O"
    return sum(3 for row in game.grid(state) if row[3] == mine)
