"""Stand-ins for the games' checks, since compiled code cannot put their messages together.

They accept the same values as the interpreter's, and raise the same errors in fewer words. After
an error in a strategy file, the interpreter repeats the call and gives the whole message.

`| 0` widens any int to 64 bits, and does not compile for a value that is no int.
"""

from plycourt_agents.native.interface import stands_in_for
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games.checks import checked_move, checked_pit, checked_player, checked_square
from plycourt_protocol.games.interface import Game, IllegalMove, O, OffTheBoard, Square, State, X


@stands_in_for(checked_square)
def _checked_square(game: Game, col: int, row: int) -> Square:
    if 0 <= col < game.cols and 0 <= row < game.rows:
        return col | 0, row | 0
    raise OffTheBoard(
        "a square is off the board; test 0 <= col < game.cols and 0 <= row < game.rows first"
    )


@stands_in_for(checked_move)
def _checked_move(game: Game, state: State, move: int) -> int:
    if game.is_legal(state, move | 0):
        return move | 0
    raise IllegalMove("a move is illegal; choose from game.legal_moves(state)")


@stands_in_for(checked_player)
def _checked_player(player: int) -> int:
    if player in (X, O):
        return player
    raise InputError("a value is not a player: X is 1 and O is 2")


@stands_in_for(checked_pit)
def _checked_pit(pits: int, pit: int) -> int:
    if 0 <= pit < pits:
        return pit | 0
    raise OffTheBoard("a pit is off the board; test 0 <= pit < game.size first")
