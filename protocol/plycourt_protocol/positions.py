"""Turning a game's state into the `Position` that clients draw."""

from collections.abc import Iterator, Sequence

from plycourt_protocol.games.interface import Game, Square, State, X
from plycourt_protocol.records import Position, Side


def side_to_move(game: Game, state: State) -> Side:
    return "X" if game.to_move(state) == X else "O"


def describe(game: Game, state: State, moves: Sequence[str], last: Square | None) -> Position:
    return Position(
        moves=list(moves),
        board=game.grid(state),
        to_move=None if game.is_over(state) else side_to_move(game, state),
        legal_moves={game.move_name(m): game.square(state, m) for m in game.legal_moves(state)},
        last=last,
        winning_line=game.winning_line(state),
    )


def walk(
    game: Game, moves: Sequence[str], start: State = None
) -> Iterator[tuple[State, Square | None]]:
    """Each state of a legal game from `start` or the empty board, with the square last played."""
    state = game.initial() if start is None else start
    yield state, None
    for move in map(game.parse_move, moves):
        last = game.square(state, move)
        state = game.result(state, move)
        yield state, last


def positions(game: Game, moves: Sequence[str]) -> list[Position]:
    steps = enumerate(walk(game, moves))
    return [describe(game, state, moves[:ply], last) for ply, (state, last) in steps]
