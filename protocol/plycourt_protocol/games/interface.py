"""The one interface through which algorithms, evaluators, bots and the referee see a game."""

from collections.abc import Hashable, Sequence
from typing import Any, Protocol, TypeAlias

from plycourt_protocol.common.errors import InputError

# What a square holds. X and O are also the players.
EMPTY = 0
X = 1
O = 2
BLOCKED = 3
NOBODY = 0

MARKS = ".XO#"
"""How each of EMPTY, X, O and BLOCKED is written."""

State: TypeAlias = Any
"""A position: immutable and hashable. A built-in game's is a NamedTuple of ints."""

Square: TypeAlias = tuple[int, int]
"""(column, row), from 0, with row 0 at the bottom."""

NOWHERE = (-1, -1)
"""The square of a move that lands on none, such as a pass."""


def opposite(player: int) -> int:
    return X + O - player


class MalformedMove(InputError):
    """The text is no move of this game."""


class IllegalMove(InputError):
    """The move cannot be played in this position."""


class OffTheBoard(InputError, IndexError):
    """The board has no such square or pit."""


class Game(Protocol):
    """The rules of a two-player game. One with no grid has no columns and no rows.

    It may also have `text(state)`, to show below its grid or instead of one; `rows_down`, if its
    row 1 is at the top; and `pits(state)`, if it is sown.

    Users' code calls these methods, so those that take a square, a move or a player raise an error
    for a wrong one. Plycourt's own searches play only the moves that `legal_moves` gave them, and
    save that time by calling the `unchecked_` methods, which hold the rules themselves.
    """

    # This half can be compiled, so searches and evaluators may use it.

    @property
    def cols(self) -> int: ...

    @property
    def rows(self) -> int: ...

    @property
    def bits(self) -> int:
        """How wide its bitboards are. Up to 63 bits, the game can be compiled."""

    @property
    def max_plies(self) -> int:
        """No game is longer. Compiled code checks no bounds, and sizes its arrays by these two."""

    @property
    def max_moves(self) -> int:
        """No position has more."""

    @property
    def alternates(self) -> bool:
        """Whether nobody ever moves twice running."""

    def initial(self) -> State:
        """The position before the first move."""

    def ply(self, state: State) -> int:
        """How many moves have been played."""

    def to_move(self, state: State) -> int:
        """X or O."""

    def legal_moves(self, state: State) -> Sequence[int]:
        """The moves in the order that searches try them; none once the game is over."""

    def is_legal(self, state: State, move: int) -> bool:
        """Whether this int is one of `legal_moves(state)`, found without listing them."""

    def result(self, state: State, move: int) -> State:
        """The position after `move`. Raises `IllegalMove`."""

    def unchecked_result(self, state: State, move: int) -> State:
        """`result`, for a move that is known to be legal."""

    def is_over(self, state: State) -> bool: ...

    def winner(self, state: State) -> int:
        """X or O, or NOBODY in a drawn or unfinished game."""

    def cell(self, state: State, col: int, row: int) -> int:
        """EMPTY, X, O or BLOCKED. Raises `OffTheBoard`.

        Column 0 is on the left and row 0 at the bottom.
        """

    def square(self, state: State, move: int) -> Square:
        """Where a move would land, which may be NOWHERE. Raises `IllegalMove`."""

    def unchecked_square(self, state: State, move: int) -> Square:
        """`square`, for a move that is known to be legal."""

    def pass_turn(self, state: State) -> State:
        """The same board with the other player to move, to ask what that player could do."""

    def can_win_now(self, state: State) -> bool:
        """Whether the player to move has a move that wins at once."""

    # This half is for people and files, and runs only in the interpreter.

    def __hash__(self) -> int: ...

    @property
    def name(self) -> str:
        """The registered name, like `isolation`."""

    @property
    def spec(self) -> str:
        """The name with every option that is not at its default, like `isolation,size=7`."""

    @property
    def all_moves(self) -> range:
        """Every move of the game, legal now or not."""

    def move_name(self, move: int) -> str:
        """The move in the game's notation. Raises `IllegalMove` unless it is in `all_moves`."""

    def parse_move(self, text: str) -> int:
        """The move that `text` names, in either case. Raises `MalformedMove`."""

    def why_illegal(self, state: State, move: int) -> str:
        """Why a move is not legal here, like `column 4 is full`, or "" if it is legal."""

    def grid(self, state: State) -> list[str]:
        """The board as a string of `MARKS` for each row, the top row first."""

    def winning_line(self, state: State) -> list[Square]:
        """The squares to mark in a won game: the line, or none in a game without lines."""

    def canonical(self, state: State) -> Hashable:
        """A key that positions share exactly when they are equal up to the board's symmetry."""


def fills_the_board(game: Game) -> bool:
    """Whether every move uses up a square, as in the games that are won at a stroke."""
    return game.max_plies == game.cols * game.rows


def is_game(value: object) -> bool:
    return isinstance(value, tuple) and hasattr(value, "legal_moves")
