"""The evaluator for Tic-Tac-Toe."""

from plycourt_protocol.games.tictactoe import THREE_IN_A_ROW, TicTacToe, TicTacToeState


def lines(game: TicTacToe, state: TicTacToeState) -> int:
    """The lines that the player to move could still complete, minus those the opponent could."""
    value = 0
    for line in THREE_IN_A_ROW:
        value += int(state.theirs & line == 0) - int(state.mine & line == 0)
    return value


EVALUATORS = {"lines": lines}
