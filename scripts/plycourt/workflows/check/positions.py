"""Positions that the usual bugs of a game-playing program get wrong."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.games.notation import play_moves

SAMPLE_GAMES = 60


class Trap(NamedTuple):
    title: str
    moves: Sequence[str]
    depth: int
    """The least that shows the bug, and finds the answer."""
    right: Sequence[str]
    """Empty when any legal move will do."""
    bug: str


_SIGN = "the sign is wrong at odd depths, or the value is not for the player to move"
_TIE = "a pruned move ties with the best at the root, or an unfinished iteration picks the move"
_ALIKE = "all wins score alike, so the win is put off; score a sooner win higher"
_GIVES_UP = "it gives up once a loss is forced; score a later loss higher"
_NO_MOVE = "the best move starts as none, and no losing move improves on it"
_BOUNDS = "bounds from the transposition table are taken as exact values"
_MISSED = "its test for a win misses such lines"
_WRAP = "its test for a win lets lines wrap round the board, so it thinks the game is over"
_FULL = "it takes the board for full a move early, or reads past its end"

CONNECT_FOUR = (
    Trap("takes a win in one", "112233", 1, "4", _SIGN),
    Trap("blocks a win in one", "11223", 2, "4", _TIE),
    Trap("wins as soon as it can", "445566", 3, "37", _ALIKE),
    Trap("holds out when it is lost", "4741475", 4, "4", _GIVES_UP),
    Trap("moves when every move loses", "44556", 2, "", _NO_MOVE),
    Trap("sees a diagonal at the edge", "7665545441", 1, "4", _MISSED),
    Trap("sees a win at the top of a column", "77717271", 1, "7", _MISSED),
    Trap("sees five in a row", "11224455", 1, "3", _MISSED),
    Trap("sees no line from one column into the next", "212111171", 1, "", _WRAP),
    Trap("sees no line from one row into the next", "5166771", 1, "", _WRAP),
    Trap("plays the last square", "21113141657234567765432765432234567765432", 1, "", _FULL),
    Trap("finds a win 11 plies away", "2733616566164227245446355353221", 11, "3", _BOUNDS),
)


def traps(game: Game) -> Sequence[Trap]:
    """The known ones for the usual Connect Four; for other games, the like from random play."""
    if game.spec == "connect4":
        return CONNECT_FOUR
    found = (
        _find(game, _wins, Trap("takes a win in one", (), 1, (), _SIGN)),
        _find(game, _escapes, Trap("avoids a loss in two", (), 2, (), _TIE)),
        _find(game, _all_if_lost, Trap("moves when every move loses", (), 2, (), _NO_MOVE)),
    )
    return [trap for trap in found if trap is not None]


def sample_lines(game: Game, games: int = SAMPLE_GAMES) -> Iterator[list[int]]:
    """The moves to each unfinished position of some random games, always the same ones."""
    chance = Random(0)
    for _ in range(games):
        state, moves = game.initial(), list[int]()
        while True:
            moves = [*moves, chance.choice(game.legal_moves(state))]
            if game.is_over(state := game.result(state, moves[-1])):
                break
            yield moves


def _find(game: Game, right_moves: Callable[[Game, State], list[int]], trap: Trap) -> Trap | None:
    """The position where the right moves are fewest, and least likely to be picked by default."""

    def ease(moves: list[int]) -> tuple[bool, float]:
        state = play_moves(game, moves)
        legal, right = game.legal_moves(state), right_moves(game, state)
        return legal[0] in right or legal[-1] in right, len(right) / len(legal)

    lines = [line for line in sample_lines(game, 20) if right_moves(game, play_moves(game, line))]
    if not lines:
        return None
    line = min(lines, key=ease)
    state = play_moves(game, line)
    right = right_moves(game, state)
    return trap._replace(
        moves=[game.move_name(move) for move in line],
        right=[game.move_name(move) for move in right if len(right) < len(game.legal_moves(state))],
    )


def _wins(game: Game, state: State) -> list[int]:
    mover = game.to_move(state)
    return [m for m in game.legal_moves(state) if game.winner(game.result(state, m)) == mover]


def _escapes(game: Game, state: State) -> list[int]:
    return [m for m in game.legal_moves(state) if not game.can_win_now(game.result(state, m))]


def _all_if_lost(game: Game, state: State) -> list[int]:
    lost = all(game.can_win_now(game.result(state, move)) for move in game.legal_moves(state))
    return list(game.legal_moves(state)) if lost else []
